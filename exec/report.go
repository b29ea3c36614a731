package exec

import (
	"fmt"

	"stsql/internal/calendar"
	"stsql/internal/diag"
	"stsql/internal/stats"
	"stsql/planner"
)

// lateness counts the rows of one event time that one operator left out.
type lateness struct {
	stats.Late
	time     *planner.EventTime
	operator string
}

// lateCounter returns the counter that all partitions of an operator share.
func (j *Job) lateCounter(time *planner.EventTime, operator string) *stats.Late {
	for _, l := range j.late {
		if l.time == time {
			return &l.Late
		}
	}
	j.late = append(j.late, &lateness{time: time, operator: operator})
	return &j.late[len(j.late)-1].Late
}

// Warnings tells of the rows that were left out, and of those whose time is suspect.
func (j *Job) Warnings() []string {
	var warnings []string
	if n, example := j.skipped.Total(); n > 0 {
		warnings = append(warnings, fmt.Sprintf("skipped %s, such as %s", diag.Count(n, "bad row"), example.Message()))
	}
	for _, s := range j.stages {
		if s.scan == nil {
			continue
		}
		if n, example := s.scan.Future.Total(); n > 0 {
			warnings = append(warnings, fmt.Sprintf(
				"kept %s of %s more than %s in the future without moving the watermark, such as %s; check the time zone and the unit, or raise max_future",
				diag.Count(n, "row"), s.Scan.Stream, calendar.Span(s.scan.Watermark.MaxFuture), example.Message()))
		}
	}
	for _, l := range j.late {
		if n, behind := l.Total(); n > 0 {
			warnings = append(warnings, fmt.Sprintf(
				"%s of %s left out of %s; a lag of %s in place of %s would have kept all, and BEHIND(…) lists the rows that came after their watermark",
				diag.Count(n, "late row"), l.time.Stream, l.operator, calendar.Span(roundUp(l.time.Lag+behind)), calendar.Span(l.time.Lag)))
		}
	}
	return warnings
}

// roundUp makes a lag one that people would write.
func roundUp(micros int64) int64 {
	unit := calendar.Second
	if micros < calendar.Second {
		unit = calendar.Millisecond
	}
	return (micros + unit - 1) / unit * unit
}
