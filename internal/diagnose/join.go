package diagnose

import (
	"fmt"

	"stsql/exec"
	"stsql/internal/calendar"
	"stsql/internal/diag"
	"stsql/join"
	"stsql/planner"
)

func matchRate(side string, f join.Fates) string {
	text := fmt.Sprintf("%d of %s matched", f.Matched, diag.Count(f.Known, side+" row"))
	if f.Known > 0 {
		text += " (" + percent(float64(f.Matched)/float64(f.Known)) + ")"
	}
	if f.Waiting > 0 {
		text += fmt.Sprintf(", %d waiting", f.Waiting)
	}
	return text
}

func countsRight(o exec.Operator) bool {
	n := o.Node.(*planner.Join)
	return !n.Lookup && n.Last == nil
}

// matchRates describes both sides of a join, or only the left if the right's rows are not followed one by one.
func matchRates(s *exec.Snapshot, o exec.Operator) string {
	report := o.Matches.Report()
	text := "match rate: " + matchRate("left", report.Left)
	if countsRight(o) && s.Plan.Stages[o.Stage-1].Inputs[1].Grouping != planner.Broadcast {
		text += "; " + matchRate("right", report.Right)
	}
	return text
}

// joinFindings is about the joins that match nothing at all, or else about the others.
func joinFindings(s *exec.Snapshot, barren bool) (found []string) {
	for _, o := range s.Operators {
		if o.Matches == nil {
			continue
		}
		report := o.Matches.Report()
		left, right := report.Left, report.Right
		hasBoth := left.Known+left.Waiting > 0 && (right.Known+right.Waiting > 0 || !countsRight(o))
		if !hasBoth || barren != (left.Matched == 0) {
			continue
		}
		wider, helps := widerBound(report)
		switch {
		case helps:
			found = append(found, fmt.Sprintf("In the %s, %s. A wider bound, WITHIN (%s, %s), would match about %d more.",
				place(o), matchRate("left", left), calendar.Span(wider.Before), calendar.Span(wider.After), wider.More))
		case barren:
			found = append(found, fmt.Sprintf("In the %s, no row has found a partner. Look at some rows of each side beside its condition: %s.", place(o), o.Detail()))
		}
		if nulls := left.NullKeys + right.NullKeys; nulls > 0 {
			found = append(found, fmt.Sprintf("In the %s, %s had a NULL key, which matches nothing. Check the key's name and type on both sides.", place(o), diag.Count(nulls, "row")))
		}
	}
	return found
}

// widerBound returns the narrowest bound that gains nearly as much as any.
func widerBound(report join.Report) (join.Widening, bool) {
	var most int64
	for _, w := range report.Wider {
		most = max(most, w.More)
	}
	for _, w := range report.Wider {
		if most > 0 && 10*w.More >= 9*most {
			return w, true
		}
	}
	return join.Widening{}, false
}
