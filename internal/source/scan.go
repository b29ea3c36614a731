// Package source reads the splits of a query's streams: it decodes ahead on all cores, keeps each
// split's watermark, and admits rows in an order that keeps the streams level in event time.
package source

import (
	"slices"
	"sync"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

// Spec describes one scan of a stream.
type Spec struct {
	Source   connector.Source
	Inferred bool
	// Unplaced leaves a row's place out of its errors. It is for rows that the query itself lists.
	Unplaced bool
	// Fields are the columns to decode, named as the source names them.
	Fields []*expr.Column
	// Filter is conditions on Fields. It is applied as soon as a block is decoded.
	Filter []expr.Expr
	// Watermark is nil if the query has no use for one.
	Watermark *Watermark
	// Position, if set, numbers the rows by split and then by place.
	Position *expr.Column
	// Output is some of Fields, Position and the watermark's columns.
	Output []*expr.Column
}

// Watermark says how a scan follows event time.
type Watermark struct {
	// Of computes the event time from the scan's Fields.
	Of             expr.Expr
	Lag, MaxFuture int64
	// Time is Of if that is a field, else a new column for it. Arrival is a new column for each
	// row's arrival watermark.
	Time, Arrival *expr.Column
}

// Scan is a scan that is running.
type Scan struct {
	Spec
	Context operator.Context
	// Future counts the rows that were too far ahead of the clock to move the watermark.
	Future stats.Rows

	layout    []*expr.Column // Fields, then the columns that the scan adds
	output    []int
	splits    splitHeap // those that have not ended
	watermark int64
	chunks    freeList[Chunk]
	workers   freeList[worker]
}

// NewScan returns a scan that a Reader can read.
func NewScan(spec Spec, context operator.Context) *Scan {
	s := &Scan{Spec: spec, Context: context, layout: slices.Clone(spec.Fields), watermark: operator.Start}
	if w := spec.Watermark; w != nil {
		if !slices.Contains(s.layout, w.Time) {
			s.layout = append(s.layout, w.Time)
		}
		s.layout = append(s.layout, w.Arrival)
	}
	if spec.Position != nil {
		s.layout = append(s.layout, spec.Position)
	}
	s.output = operator.Indexes(s.layout, spec.Output)
	return s
}

// Progress returns the stream's watermark: the least of its unfinished splits'.
func (s *Scan) Progress() int64 { return s.watermark }

// Chunk is one decoded block of a split.
type Chunk struct {
	// Batch has the scan's Output columns. It may have no rows.
	Batch column.Batch

	all *column.Batch // has the scan's layout
	// err is what stops the query after the rows of Batch.
	err error
	// first and latest are the first row's time and the greatest, counting only those that move
	// the watermark. They are operator.Start if there is none.
	first, latest int64
	bad, future   tally
	last          bool
	read, decoded chan struct{}
}

// tally is rows that are counted only if their chunk is admitted.
type tally struct {
	rows    int
	example stats.RowError
}

func (t tally) addTo(total *stats.Rows) {
	if t.rows > 0 {
		total.Add(t.rows, t.example)
	}
}

// worker is what one goroutine needs to decode a block of a scan.
type worker struct {
	fields column.Batch
	time   expr.Evaluator
	filter *expr.Predicate
}

func (s *Scan) newChunk() *Chunk {
	c := s.chunks.get()
	if c.all == nil {
		c.all = column.NewBatch(expr.Types(s.layout))
	}
	c.all.Reset()
	*c = Chunk{
		Batch: column.Batch{Columns: c.Batch.Columns}, all: c.all, first: operator.Start, latest: operator.Start,
		read: make(chan struct{}), decoded: make(chan struct{}),
	}
	return c
}

func (s *Scan) vector(c *Chunk, of *expr.Column) *column.Vector {
	return c.all.Columns[slices.Index(s.layout, of)]
}

// decode fills a chunk from a block of a split. Now is the real time.
func (s *Scan) decode(c *Chunk, block connector.Block, splitNumber int, now int64) {
	w := s.workers.get()
	defer s.workers.put(w)
	b := &w.fields
	*b = column.Batch{Columns: c.all.Columns[:len(s.Fields)], Origin: c.all.Origin}
	faults := block.Decode(b)
	c.all.Rows, c.all.Origin = b.Rows, b.Origin
	if s.Watermark != nil {
		faults = s.stamp(c, w, faults, now)
	}
	if s.Position != nil {
		const placeBits = 40
		positions := s.vector(c, s.Position)
		for _, line := range b.Origin.Lines {
			positions.Ints = append(positions.Ints, int64(splitNumber)<<placeBits|line)
		}
	}
	if s.Unplaced {
		c.all.Origin.Lines = nil
	}
	if len(s.Filter) > 0 || len(faults) > 0 {
		s.dropRows(c, w, faults)
	}
	c.Batch.View(c.all, s.output)
}

// stamp gives each row its arrival watermark as far as this block tells, and adds the faults of
// rows that have no time. Rows that are bad for another reason still move the watermark.
func (s *Scan) stamp(c *Chunk, w *worker, faults []column.Fault, now int64) []column.Fault {
	mark := s.Watermark
	if w.time == nil {
		w.time = expr.Compile(mark.Of, s.Fields)
	}
	times, failed := w.time.Eval(&w.fields)
	faults = append(faults, failed...)
	if own := s.vector(c, mark.Time); own != times {
		own.AppendRange(times, 0, c.all.Rows)
	}
	arrivals := s.vector(c, mark.Arrival)
	arrivals.Resize(c.all.Rows)
	watermark, horizon := operator.Start, now+mark.MaxFuture
	for row, t := range times.Ints {
		arrivals.Ints[row] = watermark
		switch {
		case times.IsNull(row):
			faults = append(faults, column.Fault{Row: row, Err: NoTime(mark.Time.Name)})
		case t > horizon:
			if c.future.rows++; c.future.rows == 1 {
				err := diag.Errorf("%s is %s UTC", mark.Time.Name, calendar.AppendInstant(nil, t, time.UTC))
				c.future.example = stats.Place(c.all, column.Fault{Row: row, Err: err})
			}
		case t > c.latest:
			if row == 0 {
				c.first = t
			}
			c.latest, watermark = t, t-mark.Lag
		}
	}
	return column.FirstFaults(faults)
}

// NoTime is the error of a row whose event time, in the named column, is NULL.
func NoTime(name string) *diag.Error {
	return diag.Errorf("column %s: the event time is NULL or missing", name)
}

// dropRows removes the bad rows and those that the filter turns away.
func (s *Scan) dropRows(c *Chunk, w *worker, faults []column.Fault) {
	if w.filter == nil {
		w.filter = expr.NewPredicate(s.Filter, s.Fields)
	}
	rows, failed := w.filter.Select(&w.fields)
	if faults = column.FirstFaults(append(faults, failed...)); len(faults) > 0 {
		c.bad = tally{len(faults), stats.Place(c.all, faults[0])}
		if s.Context.Skipped == nil {
			rows, c.err = column.RowsBefore(rows, faults[0].Row), c.bad.example.Fatal()
		}
		rows = column.WithoutFaults(rows, faults)
	}
	c.all.Keep(rows)
}

// freeList keeps values for reuse. Unlike a sync.Pool it survives garbage collections, which
// keeps memory flat.
type freeList[T any] struct {
	mu   sync.Mutex
	free []*T
}

func (f *freeList[T]) get() *T {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.free) == 0 {
		return new(T)
	}
	value := f.free[len(f.free)-1]
	f.free = f.free[:len(f.free)-1]
	return value
}

func (f *freeList[T]) put(value *T) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.free = append(f.free, value)
}
