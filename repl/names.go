package repl

import (
	"context"
	"os"
	"slices"
	"time"

	"stsql/internal/column"
	"stsql/internal/engine"
	"stsql/internal/format/output"
	"stsql/parser"
)

// names tells completion what a shell knows. It is asked only while the shell waits for input.
type names struct{ *shell }

func (n names) Objects() []engine.Object { return n.session.Objects() }

func (n names) Settings() []string { return n.firstColumn("SHOW SETTINGS") }

func (n names) FileColumns(path string) []string {
	// Sampling a pipe would wait for it, and take its rows.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	if seen := n.quickLook("SELECT * FROM " + parser.QuoteString(path) + " LIMIT 0"); seen != nil {
		return column.Names(seen.Fields)
	}
	return nil
}

func (n names) Commands() (all []string) {
	for _, c := range commands() {
		all = append(all, c.name)
	}
	return all
}

func (n names) Choices(command string) []string {
	switch {
	case command == `\format`:
		return output.Names()
	case command == `\timing`:
		return []string{"on", "off"}
	case command == `\chart` && n.last != nil:
		return slices.Concat([]string{"bar", "line"}, column.Names(n.last.Fields))
	}
	return nil
}

func (n names) firstColumn(sql string) (texts []string) {
	if seen := n.quickLook(sql); seen != nil {
		for row := range seen.Rows.Rows {
			texts = append(texts, string(seen.Rows.Columns[0].Text(row)))
		}
	}
	return texts
}

// quickLook returns the result of a statement, or nil if it fails or is slow.
func (n names) quickLook(sql string) *kept {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if seen, err := n.look(ctx, statement(sql)); err == nil {
		return seen.rows
	}
	return nil
}
