package sqltest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/format"
	"stsql/parser"
	"stsql/parser/ast"
)

// outcome is what a statement gave. It is the statement's engine.Output and its format.Writer.
type outcome struct {
	statement ast.Statement // nil if it did not parse
	err       error
	warnings  []string
	hasResult bool
	ordered   bool
	updating  bool
	lines     []string // the rows, as an expectation spells them
	zone      *time.Location
}

func execute(ctx context.Context, session *engine.Session, text parser.Text) *outcome {
	o := new(outcome)
	if o.statement, o.err = parser.Parse(text); o.err != nil {
		return o
	}
	o.err = session.Execute(ctx, o.statement, o)
	if query, ok := o.statement.(*ast.Query); ok {
		if o.updating {
			o.lines = netChanges(o.lines)
		}
		if o.ordered = isOrdered(query) && !o.updating; !o.ordered {
			// Failures and updated files then read the same on every run.
			slices.Sort(o.lines)
		}
	}
	return o
}

// netChanges drops the rows that were taken back, since which of those are shown depends on timing.
func netChanges(lines []string) []string {
	var added, takenBack []string
	for _, line := range lines {
		if rest, isRetraction := strings.CutPrefix(line, "-"); isRetraction {
			takenBack = append(takenBack, "+"+rest)
		} else {
			added = append(added, line)
		}
	}
	return subtract(added, takenBack)
}

func isOrdered(query *ast.Query) bool {
	inner, parenthesised := query.Body.(*ast.Query)
	return len(query.OrderBy) > 0 || parenthesised && isOrdered(inner)
}

func (o *outcome) Rows(result engine.Result) format.Writer {
	o.hasResult, o.updating, o.zone = true, result.Updating, result.Zone
	return o
}

func (o *outcome) Text(text string) error {
	o.hasResult, o.ordered = true, true
	for line := range strings.Lines(text) {
		o.addLine(strings.TrimRight(line, "\r\n"))
	}
	return nil
}

func (o *outcome) Warn(message string) { o.warnings = append(o.warnings, message) }

func (o *outcome) Write(b *column.Batch) error {
	cells := make([]string, len(b.Columns))
	for row := range b.Rows {
		for i, v := range b.Columns {
			cells[i] = convert.String(v, row, o.zone)
		}
		o.addLine(strings.Join(cells, " | "))
	}
	return nil
}

func (*outcome) Flush() error { return nil }
func (*outcome) Close() error { return nil }

// addLine escapes what a comment could not hold: control characters and, in a row that would be
// read back as an expectation, the first letter.
func (o *outcome) addLine(line string) {
	line = strings.TrimRight(diag.Printable(line), " ")
	if text := strings.TrimSpace(line); meantAsExpectation.MatchString(text) {
		line = strings.Replace(line, text[:1], fmt.Sprintf(`\x%02x`, text[0]), 1)
	}
	o.lines = append(o.lines, line)
}
