package diagnose

import (
	"fmt"
	"strings"

	"stsql/exec"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/planner"
)

// duplicateWarnings tells of the rows that DEDUP and RESEQUENCE have dropped.
func duplicateWarnings(s *exec.Snapshot) (warnings []string) {
	for _, o := range s.Operators {
		if o.Duplicates == 0 {
			continue
		}
		dropped := "dropped " + diag.Count(o.Duplicates, "duplicate row")
		switch n := o.Node.(type) {
		case *planner.Dedup:
			warnings = append(warnings, fmt.Sprintf("%s in DEDUP by %s", dropped, keysOf(n.Turns)))
		case *planner.Resequence:
			warnings = append(warnings, fmt.Sprintf("%s in RESEQUENCE by %s, whose %s had come before or been passed", dropped, keysOf(n.Turns), n.SeqText))
		}
	}
	return warnings
}

func duplicateFindings(s *exec.Snapshot) (found []string) {
	for _, warning := range duplicateWarnings(s) {
		found = append(found, sentence(warning))
	}
	return found
}

// gapFindings names each RESEQUENCE whose rows may wait for ever.
func gapFindings(s *exec.Snapshot) (found []string) {
	for _, o := range s.Operators {
		n, ok := o.Node.(*planner.Resequence)
		if waiting := o.RowsIn - o.RowsOut - o.Duplicates; ok && n.Patience() == 0 && waiting > 0 {
			found = append(found, fmt.Sprintf(
				"RESEQUENCE by %s holds %s, and any watermark, until a missing %s comes. Check that the numbers start at %d, or give it up with timeout => 1 MINUTE.",
				keysOf(n.Turns), diag.Count(waiting, "row"), n.SeqText, n.First))
		}
	}
	return found
}

func keysOf(t planner.Turns) string { return strings.Join(expr.Strings(t.Keys), ", ") }
