package sqltest

import (
	"fmt"
	"strings"

	"stsql/internal/diag"
)

// checkTexts checks all but the rows: the error, or that there is none, the warnings and parts of the result.
func (s *step) checkTexts(got *outcome) (failures []Failure) {
	// A bug must not pass because its message happens to hold the expected word.
	if got.err != nil && (!s.expects(errorForm) || strings.HasPrefix(diag.From(got.err).Message, "internal error")) {
		return []Failure{{s.pos(), "unexpected error: " + diag.From(got.err).Error()}}
	}
	for _, expected := range s.texts {
		var what string
		var found []string
		switch expected.form {
		case errorForm:
			what = "an error"
			if got.err != nil {
				// The quoted SQL is left out: it would match whatever word the statement holds.
				found = []string{diag.From(got.err).Summary()}
			}
		case warningForm:
			what, found = "a warning", got.warnings
		case containsForm:
			what, found = "a row", got.lines
		}
		if strings.Contains(strings.ToLower(strings.Join(found, "\n")), strings.ToLower(expected.part)) {
			continue
		}
		message := fmt.Sprintf("expected %s containing %s, but got", what, quote(expected.part))
		if len(found) == 0 {
			message += " none"
		} else {
			message += listLines("", strings.Split(strings.Join(found, "\n"), "\n"))
		}
		failures = append(failures, Failure{expected.pos, message})
	}
	return failures
}

// checkRows describes what is wrong with the rows, if anything.
func (s *step) checkRows(got *outcome, allowUnchecked bool) string {
	switch {
	case got.err != nil:
		return ""
	case s.rows != nil:
		return diffRows(s.rows.lines, got.lines, got.ordered)
	case got.hasResult && len(s.texts) == 0 && !allowUnchecked:
		return fmt.Sprintf("this query has no expectation; --update writes it in. It gave %s%s",
			diag.Count(len(got.lines), "row"), listLines("", got.lines))
	}
	return ""
}

func diffRows(want, got []string, ordered bool) string {
	missing, extra := subtract(want, got), subtract(got, want)
	if len(missing) > 0 || len(extra) > 0 {
		return fmt.Sprintf("expected %s and got %d; - is missing, + is unexpected%s%s",
			diag.Count(len(want), "row"), len(got), listLines("- ", missing), listLines("+ ", extra))
	}
	for i := range want {
		if ordered && rowKey(want[i]) != rowKey(got[i]) {
			return fmt.Sprintf("the order differs from row %d on; - is expected, + is what came%s%s",
				i+1, listLines("- ", want[i:]), listLines("+ ", got[i:]))
		}
	}
	return ""
}

// subtract returns the rows of a that b does not have, or has fewer times.
func subtract(a, b []string) (rest []string) {
	counts := make(map[string]int)
	for _, line := range b {
		counts[rowKey(line)]++
	}
	for _, line := range a {
		key := rowKey(line)
		if counts[key]--; counts[key] < 0 {
			rest = append(rest, line)
		}
	}
	return rest
}

// rowKey trims each cell. Results are cut at every bar just as expectations are, so a bar within
// a value needs no escape.
func rowKey(line string) string {
	cells := strings.Split(line, "|")
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return diag.Printable(strings.Join(cells, "|"))
}

// listLines shows the first lines of a list, each after a line break.
func listLines(marker string, lines []string) string {
	const limit = 40
	var b strings.Builder
	for _, line := range lines[:min(len(lines), limit)] {
		fmt.Fprintf(&b, "\n%s%s", marker, diag.Printable(line))
	}
	if len(lines) > limit {
		fmt.Fprintf(&b, "\n%s... and %d more", marker, len(lines)-limit)
	}
	return b.String()
}
