package exec

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/internal/source"
	"stsql/internal/stats"
	"stsql/planner"
)

// Rejection is a row that a job has left out. All but Reason may be empty if they are not known.
type Rejection struct {
	Source, Position, Raw string
	// Reason is "late", or the row's error.
	Reason string
}

// Lateness is the rows of one event time that one operator has left out.
type Lateness struct {
	Of       *planner.EventTime
	Operator string
	// Behind is how much more lag would have kept all Rows.
	Rows, Behind int64
}

type lateness struct {
	stats.Late
	time     *planner.EventTime
	operator string
}

// lateCounter returns the counter that all partitions of an operator share. Layout is its input's.
func (j *Job) lateCounter(time *planner.EventTime, operator string, layout []*expr.Column) *stats.Late {
	for _, l := range j.late {
		if l.time == time {
			return &l.Late
		}
	}
	l := &lateness{time: time, operator: operator}
	if record := slices.Index(layout, time.Record); j.Rejected != nil {
		l.Keep = func(b *column.Batch, row int) {
			if j.replaying {
				return
			}
			rejection := Rejection{Source: time.Stream, Reason: "late"}
			if record >= 0 {
				rejection.Position, rejection.Raw = source.ReadRecord(b.Columns[record], row)
			}
			j.Rejected(rejection)
		}
	}
	j.late = append(j.late, l)
	return &l.Late
}

// badCounter returns the counter of the rows that a stage skips.
func (j *Job) badCounter(s *stage) *stats.Rows {
	if j.Rejected == nil {
		return &j.skipped
	}
	return &stats.Rows{Keep: func(bad stats.RowError) {
		if j.replaying {
			return
		}
		j.skipped.Add(1, bad)
		rejection := Rejection{Position: bad.Position(), Raw: bad.Raw, Reason: diag.From(bad.Cause).Message}
		if s.Scan != nil {
			rejection.Source = s.Scan.Stream
			s.badMu.Lock()
			s.bad = append(s.bad, bad)
			s.badMu.Unlock()
		}
		j.Rejected(rejection)
	}}
}
