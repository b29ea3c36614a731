// Package source reads the splits of a query's streams: it decodes ahead on all cores, keeps each
// split's watermark, and admits rows in an order that keeps the streams level in event time.
package source

import (
	"slices"
	"sync/atomic"
	"time"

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
	// LoadsFirst is for a table that other rows look up: it is read before any other scan.
	LoadsFirst bool
	// Fields are the only columns to decode, named as the source names them.
	Fields []*expr.Column
	// Filter is conditions on Fields. It is applied as soon as a block is decoded.
	Filter []expr.Expr
	// Watermark is nil if the query has no use for one.
	Watermark *Watermark
	// Position, if set, numbers the rows by split and then by place.
	Position *expr.Column
	// Tie, if set, has what connector.Tied gives.
	Tie *expr.Column
	// Deleted, if set, takes the place of weights in a log of upserts, which must have a Watermark.
	// It is true for a deletion, which the scan gives a time that is never behind.
	Deleted *expr.Column
	// Output is some of Fields, Position, Tie, Deleted and the watermark's columns.
	Output []*expr.Column
}

// Watermark says how a scan follows event time.
type Watermark struct {
	// Of computes the event time from the scan's Fields.
	Of             expr.Expr
	Lag, MaxFuture int64
	// IsDeclared says that Of is the stream's own event time, so that the watermarks which are stored
	// in its splits apply. They are held back by ExtraLag: what the query adds to the stream's lag.
	IsDeclared bool
	ExtraLag   int64
	// IdleTimeout is how long an empty split holds the watermark back. If negative, it always does.
	IdleTimeout      int64
	AdvancesWhenIdle bool
	// Time is Of if that is a field, else a new column for it. Arrival is a new column for each
	// row's arrival watermark.
	Time, Arrival *expr.Column
	// Record, if set, is a new column that tells where each behind row came from. See ReadRecord.
	Record *expr.Column
}

// Scan is a scan that is running.
type Scan struct {
	notices diag.Notices

	Spec
	Context operator.Context
	// Future counts the rows that were too far ahead of the clock to move the watermark.
	Future stats.Rows
	// Held is that of connector.Request. It may be set until the scan is listed.
	Held *column.Batch

	layout []*expr.Column // Fields, then the columns that the scan adds
	output []int

	listing   connector.Listing
	listsMore bool
	relist    atomic.Bool // set when new splits may have appeared
	// A split that has not ended is either ready, and may have rows, or waiting to be woken.
	ready   splitHeap
	waiting []*split
	listed  []*split // for reports
	count   int      // of splits ever listed
	// unsaved has the splits that have not ended, or have since the last Save.
	unsaved []*split
	// resume is where a restored scan goes on. Remembered has its splits that are not listed again yet.
	resume     []byte
	remembered []SavedSplit
	loaded     bool // the last step left nothing of it unread

	progress
	rows, passed, overtaken int64
	decoding                time.Duration
	survey                  survey

	chunks  freeList[Chunk]
	workers freeList[worker]
}

// NewScan returns a scan that a Reader can read.
func NewScan(spec Spec, context operator.Context) *Scan {
	s := &Scan{Spec: spec, Context: context, layout: slices.Clone(spec.Fields)}
	s.watermark, s.greatest = operator.Start, operator.Start
	added := []*expr.Column{spec.Position, spec.Tie, spec.Deleted}
	if w := spec.Watermark; w != nil {
		added = append(added, w.Time, w.Arrival, w.Record)
	}
	for _, c := range added {
		if c != nil && !slices.Contains(s.layout, c) {
			s.layout = append(s.layout, c)
		}
	}
	s.output = operator.Indexes(s.layout, spec.Output)
	return s
}

// Progress returns the stream's watermark: the least among its splits that are neither finished nor idle.
func (s *Scan) Progress() int64 { return s.watermark }

func (s *Scan) isReady() bool { return len(s.ready) > 0 }

func (s *Scan) hasEnded() bool { return !s.listsMore && len(s.ready)+len(s.waiting) == 0 }

// isEnding reports whether the next step will be the one that tells the operators of the end.
func (s *Scan) isEnding() bool { return s.hasEnded() && s.watermark != operator.End }

// keepsRecords reports whether the text of rows that are left out is wanted.
func (s *Scan) keepsRecords() bool {
	return s.Context.Skipped != nil && s.Context.Skipped.Keep != nil || s.Watermark != nil && s.Watermark.Record != nil
}
