package source

import (
	"slices"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

// Chunk is one decoded block of a split.
type Chunk struct {
	// Batch has the scan's Output columns. It may have no rows.
	Batch column.Batch

	from *split
	all  *column.Batch // has the scan's layout
	// kept has, for each row of all, its number in the block. It is empty if none was dropped.
	kept []int32
	// block is kept until the step is over if the scan keeps records.
	block  connector.Block
	status connector.Status
	// err is what stops the query after the rows of Batch.
	err error
	// rows counts the block's records, with those that are bad or filtered out.
	rows int
	// first and latest are the first row's time and the greatest, counting only those that move
	// the watermark. They are operator.Start if there is none.
	first, latest int64
	relayed       bool

	// What follows is counted only if the chunk is admitted.
	bad      []badRow
	future   Tally
	fields   []FieldReport
	names    []string
	decoding time.Duration

	read, decoded chan struct{}
}

type badRow struct {
	row int // in the block
	stats.RowError
}

// Tally is a number of rows, and the first of them.
type Tally struct {
	Rows    int64
	Example stats.RowError
}

// addTime counts a row whose time, in the named column, is suspect.
func (t *Tally) addTime(b *column.Batch, row int, name string, instant int64) {
	if t.Rows++; t.Rows == 1 {
		err := diag.Errorf("%s is %s UTC", name, calendar.AppendInstant(nil, instant, time.UTC))
		t.Example = stats.Place(b, column.Fault{Row: row, Err: err})
	}
}

// worker is what one goroutine needs to decode a block of a scan.
type worker struct {
	fields column.Batch
	time   *expr.Program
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
		kept: c.kept[:0], fields: c.fields[:0], read: make(chan struct{}), decoded: make(chan struct{}),
	}
	return c
}

func (s *Scan) recycle(c *Chunk) {
	if c.block != nil {
		c.block.Release()
	}
	c.block, c.all.Origin.Records, c.Batch.Origin.Records = nil, nil, nil
	s.chunks.put(c)
}

func (s *Scan) vector(c *Chunk, of *expr.Column) *column.Vector {
	return c.all.Columns[slices.Index(s.layout, of)]
}

// decode fills a chunk from a block of a split.
func (r *Reader) decode(from *split, c *Chunk, block connector.Block) {
	defer diag.Recover(&c.err)
	s, began := from.scan, time.Now()
	w := s.workers.get()
	defer s.workers.put(w)
	b := &w.fields
	*b = column.Batch{Columns: c.all.Columns[:len(s.Fields)], Origin: c.all.Origin, Weights: c.all.Weights}
	faults := block.Decode(b)
	c.rows, c.all.Rows, c.all.Origin, c.all.Weights = b.Rows, b.Rows, b.Origin, b.Weights
	if s.keepsRecords() {
		c.block, c.all.Origin.Records = block, block
	} else {
		defer block.Release()
	}
	if s.Watermark != nil {
		faults = s.stamp(c, w, block, faults, r.Clock.Now().UnixMicro())
	}
	if s.Position != nil {
		positions := s.vector(c, s.Position)
		for _, line := range b.Origin.Lines {
			positions.Ints = append(positions.Ints, int64(from.number)<<placeBits|line)
		}
	}
	if s.Tie != nil {
		block.(connector.Tied).Ties(s.vector(c, s.Tie))
	}
	if s.Unplaced {
		c.all.Origin.Lines = nil
	}
	if r.Diagnoses {
		s.inspect(c, block)
	}
	if len(s.Filter) > 0 || len(faults) > 0 {
		s.dropRows(c, w, faults)
	}
	c.decoding = time.Since(began)
}

// stamp gives each row its arrival watermark as far as this block tells, and adds the faults of
// rows that have no time. Rows that are bad for another reason still move the watermark.
// Now is the real time.
func (s *Scan) stamp(c *Chunk, w *worker, block connector.Block, faults []column.Fault, now int64) []column.Fault {
	mark := s.Watermark
	if w.time == nil {
		w.time = expr.Compile(s.Fields, mark.Of)
	}
	times, failed := w.time.Eval(&w.fields)
	faults = append(faults, failed...)
	if own := s.vector(c, mark.Time); own != times {
		own.AppendRange(times, 0, c.all.Rows)
		times = own
	}
	if s.Deleted != nil {
		s.noteDeletions(c, times)
	}
	if mark.Record != nil {
		s.vector(c, mark.Record).AppendNulls(c.all.Rows)
	}
	for row, isNull := range times.Nulls {
		if isNull {
			faults = append(faults, column.Fault{Row: row, Err: NoTime(mark.Time.Name)})
		}
	}
	arrivals := s.vector(c, mark.Arrival)
	if relayed, ok := block.(connector.Relayed); ok && mark.IsDeclared {
		c.relayed, arrivals.Ints = true, relayed.Arrivals(arrivals.Ints)
		for row, arrival := range arrivals.Ints {
			arrivals.Ints[row] = operator.Shift(arrival, -mark.ExtraLag)
		}
		return column.FirstFaults(faults)
	}
	arrivals.Resize(c.all.Rows)
	watermark, horizon := operator.Start, now+mark.MaxFuture
	for row, t := range times.Ints {
		arrivals.Ints[row] = watermark
		switch {
		case t <= c.latest || times.IsNull(row):
		case t > horizon:
			c.future.addTime(c.all, row, mark.Time.Name, t)
		default:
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
	faults = column.FirstFaults(append(faults, failed...))
	if len(faults) > 0 && s.Context.Skipped == nil {
		rows, c.err = column.RowsBefore(rows, faults[0].Row), stats.Place(c.all, faults[0]).Fatal()
	} else {
		for _, fault := range faults {
			c.bad = append(c.bad, badRow{fault.Row, stats.Place(c.all, fault)})
		}
	}
	c.kept = append(c.kept, column.WithoutFaults(rows, faults)...)
	c.all.Keep(c.kept)
}
