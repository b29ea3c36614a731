package mysql

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"stsql/internal/column"
	"stsql/internal/connector/external"
	"stsql/internal/connector/sqltable"
)

type dialect struct{}

func (dialect) Quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func (dialect) Placeholder(int) string { return "?" }

func (dialect) ColumnsQuery(table string) (string, []any) { return "SHOW COLUMNS FROM " + table, nil }

func (dialect) Read(c sqltable.Column) string {
	if strings.HasPrefix(c.Type, "bit") && c.Declared != column.Bytes {
		return c.Quoted + " + 0"
	}
	return c.Quoted
}

// Bind gives a value the kind of type that its column has, since the server would compare a text
// and a number as two DOUBLEs, and find rows of other keys.
func (dialect) Bind(s *sqltable.Statement, c sqltable.Column, v *column.Vector, row int) {
	isText := slices.ContainsFunc([]string{"char", "text", "enum", "binary", "blob"}, func(word string) bool { return strings.Contains(c.Type, word) })
	switch t := v.Type; {
	case isText:
		s.Bind(external.Text(v, row))
	case t == column.Boolean || t.IsInteger():
		s.Bind(v.Ints[row])
	case t.Kind == column.KindDecimal:
		s.Write("CAST(").Bind(external.Text(v, row)).Write(fmt.Sprintf(" AS DECIMAL(%d,%d))", t.Precision, t.Scale))
	default:
		s.Bind(external.Text(v, row))
	}
}

func (dialect) Match(s *sqltable.Statement, key []sqltable.Column, values []*column.Vector, rows []int32) {
	s.Write("(", sqltable.Names(key), ") IN (").Tuples(key, values, rows)
	s.Write(")")
	if slices.ContainsFunc(key, isCollated) {
		// The first condition uses the index, and this one tells 'a' from 'A'.
		s.Write(" AND (", sqltable.List(key, ", ", func(c sqltable.Column) string { return exact(c, c.Quoted) }), ") IN (").Tuples(key, values, rows)
		s.Write(")")
	}
}

// isCollated reports whether the server may take different texts in a column for equal.
func isCollated(c sqltable.Column) bool {
	return strings.HasPrefix(strings.TrimPrefix(c.Type, "var"), "char") || strings.HasSuffix(c.Type, "text")
}

// exact makes a value of a column compare by its bytes.
func exact(c sqltable.Column, value string) string {
	if !isCollated(c) {
		return value
	}
	return "CAST(CONVERT(" + value + " USING utf8mb4) AS BINARY)"
}

func (dialect) Upsert(ctx context.Context, db *sql.DB, table string, key, others []sqltable.Column) (string, error) {
	hasOtherKeys, err := checkTable(ctx, db, table, key)
	if err != nil {
		return "", err
	}
	first := key[0].Quoted
	assignments := []string{first + " = " + first}
	if hasOtherKeys || slices.ContainsFunc(key, isCollated) {
		// The clause fires for any unique index, and for texts that only the collation makes equal, and
		// would overwrite a row of another key. A subquery of two rows is the one way to fail instead.
		same := sqltable.List(key, " AND ", func(c sqltable.Column) string { return exact(c, c.Quoted) + " = " + exact(c, "VALUES("+c.Quoted+")") })
		assignments[0] = first + " = IF(" + same + ", " + first + ", (SELECT NULL UNION ALL SELECT NULL))"
	}
	for _, c := range others {
		assignments = append(assignments, c.Quoted+" = VALUES("+c.Quoted+")")
	}
	return " ON DUPLICATE KEY UPDATE " + strings.Join(assignments, ", "), nil
}
