// Package diagnose puts the figures of a running or finished query into words: what it has done,
// what it is waiting for, and what to change.
package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"stsql/exec"
	"stsql/internal/calendar"
	"stsql/internal/diag"
	"stsql/internal/source"
	"stsql/planner"
)

// Findings returns what is worth knowing about a query, each with its cause and its remedy.
// Those that may explain an empty result come first.
func Findings(s *exec.Snapshot) []string {
	return merged(blockers(s), lagFindings(s), latenessFindings(s), duplicateFindings(s), joinFindings(s, false), skewFindings(s), stateFindings(s), spillFindings(s), timeFindings(s))
}

func blockers(s *exec.Snapshot) []string {
	return merged(faultFindings(s), columnFindings(s), badRowFindings(s), emptyFindings(s), joinFindings(s, true), fetchFindings(s), gapFindings(s), watermarkFindings(s))
}

// merged joins lists of findings, and leaves out repeats, which a stream gives that a query reads twice.
func merged(lists ...[]string) (findings []string) {
	for _, finding := range slices.Concat(lists...) {
		if !slices.Contains(findings, finding) {
			findings = append(findings, finding)
		}
	}
	return findings
}

func faultFindings(s *exec.Snapshot) (findings []string) {
	for _, scan := range s.Scans {
		if scan.Fault != nil {
			findings = append(findings, fmt.Sprintf("%s cannot be read for now, and is being tried again: %s.", scan.Stream, diag.From(scan.Fault).Message))
		}
	}
	return findings
}

// Waiting says why a query may be giving no rows. It is empty if there is no reason to give.
func Waiting(s *exec.Snapshot) string {
	const most = 2
	found := blockers(s)
	if len(found) > 0 {
		found = append(found, lagFindings(s)...)
	} else {
		found = pipeFindings(s)
	}
	return diag.Printable(strings.Join(found[:min(len(found), most)], " "))
}

// pipeFindings is for a plain query that has taken rows from a pipe and given none.
func pipeFindings(s *exec.Snapshot) []string {
	if s.Plan.Mode != planner.Bounded || !slices.ContainsFunc(s.Operators, func(o exec.Operator) bool { return o.State.Rows > 0 && o.RowsOut == 0 }) {
		return nil
	}
	for _, scan := range s.Scans {
		if slices.ContainsFunc(scan.Splits, func(split source.SplitReport) bool { return split.Live }) {
			return []string{fmt.Sprintf("The result comes when %s ends. To see it as it changes, add EMIT CHANGES.", scan.Stream)}
		}
	}
	return nil
}

// Warnings tells of the rows that were left out, of those whose time is suspect, and of state beyond the memory limit.
func Warnings(s *exec.Snapshot) (warnings []string) {
	if s.Bad.Rows > 0 {
		warnings = append(warnings, fmt.Sprintf("skipped %s, such as %s", diag.Count(s.Bad.Rows, "bad row"), s.Bad.Example.Message()))
	}
	for _, scan := range s.Scans {
		if warnings = append(warnings, scan.Notices...); scan.Future.Rows > 0 {
			warnings = append(warnings, futureRows(scan))
		}
	}
	for _, late := range s.Late {
		warnings = append(warnings, lateRows(s, late))
	}
	warnings = slices.Concat(warnings, duplicateWarnings(s), memoryWarnings(s))
	for i, warning := range warnings {
		warnings[i] = diag.Printable(warning)
	}
	return warnings
}

func futureRows(scan exec.Scan) string {
	return fmt.Sprintf(
		"kept %s of %s more than %s in the future without moving the watermark, such as %s; check the time zone and the unit, or raise max_future",
		diag.Count(scan.Future.Rows, "row"), scan.Stream, calendar.Span(scan.Watermark.MaxFuture), scan.Future.Example.Message())
}

func lateRows(s *exec.Snapshot, l exec.Lateness) string {
	const longestSensibleLag = 90 * calendar.Day
	remedy := fmt.Sprintf("a lag of %s in place of %s would have kept all", lag(l.Of.Lag+l.Behind), calendar.Span(l.Of.Lag))
	if l.Behind > longestSensibleLag {
		remedy = fmt.Sprintf("one was %s behind the watermark, so its time or the watermark is probably wrong", span(l.Behind))
	}
	listed := "BEHIND(…) lists the rows that came after their watermark"
	if l.Of.Record != nil {
		listed = "sys.rejected has them"
	}
	text := fmt.Sprintf("%s of %s left out of %s; %s, and %s", diag.Count(l.Rows, "late row"), l.Of.Stream, l.Operator, remedy, listed)
	for _, scan := range s.Scans {
		if scan.Stream == l.Of.Stream && scan.Overtaken > 0 {
			return text + fmt.Sprintf("; %d came from a split that had been idle or was new, after the stream's watermark had moved on (see idle_timeout)", scan.Overtaken)
		}
	}
	return text
}
