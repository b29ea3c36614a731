package over

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/order"
)

// TopSpec describes the rows of each key whose rank is at most Limit.
type TopSpec struct {
	Input
	// Kind is RowNumber, Rank or DenseRank. Order tells which rows are peers, and is the start of Sequence.
	Kind  Kind
	Order []order.Key
	Limit int64
	// Numbered appends a column with the rank.
	Numbered bool
	// Retracts says that the input is updating, so that any row may yet be needed.
	Retracts bool
	// Updates shows changes at each Advance. Otherwise rows come when their key closes or the input ends.
	Updates bool
	// TTL, unless it is 0, is how long a key's rows stay after the greatest value of their column Turn,
	// which is never behind the watermark. It needs Updates, and neither Retracts nor Closing.
	TTL  int64
	Turn int
}

type top struct {
	sorted
	spec TopSpec
	ttl  *expiry // nil if there is no TTL
	heat heat

	// The changes that are yet to be emitted.
	emitted        []int32
	ranks, weights []int64
	out            *column.Batch
}

// NewTop returns the operator that keeps each key's first rows. It is also an operator.Holder.
func NewTop(out operator.Emitter, spec TopSpec) operator.Stateful {
	types := slices.Clone(spec.Types)
	if spec.Numbered {
		types = append(types, column.BigInt)
	}
	t := &top{sorted: newSorted(out, spec.Input), spec: spec, out: column.NewBatch(types)}
	if spec.TTL > 0 {
		t.ttl = &expiry{top: t, earliest: operator.End}
	}
	return t
}

func (t *top) Push(b *column.Batch) error {
	keys := t.keysOf(b)
	if t.selection = column.Sequence(t.selection, 0, b.Rows); t.trims() {
		t.selection = t.contenders(b, keys)
	}
	t.add(b, keys, t.selection)
	for i, row := range t.selection {
		if t.trims() || t.matters(b, int(row), keys[row]) {
			t.touch(t.added[i])
		}
	}
	if t.ttl != nil {
		t.ttl.note(t.added)
	}
	if t.isCrowded() {
		return t.showTouched()
	}
	return nil
}

// trims reports whether a row that is past the limit is so for good.
func (t *top) trims() bool { return !t.spec.Retracts && t.ttl == nil }

// matters reports whether a row of b is within the limit, by what was last shown.
func (t *top) matters(b *column.Batch, row int, key int32) bool {
	cut, keys := t.trees[key].cut, t.order
	if cut == 0 {
		return true
	}
	if t.spec.Kind != RowNumber {
		keys = t.spec.Order
	}
	if prefix := t.prefix(b, row); prefix != t.nodes[cut].prefix && len(keys) > 0 {
		return prefix < t.nodes[cut].prefix
	}
	page, place := t.rows.at(cut)
	return order.CompareRows(keys, b, row, page, place) <= 0
}

func (t *top) Advance(watermark int64) error {
	if t.ttl != nil {
		t.ttl.advance(watermark)
	}
	if t.spec.Updates || t.spec.Retracts || watermark >= t.Due() {
		if err := t.showTouched(); err != nil {
			return err
		}
	}
	if t.Closing >= 0 && watermark >= t.Due() || watermark == operator.End {
		if err := t.close(watermark); err != nil {
			return err
		}
	}
	return t.pass(watermark)
}

func (t *top) showTouched() error {
	for _, key := range t.touched {
		if err := t.rank(key, t.spec.Updates); err != nil {
			return err
		}
	}
	t.settle()
	return t.flushAndTidy()
}

// close frees the keys that the watermark is past, and gives their rows if it has not yet.
func (t *top) close(watermark int64) error {
	closed := t.selection[:0]
	if t.Closing < 0 {
		closed = column.Sequence(closed, 0, len(t.trees))
	}
	for key, _, ok := t.nextExpired(watermark); ok && t.Closing >= 0; key, _, ok = t.nextExpired(watermark) {
		closed = append(closed, key)
	}
	for _, key := range closed {
		if !t.spec.Updates {
			if err := t.rank(key, true); err != nil {
				return err
			}
		}
		t.drop(key)
	}
	t.selection = closed
	return t.flushAndTidy()
}

// rank goes through a key's rows up to the limit, as they were and as they are, and may list the differences.
func (t *top) rank(key int32, lists bool) error {
	tree := &t.trees[key]
	before, after := tally{isOver: !t.spec.Updates}, tally{}
	t.walk.fromFirst(&t.forest, tree.root)
	for row := t.walk.next(); row != 0 && (!before.isOver || !after.isOver); row = t.walk.next() {
		was, is := t.place(&before, row, t.nodes[row].was), t.place(&after, row, t.nodes[row].copies)
		if lists && was != is {
			t.list(row, was, is)
		}
	}
	if tree.cut = 0; t.nextRank(&after) > t.spec.Limit {
		if tree.cut = after.last; t.trims() {
			t.removeAfter(&tree.root, tree.cut)
		}
	}
	if len(t.emitted) < t.BatchRows {
		return nil
	}
	return t.flush()
}

// tally is how far a ranking has come.
type tally struct {
	standing
	last int32
	// isOver says that no later row is within the limit.
	isOver bool
}

// placing is how many copies of a row are within the limit, and the rank of the first.
type placing struct{ copies, rank int64 }

// nextRank is that of a row which is no peer of the last.
func (t *top) nextRank(s *tally) int64 {
	if t.spec.Kind == DenseRank {
		return s.rank + 1
	}
	return s.rows + 1
}

func (t *top) place(s *tally, row, copies int32) placing {
	if s.isOver {
		return placing{}
	}
	p := placing{int64(copies), t.nextRank(s)}
	if t.spec.Kind == RowNumber {
		p.copies = min(p.copies, t.spec.Limit-s.rows)
	} else if s.last != 0 && t.compareBy(t.spec.Order, s.last, row) == 0 {
		p.rank = s.rank
	}
	if s.isOver = p.rank > t.spec.Limit; s.isOver || p.copies <= 0 {
		return placing{}
	}
	s.rows, s.rank, s.last = s.rows+p.copies, p.rank, row
	return p
}

// list notes the changes that take a row from one placing to another.
func (t *top) list(row int32, was, is placing) {
	var same int64
	if !t.spec.Numbered || was.rank == is.rank {
		same = min(was.copies, is.copies)
	}
	for side, p := range [2]placing{was, is} {
		for i := same; i < p.copies; i++ {
			rank := p.rank
			if t.spec.Kind == RowNumber {
				rank += i
			}
			t.emitted, t.ranks, t.weights = append(t.emitted, row), append(t.ranks, rank), append(t.weights, int64(2*side-1))
		}
	}
}

func (t *top) flush() error {
	for start := 0; start < len(t.emitted); start += t.BatchRows {
		end := min(start+t.BatchRows, len(t.emitted))
		if t.rows.selectRows(t.out, t.emitted[start:end]); t.spec.Numbered {
			ranks := t.out.Columns[len(t.Types)]
			ranks.Ints = append(ranks.Ints, t.ranks[start:end]...)
		}
		if weights := t.weights[start:end]; slices.Contains(weights, -1) {
			t.out.Weights = append(t.out.Weights, weights...)
		}
		if err := t.Emit(t.out, nil); err != nil {
			return err
		}
	}
	t.emitted, t.ranks, t.weights = t.emitted[:0], t.ranks[:0], t.weights[:0]
	return nil
}

func (t *top) flushAndTidy() error {
	if err := t.flush(); err != nil {
		return err
	}
	if renumbered := t.tidy(); renumbered != nil && t.ttl != nil {
		t.ttl.young = column.Gather(t.ttl.young[:0], renumbered, t.ttl.young)
	}
	return nil
}

func (t *top) Restore(b *column.Batch) {
	if t.sorted.Restore(b); t.ttl != nil {
		t.ttl.note(t.added)
	}
}

func (t *top) Due() int64 {
	if t.ttl != nil {
		return operator.Shift(min(t.sorted.Due(), operator.Shift(t.ttl.earliest, 1)), t.spec.TTL)
	}
	return t.sorted.Due()
}
