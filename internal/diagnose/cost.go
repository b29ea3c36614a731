package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"stsql/exec"
	"stsql/internal/diag"
	"stsql/planner"
)

func skewFindings(s *exec.Snapshot) (found []string) {
	const fewestRows, hotShare = 10, 0.2
	for _, o := range s.Operators {
		keys := o.HotKeys
		if o.RowsIn < fewestRows || len(keys) == 0 || keys[0].Share < hotShare || len(keys) > 1 && keys[0].Share < 2*keys[1].Share {
			continue
		}
		remedy := "Each worker combines its rows first, so this costs little and needs no change."
		if _, isKeyed := o.Node.(planner.Keyed); isKeyed {
			remedy = "One partition takes all its rows in turn: add a further column to the key, or filter the key out in a subquery if it is a placeholder."
		} else if o.Phase != planner.Combine {
			remedy = "One partition does all its work: join on a further column, or leave the key out with WHERE if it is a placeholder."
		}
		found = append(found, fmt.Sprintf("The hot key %s has %s of the rows of the %s. %s", diag.Quote(keys[0].Key), percent(keys[0].Share), place(o), remedy))
	}
	return found
}

func stateFindings(s *exec.Snapshot) (found []string) {
	for _, warning := range s.Plan.Warnings {
		found = append(found, sentence(warning))
	}
	largest := slices.MaxFunc(s.Operators, func(a, b exec.Operator) int { return cmp.Compare(a.Peak.Bytes, b.Peak.Bytes) })
	if largest.Peak.Rows == 0 || largest.Bound() == "" {
		return found
	}
	return append(found, fmt.Sprintf("The %s has the largest state, at most %s. It %s. %s", place(largest), size(largest.Peak), largest.Bound(), stateRemedy(s, largest)))
}

func stateRemedy(s *exec.Snapshot, o exec.Operator) string {
	const addWatermark = "A watermark would let it free state as it goes."
	switch n := o.Node.(type) {
	case *planner.Aggregate:
		switch {
		case n.Window != nil && !n.Window.Of.Watermarked:
			return addWatermark
		case n.Window != nil:
			return "Fewer keys or a shorter lag would make it smaller."
		case s.Plan.Mode == planner.Bounded:
			return "Fewer keys, or a window with a watermark, would make it smaller."
		}
		return "Fewer keys, a window or a shorter state_ttl would make it smaller."
	case *planner.CountWindows:
		return "Fewer keys or rows, a short timeout or a short state_ttl would make it smaller."
	case *planner.Dedup:
		return "Fewer keys or a short within would make it smaller."
	case *planner.Resequence:
		return "Fewer columns, a short timeout or a short state_ttl would make it smaller."
	case *planner.Join:
		if n.Left.Time != nil && (!n.Left.Watermarked || !n.Right.Watermarked) {
			return addWatermark
		}
		if n.Lookup {
			return "Fewer columns or a WHERE on the table would make it smaller."
		}
		if n.IsAsOf() {
			return "Fewer columns or shorter lags would make it smaller."
		}
		return "Fewer columns or a narrow WITHIN would make it smaller."
	case *planner.Fetch:
		return "Fewer columns or a lower cache_rows would make it smaller."
	}
	return "Fewer columns or rows would make it smaller."
}

func timeFindings(s *exec.Snapshot) []string {
	var total time.Duration
	for _, o := range s.Operators {
		total += o.Time
	}
	if total <= 0 || s.Totals().RowsIn == 0 {
		return nil
	}
	slowest := slices.MaxFunc(s.Operators, func(a, b exec.Operator) int { return cmp.Compare(a.Time, b.Time) })
	remedy := "filter rows out before it"
	switch slowest.Node.(type) {
	case *planner.Scan:
		remedy = "name fewer columns, since only those are decoded"
	case *planner.Filter, *planner.Project:
		remedy = "simplify its expressions, above all regular ones"
	case *planner.Fetch:
		remedy = "raise the table's cache_rows and cache_ttl, or preload it"
	}
	return []string{fmt.Sprintf("The slowest operator is the %s, with %s of the time (%s). To speed it up, %s.",
		place(slowest), percent(float64(slowest.Time)/float64(total)), span(slowest.Time.Microseconds()), remedy)}
}
