package sqltable

import (
	"context"
	"database/sql"
	"iter"
	"strings"

	"stsql/internal/column"
)

// Statement is SQL with its arguments. No value is ever a part of the text.
type Statement struct {
	dialect Dialect
	text    strings.Builder
	args    []any
}

// Write adds text.
func (s *Statement) Write(texts ...string) *Statement {
	for _, text := range texts {
		s.text.WriteString(text)
	}
	return s
}

// Bind adds an argument and its placeholder.
func (s *Statement) Bind(value any) *Statement {
	s.args = append(s.args, value)
	return s.Write(s.dialect.Placeholder(len(s.args)))
}

// Tuples adds the selected rows of values, which are for the given columns: (?,?),(?,?).
func (s *Statement) Tuples(columns []Column, values []*column.Vector, rows []int32) {
	opening := "("
	for _, row := range rows {
		for i, v := range values {
			if s.Write(opening); v.IsNull(int(row)) {
				s.Write("NULL")
			} else {
				s.dialect.Bind(s, columns[i], v, int(row))
			}
			opening = ","
		}
		s.Write(")")
		opening = ",("
	}
}

// executor is a pool or a transaction.
type executor interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
}

// run returns how many rows the statement has found.
func (s *Statement) run(ctx context.Context, on executor) (rows int64, err error) {
	result, err := on.ExecContext(ctx, s.text.String(), s.args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// Names lists columns for use in SQL.
func Names(columns []Column) string {
	return List(columns, ", ", func(c Column) string { return c.Quoted })
}

// List joins a piece of SQL for each column.
func List(columns []Column, separator string, piece func(Column) string) string {
	pieces := make([]string, len(columns))
	for i, c := range columns {
		pieces[i] = piece(c)
	}
	return strings.Join(pieces, separator)
}

// The protocols count arguments in 16 bits, and MySQL limits the size of a message.
const (
	maxArguments = 16_384
	maxTextBytes = 1 << 20
)

// portions cuts a selection of rows into those of one statement each.
func portions(values []*column.Vector, rows []int32) iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		start, size := 0, 0
		for i, row := range rows {
			for _, v := range values {
				if v.Type.Layout() == column.Texts {
					size += len(v.Text(int(row)))
				}
			}
			if i == len(rows)-1 || size >= maxTextBytes || (i+2-start)*len(values) > maxArguments {
				if !yield(rows[start : i+1]) {
					return
				}
				start, size = i+1, 0
			}
		}
	}
}
