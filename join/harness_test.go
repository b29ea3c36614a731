package join

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"stsql/internal/column"
	"stsql/internal/expr"
	"stsql/internal/operator"
	"stsql/internal/operator/operatortest"
	"stsql/internal/state"
	"stsql/internal/stats"
)

// row is a row of either input. Its value is stored as text.
type row struct{ key, time, arrival, value int64 }

type pair [2]row

type change struct {
	row
	weight int64
}

// null is NULL in a row, and missing the side that an outer row lacks.
const null = -1 << 50

var missing = row{null, null, null, null}

// shape is a kind of join. Its condition is that the left value is at most the right one.
type shape struct {
	keyed, timed, conditional, early, lookup, counted bool
	outer, retracts                                   [2]bool
	reach                                             [2]int64
	keys                                              int64
	batchRows                                         int
}

var rowTypes = []column.Type{column.BigInt, column.BigInt, column.BigInt, column.Varchar}

func (s shape) spec(t testing.TB, late *stats.Late) Spec {
	spec := Spec{Early: s.early, Lookup: s.lookup}
	for side, input := range []*Input{&spec.Left, &spec.Right} {
		*input = Input{Reach: s.reach[side], KeepsUnmatched: s.outer[side], Retracts: s.retracts[side], Late: late}
		for i, name := range []string{"key", "time", "arrival", "value"} {
			input.Columns = append(input.Columns, expr.NewColumn(name, rowTypes[i]))
		}
		if s.keyed {
			input.Keys = input.Columns[:1]
		}
		if s.timed {
			input.Time, input.Arrival = input.Columns[1], input.Columns[2]
		}
		spec.Output = append(spec.Output, input.Columns...)
	}
	if s.conditional {
		condition, err := expr.Compare(expr.Env{}, "<=", spec.Left.Columns[3], spec.Right.Columns[3])
		must(t, err)
		spec.Conditions = []expr.Expr{condition}
	}
	if s.counted {
		spec.Matches = &Matches{}
	}
	return spec
}

func batchOf(changes ...change) *column.Batch {
	b, retracts := column.NewBatch(rowTypes), false
	for _, c := range changes {
		for i, n := range []int64{c.key, c.time, c.arrival} {
			// What lies under a NULL differs between a row and its retraction.
			if b.Columns[i].Ints = append(b.Columns[i].Ints, n); n == null {
				b.Columns[i].Ints[b.Rows] = c.weight
				b.Columns[i].SetNull(b.Rows)
			}
		}
		b.Columns[3].AppendText(strconv.AppendInt(nil, c.value, 10))
		b.Rows, b.Weights, retracts = b.Rows+1, append(b.Weights, c.weight), retracts || c.weight < 0
	}
	if !retracts {
		b.Weights = nil
	}
	return b
}

func rowAt(columns []*column.Vector, i int) row {
	values := [4]int64{null, null, null, null}
	for c, v := range columns {
		switch {
		case v.IsNull(i):
		case v.Type == column.Varchar:
			values[c], _ = strconv.ParseInt(string(v.Text(i)), 10, 64)
		default:
			values[c] = v.Ints[i]
		}
	}
	return row{values[0], values[1], values[2], values[3]}
}

// harness runs a join in some partitions, adds up their output and checks its promises.
type harness struct {
	testing.TB
	shape
	random     *rand.Rand
	spec       Spec
	late       stats.Late
	partitions [][2]operator.Stateful
	watermarks [2]int64

	shown     table
	emitted   int
	watermark int64 // of the output at the end of the last step
	passed    int64 // the same, as a partition has just passed it on
}

func newHarness(t testing.TB, s shape, random *rand.Rand) *harness {
	h := &harness{TB: t, shape: s, random: random, shown: table{}, watermarks: [2]int64{operator.Start, operator.Start}, watermark: operator.Start}
	h.spec = s.spec(t, &h.late)
	h.rescale()
	return h
}

func (h *harness) Push(b *column.Batch) error {
	if b.Rows > h.batchRows {
		h.Fatalf("a batch of %d rows", b.Rows)
	}
	for i := range b.Rows {
		p := pair{rowAt(b.Columns[:4], i), rowAt(b.Columns[4:], i)}
		if h.shown[p] += b.Weight(i); h.shown[p] == 0 {
			delete(h.shown, p)
		}
		first := p[0]
		if first == missing {
			first = p[1]
		}
		if h.timed && first.time != null && max(first.time, first.arrival) < h.watermark {
			h.Fatalf("%+v came after the watermark %d", p, h.watermark)
		}
		if updates := !h.lookup && (h.early || h.retracts[0] || h.retracts[1]); b.Weight(i) < 0 && !updates {
			h.Fatalf("%+v was taken back from an append-only result", p)
		}
	}
	h.emitted += b.Rows
	return nil
}

func (h *harness) Advance(watermark int64) error {
	h.passed = watermark
	return nil
}

// share gives each partition its rows of b.
func (h *harness) share(b *column.Batch, give func(partition [2]operator.Stateful, rows *column.Batch)) {
	shares := make([][]int32, len(h.partitions))
	for i, hash := range state.Hash(nil, b.Columns[:1], b.Rows) {
		p := state.Partition(hash, len(shares))
		shares[p] = append(shares[p], int32(i))
	}
	for p, rows := range shares {
		if share := column.NewBatch(b.Types()); len(rows) > 0 {
			share.Select(b, rows)
			give(h.partitions[p], share)
		}
	}
}

// pushSome pushes the first few changes and returns the rest.
func (h *harness) pushSome(side int, changes []change) []change {
	n := min(len(changes), 1+h.random.IntN(h.batchRows))
	h.share(batchOf(changes[:n]...), func(p [2]operator.Stateful, rows *column.Batch) { must(h, p[side].Push(rows)) })
	return changes[n:]
}

func (h *harness) advance(watermarks [2]int64) {
	for _, p := range h.partitions {
		must(h, p[0].Advance(watermarks[0]), p[1].Advance(watermarks[1]))
	}
	if h.passed < h.watermark {
		h.Fatalf("the watermark went back from %d to %d", h.watermark, h.passed)
	}
	h.watermarks, h.watermark = watermarks, h.passed
}

// rescale moves the state to a random number of new partitions.
func (h *harness) rescale() {
	saved, n := h.partitions, 1
	if h.keyed {
		n += h.random.IntN(3)
	}
	h.partitions = make([][2]operator.Stateful, n)
	for i := range h.partitions {
		h.partitions[i][0], h.partitions[i][1] = New(operator.Emitter{Context: operator.Context{BatchRows: h.batchRows}, Next: h}, h.spec)
	}
	h.advance(h.watermarks)
	for _, old := range saved {
		for side, input := range old {
			input.Save(func(b *column.Batch) {
				h.share(b, func(p [2]operator.Stateful, rows *column.Batch) { p[side].Restore(rows) })
			})
		}
	}
}

func (h *harness) size() (total stats.Size) {
	for _, p := range h.partitions {
		for _, input := range p {
			size := input.(operator.Holder).Size()
			if saved := operatortest.SavedRows(input); saved != size.Rows {
				h.Fatalf("an input holds %d rows and saves %d", size.Rows, saved)
			}
			total.Rows, total.Bytes = total.Rows+size.Rows, total.Bytes+size.Bytes
		}
	}
	return total
}

func (h *harness) due() [2]int64 {
	due := [2]int64{operator.End, operator.End}
	for _, p := range h.partitions {
		for side, input := range p {
			due[side] = min(due[side], input.(operator.Holder).Due())
		}
	}
	return due
}
