package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"stsql/exec"
	"stsql/internal/calendar"
	"stsql/internal/diag"
	"stsql/internal/operator"
	"stsql/internal/source"
	"stsql/planner"
)

// watermarkFindings says what each operator that holds results back is waiting for.
func watermarkFindings(s *exec.Snapshot) (found []string) {
	var told []*planner.Scan
	for _, o := range s.Operators {
		if !o.HoldsResults() {
			continue
		}
		slowest, ok := slowestOf(s, feeds(s.Plan, s.Plan.Stages[o.Stage-1].Inputs[o.Input]))
		switch {
		case !ok || slices.Contains(told, slowest.scan):
		case slowest.scan == nil:
			wait := span(max(o.Due-slowest.offset-s.Now, 0))
			found = append(found, fmt.Sprintf("%s by the clock, in %s. For results sooner, use EMIT CHANGES.", nextResult(o), wait))
		default:
			text := fmt.Sprintf("%s when its watermark reaches %s", nextResult(o), instant(s, o.Due))
			if o.Watermark != operator.Start {
				text += ", " + span(max(o.Due-o.Watermark, 0)) + " further on"
			}
			found = append(found, text+". "+holder(s, scanOf(s, slowest.scan), o.Due-slowest.offset+slowest.scan.Watermark.Lag))
		}
		if ok {
			told = append(told, slowest.scan)
		}
	}
	if last := s.Plan.Stages[len(s.Plan.Stages)-1]; len(found) == 0 && s.Plan.Relays && !last.Clock.Processing {
		if slowest, ok := slowestOf(s, stageFeeds(s.Plan, last)); ok && slowest.scan != nil {
			found = append(found, "The jobs that read this one's output follow its watermark. "+holder(s, scanOf(s, slowest.scan), operator.End))
		}
	}
	return found
}

func nextResult(o exec.Operator) string {
	switch n := o.Node.(type) {
	case *planner.Aggregate:
		return "The next window of " + n.Window.Text + " closes"
	case *planner.CountWindows:
		return "The next window of " + n.Window.Text + " may time out"
	case *planner.Resequence:
		return "RESEQUENCE gives up on its next missing number"
	case *planner.Windows:
		return "The next window of " + n.Window.Text + " closes"
	case *planner.Join:
		if n.Last != nil {
			return "The join picks the partners of its next row"
		}
		return "The join gives up on its next unmatched row"
	}
	return "The sort lets its next row go"
}

// holder says which split holds a scan's watermark, which needs a row of a certain time to move far
// enough. Needed is operator.End if no time is being waited for.
func holder(s *exec.Snapshot, scan exec.Scan, needed int64) string {
	row := "a later row"
	if needed != operator.End {
		row = "a row of " + instant(s, needed) + " or later"
	}
	if scan.Idle && scan.Watermark.AdvancesWhenIdle {
		return fmt.Sprintf("All splits of %s are idle, so the watermark is moving with the clock. For results sooner, lower idle_timeout or use EMIT CHANGES.", scan.Stream)
	}
	if scan.Idle {
		return fmt.Sprintf("All splits of %s are idle, so the watermark stays at %s until %s comes. To let it move with the clock, create the stream WITH (advance_when_idle = true).",
			scan.Stream, instant(s, scan.Progress), row)
	}
	var least *source.SplitReport
	holding := 0
	for _, split := range scan.Splits {
		if split.State == source.Reading || split.State == source.Waiting {
			if holding++; least == nil || split.Watermark < least.Watermark {
				least = &split
			}
		}
	}
	if least == nil {
		return fmt.Sprintf("The watermark is held by %s, which has no split to read yet.", scan.Stream)
	}
	text := fmt.Sprintf("The watermark is held by %s of %s, ", least.Name, scan.Stream)
	if job, isJob := strings.CutPrefix(least.Name, "job "); isJob && least.State == source.Waiting && least.IdleAt == operator.End {
		return fmt.Sprintf("The watermark is held by the output of job %s, which has come no further. EXPLAIN JOB %[1]s says why.", job)
	}
	switch {
	case least.State == source.Reading:
		return text + fmt.Sprintf("which is still being read, with %s to go.", diag.Count(least.Backlog, least.Unit))
	case least.Watermark == operator.Start:
		text += "which has given no time yet."
	default:
		text += fmt.Sprintf("whose latest row is at %s; with a lag of %s it takes %s.",
			instant(s, least.Watermark+scan.Watermark.Lag), calendar.Span(scan.Watermark.Lag), row)
	}
	return text + " " + idleAdvice(s, scan, *least, holding > 1 || len(s.Scans) > 1)
}

func idleAdvice(s *exec.Snapshot, scan exec.Scan, split source.SplitReport, holdsOthers bool) string {
	switch {
	case holdsOthers && split.IdleAt != operator.End && s.Plan.Mode != planner.Bounded:
		return fmt.Sprintf("If it stays empty it stops counting in %s; to wait less, lower idle_timeout.", span(max(split.IdleAt-s.Now, 0)))
	case holdsOthers && scan.Watermark.IdleTimeout < 0:
		return "To pass over a split that stays empty, give the stream an idle_timeout."
	case s.Plan.Mode == planner.Early:
		return "For final results sooner, lower the lag."
	}
	return "For results sooner, lower the lag or use EMIT CHANGES."
}

func lagFindings(s *exec.Snapshot) (found []string) {
	for _, o := range s.Operators {
		n, ok := o.Node.(*planner.Aggregate)
		if !ok || o.Phase != planner.Main || n.Window == nil || n.Window.Gap > 0 || n.Window.Of.Lag <= n.Window.Grid.Longest() {
			continue
		}
		of := n.Window.Of
		found = append(found, fmt.Sprintf(
			"The lag of %s, %s, is longer than the window %s, so each window closes that long after its end. Lower the lag, and add ALLOWED LATENESS if stragglers matter.",
			of.Stream, calendar.Span(of.Lag), n.Window.Text))
	}
	return found
}

func latenessFindings(s *exec.Snapshot) (found []string) {
	for _, late := range s.Late {
		found = append(found, sentence(lateRows(s, late)))
	}
	return found
}

func lateness(scan exec.Scan) string {
	h := scan.Lateness
	return fmt.Sprintf("%s: p50 %s, p99 %s, max %s; the lag is %s; %s would keep 99%% and %s would keep 99.9%%",
		scan.Stream, span(h.Quantile(0.5)), span(h.Quantile(0.99)), span(h.Quantile(1)), calendar.Span(scan.Watermark.Lag), lag(h.Quantile(0.99)), lag(h.Quantile(0.999)))
}
