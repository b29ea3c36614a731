package source

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/expr"
	"stsql/internal/operator"
)

// fakeSource has splits whose rows are just a time. A split is a list of blocks.
type fakeSource struct {
	splits         [][][]int64
	open, mostOpen atomic.Int64
	reads          atomic.Int64
}

func (*fakeSource) Describe() string       { return "fake" }
func (*fakeSource) Hidden() []column.Field { return nil }

func (*fakeSource) Endless() bool { return false }

func (s *fakeSource) List(connector.Request) (connector.Listing, error) {
	var splits connector.Fixed
	for _, blocks := range s.splits {
		splits = append(splits, fakeSplit{source: s, blocks: blocks})
	}
	return splits, nil
}

type fakeSplit struct {
	source *fakeSource
	blocks [][]int64
	isOpen bool
}

func (fakeSplit) Name() string                            { return "fake" }
func (fakeSplit) Live() bool                              { return false }
func (fakeSplit) Size() (int64, string)                   { return 0, "row" }
func (s fakeSplit) Open(func()) (connector.Cursor, error) { return &s, nil }

type fakeBlock []int64

func (fakeBlock) Record(int64) string { return "" }
func (fakeBlock) Release()            {}

func (b fakeBlock) Decode(out *column.Batch) []column.Fault {
	out.Columns[0].Ints, out.Rows = append(out.Columns[0].Ints, b...), len(b)
	return nil
}

func (s *fakeSplit) Next() (_ connector.Block, status connector.Status, _ error) {
	if !s.isOpen {
		s.isOpen = true
		if n := s.source.open.Add(1); n > s.source.mostOpen.Load() {
			s.source.mostOpen.Store(n)
		}
	}
	s.source.reads.Add(1)
	block := s.blocks[0]
	s.blocks = s.blocks[1:]
	if len(s.blocks) == 0 {
		status.State = connector.Ended
	}
	return fakeBlock(block), status, nil
}

func (s *fakeSplit) Close() { s.Park() }

func (s *fakeSplit) Park() {
	if s.isOpen {
		s.isOpen = false
		s.source.open.Add(-1)
	}
}

// blocks returns n blocks of one row, stride apart.
func blocks(start, stride int64, n int) [][]int64 {
	var all [][]int64
	for i := range int64(n) {
		all = append(all, []int64{start + i*stride})
	}
	return all
}

func newTestReader(t *testing.T, lag int64, sources ...*fakeSource) (*Reader, []*Scan) {
	var scans []*Scan
	for _, source := range sources {
		ts, arrival := expr.NewColumn("ts", column.Timestamp), expr.NewColumn("arrival", column.Timestamp)
		scans = append(scans, NewScan(Spec{
			Source: source, Fields: []*expr.Column{ts}, Output: []*expr.Column{ts, arrival},
			Watermark: &Watermark{Of: ts, Time: ts, Arrival: arrival, Lag: lag, MaxFuture: 100},
		}, operator.Context{BatchRows: 16}))
	}
	r, err := NewReader(scans, Config{Cores: NewCores(2), StepChunks: 4, Zone: time.UTC, Clock: clock.NewManual(time.UnixMicro(1_000_000))}, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r, scans
}

// readAll calls afterStep with each step's times and arrival watermarks, by scan.
func readAll(t *testing.T, r *Reader, afterStep func(times, arrivals [][]int64)) {
	for !r.CaughtUp() {
		step, err := r.Step(t.Context(), 0)
		if err != nil {
			t.Fatal(err)
		}
		times, arrivals := make([][]int64, len(step)), make([][]int64, len(step))
		for i, chunks := range step {
			for _, c := range chunks {
				times[i], arrivals[i] = append(times[i], c.Batch.Columns[0].Ints...), append(arrivals[i], c.Batch.Columns[1].Ints...)
			}
		}
		afterStep(times, arrivals)
	}
}

func TestArrivalWatermarksCrossBlocksAndIgnoreTheFuture(t *testing.T) {
	r, scans := newTestReader(t, 2, &fakeSource{splits: [][][]int64{{{10, 30}, {5, 1_000_101, 40, 6}, {1_000_100, 7}}}})
	var got []int64
	readAll(t, r, func(_, arrivals [][]int64) { got = append(got, arrivals[0]...) })
	want := []int64{operator.Start, 8, 28, 28, 28, 38, 38, 1_000_098}
	if future, _ := scans[0].Future.Total(); fmt.Sprint(got) != fmt.Sprint(want) || future != 1 {
		t.Errorf("got %v and %d future rows, want %v and 1", got, future, want)
	}
}

func TestStreamsOfDifferentRatesStayLevel(t *testing.T) {
	dense := &fakeSource{splits: [][][]int64{blocks(0, 1, 1000)}}
	sparse := &fakeSource{splits: [][][]int64{blocks(500, 10, 50), blocks(0, 10, 50)}}
	r, scans := newTestReader(t, 0, dense, sparse)
	admitted := int64(0)
	readAll(t, r, func(times, _ [][]int64) {
		admitted += int64(len(times[0]))
		a, b := scans[0].Progress(), scans[1].Progress()
		if max(a, b) != operator.End && a != operator.Start && max(a-b, b-a) > 20 {
			t.Fatalf("the watermarks are %d and %d", a, b)
		}
		if ahead := dense.reads.Load() - admitted; ahead > 8 {
			t.Fatalf("%d blocks were read ahead", ahead)
		}
	})
}

func TestManySplitsAreNotAllOpenAtOnce(t *testing.T) {
	const splits = 1000
	for name, start := range map[string]int64{"one after another": 100, "overlapping": 0} {
		source := &fakeSource{}
		for i := range int64(splits) {
			source.splits = append(source.splits, blocks(i*start, 10, 8))
		}
		r, _ := newTestReader(t, 0, source)
		rows := 0
		readAll(t, r, func(times, _ [][]int64) { rows += len(times[0]) })
		if rows != 8*splits || source.mostOpen.Load() > 2*maxOpenSplits || source.open.Load() != 0 {
			t.Errorf("%s: %d rows, %d splits open at most and %d at the end", name, rows, source.mostOpen.Load(), source.open.Load())
		}
	}
}
