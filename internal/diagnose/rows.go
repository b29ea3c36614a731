package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"stsql/exec"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/internal/source"
	"stsql/planner"
)

// columnFindings names the columns whose values cannot be what was meant.
func columnFindings(s *exec.Snapshot) (found []string) {
	for _, scan := range s.Scans {
		for _, c := range scan.Report.Columns {
			isStored := slices.ContainsFunc(scan.Fields, func(f *expr.Column) bool { return f.Name == c.Name }) && !strings.HasPrefix(c.Name, "_")
			if isStored && !c.HasValue && len(scan.FieldNames) > 0 && !slices.ContainsFunc(scan.FieldNames, func(name string) bool { return strings.EqualFold(name, c.Name) }) {
				remedy := "Name it after one of them: " + diag.List(scan.FieldNames) + "."
				if nearest := diag.Nearest(c.Name, scan.FieldNames); nearest != "" {
					remedy = fmt.Sprintf("Did you mean %s? Rename the column in CREATE STREAM.", nearest)
				}
				found = append(found, fmt.Sprintf("Column %s of %s is always NULL, because its name matches no field of the records. %s", c.Name, scan.Stream, remedy))
			}
			if c.In1970.Rows > 0 {
				found = append(found, fmt.Sprintf(
					"%s of %s had a time in 1970, such as %s. That is usually a 0 for a missing time, or an epoch read in too small a unit: set timestamp_unit, or leave such rows out with WHERE.",
					diag.Count(c.In1970.Rows, "row"), streamName(scan.Scan), c.In1970.Example.Message()))
			}
		}
		if scan.Future.Rows > 0 {
			found = append(found, sentence(futureRows(scan)))
		}
	}
	return found
}

func badRowFindings(s *exec.Snapshot) []string {
	if s.Bad.Rows == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Skipped %s, such as %s. REJECTED(…) lists a stream's bad rows, and sys.rejected those of jobs.",
		diag.Count(s.Bad.Rows, "bad row"), s.Bad.Example.Message())}
}

// emptyFindings names the places that no row has come from, or got past.
func emptyFindings(s *exec.Snapshot) (found []string) {
	for _, scan := range s.Scans {
		switch {
		case scan.Rows == 0 && len(scan.Splits) == 0:
			found = append(found, fmt.Sprintf("Nothing matches the path of %s yet. Check the %s.", scan.Stream, scan.Source.Describe()))
		case scan.Rows == 0 && !slices.ContainsFunc(scan.Splits, func(split source.SplitReport) bool { return split.State == source.Reading }):
			found = append(found, fmt.Sprintf("No row has come from %s (%s). Check that something writes to it.", scan.Stream, scan.Source.Describe()))
		case scan.Passed == 0 && len(scan.Filter) > 0 && scan.Rows > s.Bad.Rows:
			found = append(found, nonePass(scan.Rows, planner.Step{Node: &planner.Filter{Conditions: scan.Filter}}))
		}
	}
	for _, o := range s.Operators {
		if _, isFilter := o.Node.(*planner.Filter); isFilter && o.RowsIn > 0 && o.RowsOut == 0 {
			found = append(found, nonePass(o.RowsIn, o.Step))
		}
	}
	return found
}

func nonePass(rows int64, filter planner.Step) string {
	return fmt.Sprintf("Of %s, none meets the condition %s. Run the query without it to see their values.",
		diag.Count(rows, "row"), strings.TrimPrefix(filter.Detail(), "Filter "))
}
