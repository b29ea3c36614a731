package spill_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/operator"
	"stsql/internal/operator/operatortest"
	"stsql/internal/spill"
	"stsql/internal/stats"
)

// mailbox is a naive keyed operator. Input 0 has rows (key, time), which it holds until the watermark
// is past them. Input 1 has rows (key, label). It emits (key, time, the key's label when the row came).
type mailbox struct {
	out       operator.Emitter
	held      [][3]int64
	labels    map[int64]int64
	watermark int64
	restored  *int
}

type (
	letters struct{ *mailbox }
	labels  struct{ *mailbox }
)

func (m letters) Push(b *column.Batch) error {
	for row, key := range b.Columns[0].Ints {
		m.held = append(m.held, [3]int64{key, b.Columns[1].Ints[row], m.labels[key]})
	}
	return nil
}

func (m letters) Advance(watermark int64) error {
	m.watermark = watermark
	return nil
}

func (m letters) Save(emit func(*column.Batch)) {
	for _, row := range m.held {
		emit(operatortest.Ints(row[:1], row[1:2], row[2:]))
	}
}

func (m letters) Restore(b *column.Batch) {
	*m.restored += b.Rows
	for row := range b.Rows {
		m.held = append(m.held, [3]int64{b.Columns[0].Ints[row], b.Columns[1].Ints[row], b.Columns[2].Ints[row]})
	}
}

func (m letters) Size() stats.Size { return stats.Size{Rows: len(m.held), Bytes: 24 * len(m.held)} }

func (m letters) Due() int64 {
	due := operator.End
	for _, row := range m.held {
		due = min(due, row[1]+1)
	}
	return due
}

func (m labels) Push(b *column.Batch) error {
	m.Restore(b)
	return nil
}

func (m labels) Advance(int64) error {
	for _, row := range m.held {
		if row[1] >= m.watermark {
			continue
		}
		if err := m.out.Emit(operatortest.Ints(row[:1], row[1:2], row[2:]), nil); err != nil {
			return err
		}
	}
	m.held = slices.DeleteFunc(m.held, func(row [3]int64) bool { return row[1] < m.watermark })
	return m.out.Advance(m.watermark)
}

func (m labels) Save(emit func(*column.Batch)) {
	for key, label := range m.labels {
		emit(operatortest.Ints([]int64{key}, []int64{label}))
	}
}

func (m labels) Restore(b *column.Batch) {
	for row, key := range b.Columns[0].Ints {
		m.labels[key] = b.Columns[1].Ints[row]
	}
}

func (m labels) Size() stats.Size { return stats.Size{Rows: len(m.labels), Bytes: 16 * len(m.labels)} }
func (m labels) Due() int64       { return operator.End }

const batchRows = 256

// rig is a mailbox within a limit, beside a plain one that gets the same input.
type rig struct {
	t         *testing.T
	limit     int64
	budget    *spill.Budget
	inputs    []operator.Deferrer
	plain     []operator.Stateful
	got, want operatortest.Recorder
	watermark int64
	restored  int
}

func newRig(t *testing.T, limit int64, dir string) *rig {
	r := &rig{t: t, limit: limit, watermark: operator.Start}
	r.plain = r.newMailbox(r.want.Emitter(batchRows))
	r.start(dir)
	return r
}

func (r *rig) newMailbox(out operator.Emitter) []operator.Stateful {
	m := &mailbox{out: out, labels: map[int64]int64{}, restored: &r.restored}
	return []operator.Stateful{letters{m}, labels{m}}
}

func (r *rig) start(dir string) {
	r.budget = spill.NewBudget(r.limit, dir)
	r.t.Cleanup(r.budget.Close)
	r.inputs = spill.NewKeyed(r.got.Emitter(batchRows), r.budget.NewSpace(), spill.Spec{New: r.newMailbox, Keys: [][]int{{0}, {0}}, InOrder: true})
	r.budget.Share()
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// push gives an input a batch of random keys, each with the same value.
func (r *rig) push(input int, random *rand.Rand, keys, value int64) {
	b := operatortest.Ints(make([]int64, batchRows), slices.Repeat([]int64{value}, batchRows))
	for row := range batchRows {
		b.Columns[0].Ints[row] = random.Int64N(keys)
	}
	r.must(r.inputs[input].Push(b))
	r.must(r.plain[input].Push(b))
}

// advance ends a step, and checks that no row comes after a watermark that is past it.
func (r *rig) advance(watermark int64) {
	r.t.Helper()
	promised, known := r.got.Watermark, len(r.got.Rows)
	r.watermark = watermark
	for i := range r.inputs {
		r.must(r.inputs[i].Advance(watermark))
		r.must(r.plain[i].Advance(watermark))
	}
	for _, row := range r.got.Rows[known:] {
		var key, time int64
		if _, err := fmt.Sscanf(row, "%d|%d", &key, &time); err != nil || time < promised {
			r.t.Fatalf("row %s came after watermark %d", row, promised)
		}
	}
	if !r.inputs[0].Deferred() && (r.got.Watermark != watermark || r.got.Count != r.want.Count) {
		r.t.Fatalf("nothing is deferred at %d, but the output has %d of %d rows and watermark %d", watermark, r.got.Count, r.want.Count, r.got.Watermark)
	}
}

func (r *rig) workOff() {
	r.budget.Hurry(true)
	for r.inputs[0].Deferred() {
		r.advance(r.watermark)
	}
	r.budget.Hurry(false)
}

func (r *rig) size() stats.Size { return r.inputs[0].Size().Plus(r.inputs[1].Size()) }

func byKey(rows []string) map[string][]string {
	all := map[string][]string{}
	for _, row := range rows {
		key, _, _ := strings.Cut(row, "|")
		all[key] = append(all[key], row)
	}
	return all
}

// finish ends the input, which needs no hurry, and compares each key's rows in their order.
func (r *rig) finish() {
	r.t.Helper()
	for r.advance(operator.End); r.inputs[0].Deferred(); {
		r.advance(operator.End)
	}
	if !maps.EqualFunc(byKey(r.got.Rows), byKey(r.want.Rows), slices.Equal) || r.got.Count == 0 {
		r.t.Fatalf("the %d rows differ from the plain operator's %d", r.got.Count, r.want.Count)
	}
	if size := r.size(); size.Bytes != 0 {
		r.t.Errorf("%+v is left after the end", size)
	}
}

func TestKeyedGivesThePlainOperatorsRows(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 1))
		r, keys := newRig(t, []int64{4 << 10, 64 << 10, 256 << 10}[seed%3], t.TempDir()), []int64{3, 50, 2000, 1 << 40}[seed%4]
		for step := range int64(40) {
			for range random.IntN(4) {
				r.push(random.IntN(2), random, keys, step+20)
			}
			r.advance(step)
			if random.IntN(12) > 0 {
				continue
			}
			r.workOff()
			old := r.inputs
			r.start(t.TempDir())
			r.advance(step)
			for i, input := range old {
				input.Save(r.inputs[i].Restore)
			}
		}
		r.finish()
	}
}

func TestLargeStateStaysWithinTheLimitAtAmortisedCost(t *testing.T) {
	const limit, steps = 128 << 10, 300
	r, random := newRig(t, limit, t.TempDir()), rand.New(rand.NewPCG(1, 2))
	for range steps {
		r.push(0, random, 1<<40, 5)
		r.advance(0)
		if size := r.size(); size.Bytes-size.Spilled > limit/2 {
			t.Fatalf("%+v is in memory", size)
		}
	}
	if size := r.size(); size.Spilled < 8*limit || r.restored > 3*steps*batchRows {
		t.Errorf("%+v is held, and %d rows were loaded for %d", size, r.restored, steps*batchRows)
	}
	r.budget.Hurry(true)
	for r.advance(10); r.inputs[0].Deferred(); {
		before := r.got.Count
		if r.advance(10); 24*(r.got.Count-before) > limit {
			t.Fatalf("one step gave %d rows", r.got.Count-before)
		}
	}
	r.restored = 0
	for time := range int64(20) {
		r.push(0, random, 1<<40, time+12)
		r.advance(time + 11)
	}
	if size := r.size(); size.Spilled > 0 || r.restored > 0 {
		t.Errorf("small state has not come back to memory: %+v, and %d rows were loaded", size, r.restored)
	}
	r.finish()
}

func TestAWatermarkLoadsNothingUntilSomethingIsDue(t *testing.T) {
	r, random := newRig(t, 64<<10, t.TempDir()), rand.New(rand.NewPCG(1, 3))
	for range 40 {
		r.push(0, random, 1<<40, 100)
		r.advance(0)
	}
	r.workOff()
	r.restored = 0
	if r.advance(100); r.inputs[0].Deferred() || r.restored > 0 || r.inputs[0].Due() != 101 {
		t.Errorf("%d rows were loaded, and results are due at %d", r.restored, r.inputs[0].Due())
	}
	r.finish()
}

func TestOneLargeKeyStaysInMemory(t *testing.T) {
	const rows = 300 * batchRows
	r, random := newRig(t, 256<<10, t.TempDir()), rand.New(rand.NewPCG(1, 4))
	for range rows / batchRows {
		r.push(0, random, 1, 5)
		r.advance(0)
	}
	r.workOff()
	if size := r.size(); size.Indivisible != 24*rows || size.Spilled > 0 {
		t.Errorf("the size is %+v", size)
	}
	r.finish()
}

func TestAFailingDiskIsAPassingError(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "missing")
	r, b := newRig(t, 1<<10, dir), operatortest.Ints(make([]int64, batchRows), make([]int64, batchRows))
	err := r.inputs[0].Push(b)
	if !diag.IsPassing(err) || !strings.Contains(err.Error(), dir) {
		t.Errorf("Push gave %v", err)
	}
	if err := r.inputs[1].Advance(operator.End); err == nil || r.inputs[0].Err() == nil || r.got.Watermark == operator.End {
		t.Error("the output went on without the rows that were lost")
	}
}

func TestADamPassesAllOfAKeyInOneStep(t *testing.T) {
	budget, waits := spill.NewBudget(16<<10, t.TempDir()), true
	defer budget.Close()
	var got operatortest.Recorder
	dam := spill.NewDam(got.Emitter(batchRows), budget.NewSpace(), []int{0}, func() bool { return waits })
	budget.Share()
	keys := make([]int64, batchRows)
	for row := range keys {
		keys[row] = int64(row)
	}
	const steps = 10
	for step := range int64(steps) {
		if dam.Push(operatortest.Ints(keys)) != nil || dam.Advance(step) != nil || got.Count > 0 || got.Watermark != operator.Start {
			t.Fatalf("%d rows and watermark %d came through: %v", got.Count, got.Watermark, dam.Err())
		}
	}
	for waits = false; dam.Deferred(); {
		if err := dam.Advance(steps); err != nil {
			t.Fatal(err)
		}
		for key, rows := range byKey(got.Rows) {
			if len(rows) != steps {
				t.Fatalf("key %s has %d rows so far", key, len(rows))
			}
		}
	}
	if got.Count != steps*batchRows || got.Watermark != steps {
		t.Errorf("%d rows and watermark %d came through", got.Count, got.Watermark)
	}
}
