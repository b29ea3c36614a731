package join

import (
	"cmp"
	"slices"

	"stsql/internal/column"
	"stsql/internal/expr"
	"stsql/internal/operator"
	"stsql/internal/order"
	"stsql/internal/state"
	"stsql/internal/stats"
)

// Last limits a join to the latest partners of each left row. Both inputs are append-only and have
// times that are never NULL, only the left may be outer, and behind rows of both are late.
type Last struct {
	Count int
	// Ties orders the right rows that have one time.
	Ties []order.Key
	// Unbounded lets a partner be any time earlier, whatever the right side's Reach.
	Unbounded bool
	// Versions is nil unless the right input is a table.
	Versions *Versions
}

// lastJoin is a join with Last. Rows of both sides wait among their side's unmatched ones until the right
// watermark is past them: a right row then enters the history, and a left row picks its partners from that.
type lastJoin struct {
	*join
	Last
	keys    *state.KeyTable
	keyOf   [2][]int32 // for each row of each side
	history history
	// trims says that no condition can turn the latest rows down in favour of earlier ones.
	trims bool

	// A sweep is due when there are sweepRows rows, or the join's watermark is past sweepTime.
	sweepRows int
	sweepTime int64

	settling []timedRow
	picking
}

type timedRow struct {
	time int64
	row  int32
}

// lastInput is one input of a lastJoin.
type lastInput struct {
	*side
	last   *lastJoin
	onTime *column.Batch
}

func newLastJoin(j *join, spec Spec) (left, right operator.Stateful) {
	l := &lastJoin{join: j, Last: *spec.Last, keys: state.NewKeyTable(expr.Types(spec.Left.Keys)), history: newHistory(), sweepTime: operator.End}
	l.trims = l.Versions != nil || !slices.ContainsFunc(expr.Columns(spec.Conditions...), func(c *expr.Column) bool { return slices.Contains(spec.Right.Columns, c) })
	input := func(s *side) *lastInput { return &lastInput{s, l, column.NewBatch(s.rows.Types())} }
	return input(j.sides[0]), input(j.sides[1])
}

func (in *lastInput) Push(b *column.Batch) error {
	if b = in.withoutBehind(b); b.Rows == 0 {
		return nil
	}
	if in.hold(b); in.number == 0 {
		in.observe(b, +1)
	}
	return nil
}

// withoutBehind counts the behind rows of b as late, and lends the others.
func (in *lastInput) withoutBehind(b *column.Batch) *column.Batch {
	if in.Arrival == nil {
		return b
	}
	arrivals := b.Columns[slices.Index(in.Columns, in.Arrival)].Ints
	in.selection = in.selection[:0]
	for row, t := range b.Columns[slices.Index(in.Columns, in.Time)].Ints[:b.Rows] {
		if t >= arrivals[row] {
			in.selection = append(in.selection, int32(row))
		} else {
			in.Late.Add(b, row, arrivals[row]-t)
		}
	}
	if len(in.selection) == b.Rows {
		return b
	}
	in.onTime.Select(b, in.selection)
	return in.onTime
}

// hold stores rows, and has them wait.
func (in *lastInput) hold(b *column.Batch) {
	start, keyOf := in.rows.Rows, &in.last.keyOf[in.number]
	in.rows.Append(b)
	in.newKeys = column.Pick(in.newKeys, b.Columns, in.keyIndexes)
	*keyOf = append(*keyOf, in.last.keys.Insert(in.newKeys, b.Rows)...)
	in.unmatched.add(start, in.rows.Rows, slices.Min(in.times.Ints[start:]))
}

func (in *lastInput) Advance(watermark int64) error {
	if in.watermark = watermark; in.number == 0 {
		return nil // the right input is advanced next, and ends the step for both
	}
	return in.last.endStep()
}

func (l *lastJoin) endStep() error {
	left, right := l.sides[0], l.sides[1]
	l.settle(right.unmatched.takeBefore(right.watermark, right.time))
	for ready := range slices.Chunk(left.unmatched.takeBefore(left.cutoff(), left.time), l.BatchRows) {
		if err := l.pick(ready); err != nil {
			return err
		}
	}
	if left.tally.waiting += left.unmatched.takeGrowth(); l.matches != nil {
		l.matches.take(0, &left.tally)
	}
	horizon := l.watermark()
	if rows := left.rows.Rows + right.rows.Rows; rows > 0 && (rows >= l.sweepRows || horizon > l.sweepTime || horizon == operator.End) {
		l.sweep(horizon)
	}
	return l.Next.Advance(horizon)
}

// settle enters right rows into the history. No row that comes later is before them.
func (l *lastJoin) settle(rows []int32) {
	right := l.sides[1]
	l.settling = l.settling[:0]
	for _, row := range rows {
		if !hasNull(right.keys, int(row)) {
			l.settling = append(l.settling, timedRow{right.time(int(row)), row})
		}
	}
	slices.SortFunc(l.settling, func(a, b timedRow) int {
		if a.time != b.time {
			return cmp.Compare(a.time, b.time)
		}
		return cmp.Or(order.CompareRows(l.Ties, right.rows, int(a.row), right.rows, int(b.row)), cmp.Compare(a.row, b.row))
	})
	for _, r := range l.settling {
		if !l.isOvertaken(r) {
			l.history.add(l.keyOf[1][r.row], r.row, r.time)
		}
	}
}

// earliest returns the least time that the partner of a left row of some time can have.
func (l *lastJoin) earliest(time int64) int64 {
	if l.Unbounded {
		return operator.Start
	}
	return operator.Shift(time, -l.sides[1].Reach)
}

// Save gives the left rows that wait, and all right rows.
func (in *lastInput) Save(emit func(*column.Batch)) {
	held := slices.DeleteFunc(column.Sequence(nil, 0, in.rows.Rows), func(row int32) bool { return in.number == 0 && !in.unmatched.has(int(row)) })
	saved := column.NewBatch(in.rows.Types())
	for rows := range slices.Chunk(held, in.join.BatchRows) {
		saved.Select(in.rows, rows)
		emit(saved)
	}
}

// Restore has right rows wait again, so that they are put in order when the step ends.
func (in *lastInput) Restore(b *column.Batch) {
	if b.Rows > 0 {
		in.hold(b)
		in.unmatched.takeGrowth() // the saved side has counted these rows
	}
}

// Size includes rows that are of no more use but are not yet swept.
func (in *lastInput) Size() stats.Size {
	if in.rows.Rows == 0 {
		return stats.Size{}
	}
	size := stats.Size{Rows: in.rows.Rows, Bytes: in.rows.Bytes() + 4*in.rows.Rows + len(in.unmatched.rows)}
	if in.number == 1 {
		size.Bytes += in.last.history.bytes() + in.last.keys.Bytes()
	}
	return size
}

// Due is when the next left row can pick its partners, which only the right input decides.
func (in *lastInput) Due() int64 {
	left := in.join.sides[0]
	if in.number == 0 || left.unmatched.count == 0 {
		return operator.End
	}
	return max(left.unmatched.soonest+left.Reach+1, operator.Shift(in.watermark, 1))
}

// LateDue is never, since late rows are counted as they come.
func (*lastInput) LateDue() int64 { return operator.End }
