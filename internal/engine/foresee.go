package engine

import (
	"context"
	"strings"

	"stsql/internal/column"
	"stsql/internal/format"
	"stsql/parser/ast"
	"stsql/planner"
)

// TextFields are those of a text, for a client that takes only rows.
var TextFields = texts("text")

// TextRows makes a row of each line of a text.
func TextRows(text string) *column.Batch {
	var rows [][]any
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		rows = append(rows, []any{line})
	}
	return newRows(TextFields, rows)
}

// Foresee returns the fields of the result that a statement would give, or nil, and changes nothing.
// It settles the types of the statement's parameters.
func (s *Session) Foresee(ctx context.Context, statement ast.Statement) ([]column.Field, error) {
	var seen heading
	// Its warnings are left for the statement that runs.
	other := s.Attach(Client{})
	err := other.statement(ctx, &seen, func() error { return other.foresee(ctx, statement, &seen) })
	return seen.fields, err
}

func (s *Session) foresee(ctx context.Context, statement ast.Statement, seen *heading) error {
	switch statement := statement.(type) {
	case *ast.Query:
		plan, err := planner.Query(s.environment(ctx), statement)
		if err == nil {
			seen.fields = s.resultOf(plan).Fields
		}
		return err
	case *ast.Explain:
		seen.fields = TextFields
		return s.foresee(ctx, statement.Query, new(heading))
	case *ast.Copy:
		return s.foresee(ctx, statement.Query, new(heading))
	case *ast.Insert:
		t, err := s.target(statement.Target, statement.Columns)
		if err == nil {
			_, err = planner.Insert(s.environment(ctx), statement.Query, t.Target)
		}
		return err
	case *ast.Delete:
		t, err := s.target(statement.Target, nil)
		if err != nil {
			return err
		}
		return s.foresee(ctx, t.rowsToDelete(statement), new(heading))
	case *ast.JobCommand:
		if statement.Verb == "EXPLAIN" {
			seen.fields = TextFields
		}
	case *ast.Show, *ast.ShowTopics, *ast.ShowCreate, *ast.Describe, *ast.Help:
		return s.execute(ctx, statement, seen)
	}
	return nil
}

// heading is an Output that keeps only the fields of a result.
type heading struct{ fields []column.Field }

func (h *heading) Rows(result Result) format.Writer {
	h.fields = result.Fields
	return writerOf{}
}

func (h *heading) Text(string) error {
	h.fields = TextFields
	return nil
}

func (*heading) Warn(string) {}
