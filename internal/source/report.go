package source

import (
	"cmp"
	"slices"
	"time"

	"stsql/internal/connector"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

// Report is a scan at a moment between two steps.
type Report struct {
	// Rows have been read, and of those Passed were neither bad nor filtered out.
	Rows, Passed int64
	Decoding     time.Duration
	Progress     int64
	// Idle says that all splits are.
	Idle   bool
	Splits []SplitReport
	Future Tally
	// Overtaken counts the rows that were behind only the stream's watermark, and not their own split's.
	Overtaken int64
	// Fault is a passing error that keeps a split from being read, or nil.
	Fault error
	// Notices say what the source has guessed or left out.
	Notices []string

	// The rest is empty unless the reader diagnoses.

	// Lateness has how far each row was behind the greatest time before it in its split.
	Lateness stats.Histogram
	Columns  []FieldReport
	// FieldNames has the names in some records, if they have names and a column was NULL in all.
	FieldNames []string
}

// SplitState says what a split is doing.
type SplitState string

// The states of a split.
const (
	Reading  SplitState = "reading"
	Waiting  SplitState = "waiting"
	Idle     SplitState = "idle"
	Finished SplitState = "finished"
)

// SplitReport is one split of a Report.
type SplitReport struct {
	Name  string
	State SplitState
	// Live is true for a pipe.
	Live bool
	// Unit is that of Position and Backlog.
	Unit              string
	Position, Backlog int64
	Rows              int64
	Watermark         int64
	// IdleAt is the clock's time at which a waiting split will be idle, or operator.End.
	IdleAt int64
}

// Report is called between steps.
func (s *Scan) Report() Report {
	r := Report{
		Rows: s.rows, Passed: s.passed, Decoding: s.decoding, Progress: s.watermark, Idle: s.idle, Overtaken: s.overtaken, Notices: s.notices.All(),
		Lateness: s.survey.lateness.Clone(), Columns: slices.Clone(s.survey.fields), FieldNames: s.survey.names,
	}
	r.Future.Rows, r.Future.Example = s.Future.Total()
	for _, each := range s.remembered {
		r.Splits = append(r.Splits, each.SplitReport)
	}
	for _, each := range s.listed {
		r.Splits, r.Fault = append(r.Splits, each.report()), cmp.Or(r.Fault, each.status.Fault)
	}
	return r
}

func (s *split) report() SplitReport {
	r := SplitReport{
		Name: s.Name(), State: Waiting, Live: s.Live(), Unit: s.unit, Position: s.status.Position, Backlog: s.status.Backlog,
		Rows: s.rows, Watermark: s.watermark(), IdleAt: operator.End,
	}
	// The last status may be old, as when the job is paused.
	if !s.hasStatus || s.woken.Load() {
		size, _ := s.Size()
		r.Backlog = max(r.Backlog, size-r.Position)
	}
	switch {
	case s.status.State == connector.Ended:
		r.State, r.Backlog = Finished, 0
	case s.idle:
		r.State = Idle
	case s.hasMore() && (!s.Live() || len(s.queue) == 0 || isClosed(s.queue[0].decoded)):
		r.State = Reading
	case s.scan.Watermark != nil:
		r.IdleAt = s.idleAt()
	}
	return r
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
