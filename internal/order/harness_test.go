package order

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"stsql/internal/column"
	"stsql/internal/operator"
)

// row has numbers from 0, or null. The last is stored as text, and has one digit.
type row [3]int64

const null = -1

var rowTypes = []column.Type{column.BigInt, column.BigInt, column.Varchar}

type change struct {
	row
	weight int64
}

// by orders rows naively: by keys alone.
func by(keys ...Key) func(a, b row) int {
	return func(a, b row) int {
		for _, key := range keys {
			x, y := a[key.Column], b[key.Column]
			switch {
			case x == y:
			case x == null && key.NullsFirst, y == null && !key.NullsFirst:
				return -1
			case x == null || y == null:
				return +1
			case key.Descending:
				return cmp.Compare(y, x)
			default:
				return cmp.Compare(x, y)
			}
		}
		return 0
	}
}

var byColumns = by(Key{Column: 0}, Key{Column: 1}, Key{Column: 2})

func sorted(rows []row, keys []Key) []row {
	rows = slices.SortedFunc(slices.Values(rows), byColumns)
	slices.SortStableFunc(rows, by(keys...))
	return rows
}

func randomKeys(random *rand.Rand) (keys []Key) {
	for _, c := range random.Perm(3)[:random.IntN(3)] {
		keys = append(keys, Key{c, random.IntN(2) == 0, random.IntN(2) == 0})
	}
	return keys
}

func batchOf(changes []change) *column.Batch {
	b := column.NewBatch(rowTypes)
	for _, c := range changes {
		for i, v := range b.Columns {
			switch {
			case c.row[i] == null:
				v.AppendNulls(1)
			case v.Type == column.Varchar:
				v.AppendText(strconv.AppendInt(nil, c.row[i], 10))
			default:
				v.Ints = append(v.Ints, c.row[i])
			}
		}
		b.Rows, b.Weights = b.Rows+1, append(b.Weights, c.weight)
	}
	if !slices.Contains(b.Weights, -1) {
		b.Weights = nil
	}
	return b
}

// harness feeds random changes to an operator and records what it emits.
type harness struct {
	testing.TB
	random    *rand.Rand
	batchRows int
	spread    int64
	create    func(operator.Emitter) operator.Stateful
	op        operator.Stateful
	now       int64

	input     []row // what the changes so far add up to
	watermark int64

	emitted []change // in this step
	passed  int64
}

func newHarness(t testing.TB, random *rand.Rand, create func(operator.Emitter) operator.Stateful) *harness {
	h := &harness{TB: t, random: random, batchRows: 1 + random.IntN(30), spread: 2 << random.IntN(6), create: create, watermark: operator.Start}
	h.op = h.newOperator()
	return h
}

func (h *harness) newOperator() operator.Stateful {
	return h.create(operator.Emitter{Context: operator.Context{BatchRows: h.batchRows, Now: func() int64 { return h.now }}, Next: h})
}

func (h *harness) Push(b *column.Batch) error {
	if b.Rows > h.batchRows {
		return errors.New("a batch is too large")
	}
	for i := range b.Rows {
		r := row{null, null, null}
		for c, v := range b.Columns {
			switch {
			case v.IsNull(i):
			case v.Type == column.Varchar:
				r[c] = int64(v.Text(i)[0] - '0')
			default:
				r[c] = v.Ints[i]
			}
		}
		h.emitted = append(h.emitted, change{r, b.Weight(i)})
	}
	return nil
}

func (h *harness) Advance(watermark int64) error {
	h.passed = watermark
	return nil
}

func (h *harness) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

// change adds rows, and maybe takes some back, whose first column is at least from.
func (h *harness) change(from int64, retracts bool) {
	var changes []change
	for range h.random.IntN(40) {
		r := row{from + h.random.Int64N(h.spread), h.random.Int64N(h.spread) - 1, h.random.Int64N(3) - 1}
		h.input, changes = append(h.input, r), append(changes, change{r, +1})
	}
	for tries := h.random.IntN(45); retracts && tries > 0 && len(h.input) > 0; tries-- {
		if i := h.random.IntN(len(h.input)); h.input[i][0] >= from {
			changes = append(changes, change{h.input[i], -1})
			h.input = slices.Delete(h.input, i, i+1)
		}
	}
	h.push(changes)
}

func (h *harness) retractAll() {
	var changes []change
	for _, r := range h.input {
		changes = append(changes, change{r, -1})
	}
	h.input = nil
	h.push(changes)
}

func (h *harness) push(changes []change) {
	h.random.Shuffle(len(changes), func(i, j int) { changes[i], changes[j] = changes[j], changes[i] })
	for some := range slices.Chunk(changes, 1+h.random.IntN(h.batchRows)) {
		h.must(h.op.Push(batchOf(some)))
	}
}

// advance ends a step and returns what was emitted in it.
func (h *harness) advance(watermark int64) []change {
	h.must(h.op.Advance(watermark))
	emitted := h.emitted
	h.watermark, h.emitted = watermark, nil
	return emitted
}

// sometimesRestore moves the state to a new operator.
func (h *harness) sometimesRestore() {
	if h.random.IntN(5) > 0 {
		return
	}
	saved := h.op
	h.op = h.newOperator()
	h.advance(h.watermark)
	saved.Save(h.op.Restore)
}

func (h *harness) holder() operator.Holder { return h.op.(operator.Holder) }

// difference returns the changes that turn one table into another: by keys, then weight, then columns.
func difference(from, to []row, keys []Key) (changes []change) {
	counts := map[row]int64{}
	for _, r := range from {
		counts[r]--
	}
	for _, r := range to {
		counts[r]++
	}
	for r, count := range counts {
		for range max(count, -count) {
			changes = append(changes, change{r, int64(cmp.Compare(count, 0))})
		}
	}
	slices.SortFunc(changes, func(a, b change) int {
		return cmp.Or(by(keys...)(a.row, b.row), cmp.Compare(a.weight, b.weight), byColumns(a.row, b.row))
	})
	return changes
}
