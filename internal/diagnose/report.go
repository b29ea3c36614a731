package diagnose

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"stsql/exec"
	"stsql/internal/diag"
)

// maxListedSplits keeps a report on thousands of files short.
const maxListedSplits = 20

// Report describes a query in full, for EXPLAIN ANALYZE and EXPLAIN JOB. First are findings of the caller's own.
func Report(s *exec.Snapshot, first ...string) string {
	totals := s.Totals()
	lines := []string{fmt.Sprintf("%s in, %d out, %d late, %d bad", diag.Count(totals.RowsIn, "row"), s.RowsOut, totals.Late, s.Bad.Rows)}
	section := func(title string, body []string) {
		if len(body) > 0 {
			lines = append(lines, "", title)
		}
		for _, line := range body {
			lines = append(lines, "  "+diag.Printable(line))
		}
	}
	section("Operators", operatorLines(s))
	section("Splits", splitLines(s))
	var late []string
	for _, scan := range s.Scans {
		if scan.Watermark != nil && scan.Lateness.Count() > 0 {
			late = append(late, lateness(scan))
		}
	}
	section("Lateness", late)
	findings := append(first, Findings(s)...)
	for i := range findings {
		findings[i] = "- " + findings[i]
	}
	section("Findings", findings)
	return strings.Join(lines, "\n")
}

func operatorLines(s *exec.Snapshot) []string {
	rows := [][]any{{"stage", "operator", "rows in", "rows out", "time", "state"}}
	for _, o := range s.Operators {
		state := ""
		if o.Bound() != "" {
			state = diag.Count(o.State.Rows, "row")
		}
		rows = append(rows, []any{o.Stage, OperatorName(o), o.RowsIn, o.RowsOut, span(max(o.Time.Microseconds(), 0)), state})
	}
	table := align(rows)
	lines := table[:1:1]
	for i, o := range s.Operators {
		lines = append(lines, table[i+1])
		note := func(text string) { lines = append(lines, "         "+text) }
		if o.Bound() != "" {
			note(o.Bound() + "; at most " + size(o.Peak) + " so far")
		}
		if o.Peak.Spilled > 0 {
			note("on disk: " + amount(o.State.Spilled) + " now, at most " + amount(o.Peak.Spilled))
		}
		if isFirst := i > 0 && s.Operators[i-1].Stage != o.Stage; isFirst && len(o.Partitions) > 1 {
			note("rows for each partition: " + PartitionRows(o))
		}
		if len(o.HotKeys) > 0 {
			note("hot keys: " + HotKeys(o))
		}
		if o.Matches != nil {
			note(matchRates(s, o))
		}
		if o.Fetches != nil {
			note(fetchRates(*o.Fetches))
		}
	}
	return lines
}

func splitLines(s *exec.Snapshot) []string {
	rows := [][]any{{"stream", "split", "state", "position", "backlog", "watermark"}}
	var notes []string
	for _, scan := range s.Scans {
		for _, split := range scan.Splits[:min(len(scan.Splits), maxListedSplits)] {
			rows = append(rows, []any{
				streamName(scan.Scan), split.Name, split.State, diag.Count(split.Position, split.Unit), diag.Count(split.Backlog, split.Unit), instant(s, split.Watermark),
			})
		}
		if more := len(scan.Splits) - maxListedSplits; more > 0 {
			notes = append(notes, fmt.Sprintf("and %d more of %s", more, scan.Stream))
		}
	}
	return append(align(rows), notes...)
}

// align lays cells out in columns.
func align(rows [][]any) []string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(w, diag.Printable(fmt.Sprint(cell)), "\t")
		}
		fmt.Fprintln(w)
	}
	_ = w.Flush() // a strings.Builder takes everything
	var lines []string
	for line := range strings.Lines(text.String()) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	return lines
}
