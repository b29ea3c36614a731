package engine

import (
	"context"
	"strings"
	"sync"
	"time"

	"stsql/exec"
	"stsql/internal/diag"
	"stsql/internal/diagnose"
	"stsql/internal/operator"
	"stsql/planner"
)

// Progress is how far a running query has come.
type Progress struct {
	// Rows have been read, and of those Late and Bad were left out.
	Rows, Late, Bad int64
	// Done is the share of the input that has been read, from 0 to 1, or -1 if that is not known.
	Done float64
	// Watermark is the least of the streams'. It is zero if there is none yet.
	Watermark time.Time
	// Waiting says, in a sentence or two with the remedy, why no rows are coming. It may be empty.
	Waiting string
}

// foreground is the query that a session is running.
type foreground struct {
	job      *exec.Job
	upstream []*job
	// reads has the records of the objects that it reads, and stop ends it.
	reads []*record
	stop  context.CancelCauseFunc

	mu sync.Mutex
	// waiting is costly to work out, so it is kept for a while.
	waiting   string
	waitingAt time.Time
}

// check ends the query if an object that it reads is gone.
func (f *foreground) check(latest *definitions) {
	for _, r := range f.reads {
		name := r.object.ObjectName()
		if now := latest.records[strings.ToLower(name)]; now == nil || now.ID != r.ID {
			f.stop(diag.Errorf("%s %s was dropped or reset while this query was reading it", r.Kind, name).OfKind(diag.Changed))
		}
	}
}

// Progress reports on the query that Execute is running, if there is one. Any goroutine may call it.
func (s *Session) Progress() (Progress, bool) {
	f := s.running.Load()
	if f == nil {
		return Progress{}, false
	}
	// A step may be waiting for the caller, to take its rows.
	const patience = 20 * time.Millisecond
	snapshot := f.job.Snapshot(patience)
	totals := snapshot.Totals()
	p := Progress{Rows: totals.RowsIn, Late: totals.Late, Bad: snapshot.Bad.Rows, Done: -1}
	if totals.Watermark != operator.Start {
		p.Watermark = time.UnixMicro(totals.Watermark).In(snapshot.Zone)
	}
	if totals.Backlog > 0 && snapshot.Plan.Mode == planner.Bounded {
		p.Done = float64(totals.Read) / float64(totals.Read+totals.Backlog)
		return p, true // a query that is still reading waits for nothing else
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.waitingAt) >= time.Second {
		f.waiting, f.waitingAt = diagnose.Waiting(snapshot), time.Now()
		for _, j := range f.upstream {
			if stall := j.stall(); stall != "" {
				f.waiting = diag.Printable("The " + stall + ".")
			}
		}
	}
	p.Waiting = f.waiting
	return p, true
}
