package grouptest

import (
	"maps"
	"math/rand/v2"
	"testing"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/operator/operatortest"
	"stsql/internal/state"
	"stsql/internal/stats"
)

// Cluster runs both phases of an aggregation as a job does, at a random parallelism and batch size,
// and adds up the output. It fails the test if the output takes back a row that it does not have.
type Cluster struct {
	T      testing.TB
	Random *rand.Rand
	// Keys is the number of columns by which partial results are shared out.
	Keys   int
	First  func(out operator.Emitter) operator.Operator
	Second func(out operator.Emitter) operator.Stateful

	// Shown counts each row of the output. Changes and Retractions count those of the last step.
	Shown                map[string]int
	Changes, Retractions int
	// Passed is the last watermark that came out.
	Passed int64

	context    operator.Context
	workers    []operator.Operator
	partitions []operator.Stateful
	watermarks []int64 // the last one, if there has been a step
	restoring  bool
}

// pushTo is an operator that calls functions.
type pushTo struct {
	push    func(b *column.Batch)
	advance func(watermark int64)
}

func (p pushTo) Push(b *column.Batch) error { p.push(b); return nil }
func (p pushTo) Advance(w int64) error      { p.advance(w); return nil }

func (c *Cluster) must(err error) {
	if err != nil {
		c.T.Fatal(err)
	}
}

// Rescale moves the state to new operators. It also starts a cluster.
func (c *Cluster) Rescale() {
	saved := c.partitions
	if c.Shown == nil {
		c.Shown, c.context.BatchRows = map[string]int{}, []int{1, 3, 4096}[c.Random.IntN(3)]
	}
	exchange := pushTo{func(b *column.Batch) {
		c.share(b, func(p operator.Stateful, share *column.Batch) { c.must(p.Push(share)) })
	}, func(int64) {}}
	c.workers, c.partitions, c.restoring = nil, nil, true
	for range 1 + c.Random.IntN(3) {
		c.workers = append(c.workers, c.First(operator.Emitter{Context: c.context, Next: exchange}))
		if c.Keys > 0 || len(c.partitions) == 0 {
			sink := pushTo{c.record, func(watermark int64) { c.Passed = watermark }}
			c.partitions = append(c.partitions, c.Second(operator.Emitter{Context: c.context, Next: sink}))
		}
	}
	c.advance()
	c.restoring = false
	for _, p := range saved {
		p.Save(func(b *column.Batch) { c.share(b, operator.Stateful.Restore) })
	}
}

func (c *Cluster) share(b *column.Batch, give func(operator.Stateful, *column.Batch)) {
	shares := make([][]int32, len(c.partitions))
	for row, hash := range state.Hash(nil, b.Columns[:c.Keys], b.Rows) {
		p := state.Partition(hash, len(shares))
		shares[p] = append(shares[p], int32(row))
	}
	share := column.NewBatch(b.Types())
	for p, rows := range shares {
		if share.Select(b, rows); share.Rows > 0 {
			give(c.partitions[p], share)
		}
	}
}

func (c *Cluster) record(b *column.Batch) {
	if c.restoring {
		return
	}
	if b.Rows > c.context.BatchRows {
		c.T.Fatalf("a batch has %d rows, and the limit is %d", b.Rows, c.context.BatchRows)
	}
	before := c.Retractions
	var lines operatortest.Recorder
	c.must(lines.Push(b))
	for row, line := range lines.Rows {
		if c.Changes++; b.Weight(row) < 0 {
			c.Retractions++
		}
		if c.Shown[line] += int(b.Weight(row)); c.Shown[line] < 0 {
			c.T.Fatalf("%s was taken back, but had not been shown", line)
		} else if c.Shown[line] == 0 {
			delete(c.Shown, line)
		}
	}
	if len(b.Weights) > 0 && c.Retractions == before {
		c.T.Fatal("a batch that only adds rows has weights")
	}
}

func (c *Cluster) advance() {
	for _, watermark := range c.watermarks {
		for _, worker := range c.workers {
			c.must(worker.Advance(watermark))
		}
		for _, p := range c.partitions {
			c.must(p.Advance(watermark))
		}
	}
}

// Step gives random cuts of rows to random workers and then advances all, at times after a Rescale.
// It checks that the output adds up to want, by no more changes than that takes.
func (c *Cluster) Step(rows []Row, watermark int64, want map[string]int) {
	c.T.Helper()
	if c.Shown == nil || c.Random.IntN(8) == 0 {
		c.Rescale()
	}
	before, quiet := maps.Clone(c.Shown), len(rows) == 0 && len(c.watermarks) > 0 && watermark < c.Due()
	c.Changes, c.Retractions, c.watermarks = 0, 0, []int64{watermark}
	for len(rows) > 0 {
		n := 1 + c.Random.IntN(min(len(rows), c.context.BatchRows))
		c.must(c.workers[c.Random.IntN(len(c.workers))].Push(Batch(rows[:n])))
		rows = rows[n:]
	}
	c.advance()
	if !maps.Equal(c.Shown, want) {
		c.T.Fatalf("at watermark %d\n got %v\nwant %v", watermark, c.Shown, want)
	}
	if needed := excess(before, want) + excess(want, before); c.Changes != needed {
		c.T.Fatalf("at watermark %d there were %d changes, where %d would do", watermark, c.Changes, needed)
	}
	if quiet && c.Changes > 0 {
		c.T.Fatalf("results came at watermark %d, before they were due", watermark)
	}
	if watermark != operator.End && c.Due() <= watermark {
		c.T.Fatalf("after watermark %d something is due at %d", watermark, c.Due())
	}
}

func excess(a, b map[string]int) (n int) {
	for line, count := range a {
		n += max(count-b[line], 0)
	}
	return n
}

// Due returns the least of the partitions' answers.
func (c *Cluster) Due() int64 {
	due := operator.End
	for _, p := range c.partitions {
		due = min(due, p.(operator.Holder).Due())
	}
	return due
}

// Size returns what the partitions hold together.
func (c *Cluster) Size() (total stats.Size) {
	for _, p := range c.partitions {
		size := p.(operator.Holder).Size()
		total.Rows, total.Bytes = total.Rows+size.Rows, total.Bytes+size.Bytes
	}
	return total
}

// CheckEmpty fails the test if there is any state.
func (c *Cluster) CheckEmpty() {
	const emptySlots = 8 << 10 // the bytes that hash tables may keep for reuse
	c.T.Helper()
	for _, p := range c.partitions {
		fresh := c.Second(operator.Emitter{Context: c.context}).(operator.Holder).Size()
		if size := p.(operator.Holder).Size(); size.Rows > 0 || size.Bytes > fresh.Bytes+emptySlots || operatortest.SavedRows(p) > 0 {
			c.T.Fatalf("%+v is held, and %d rows are saved", size, operatortest.SavedRows(p))
		}
	}
}
