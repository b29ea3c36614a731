package postgres

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"stsql/internal/column"
	"stsql/internal/connector/external"
	"stsql/internal/connector/sqltable"
)

// dialect sends and gets all values as text, so any type of the database that has a spelling will do.
type dialect struct{}

func (dialect) Quote(name string) string { return pgx.Identifier{name}.Sanitize() }

func (dialect) Placeholder(n int) string { return "$" + strconv.Itoa(n) }

func (dialect) ColumnsQuery(table string) (string, []any) {
	return `SELECT a.attname, COALESCE(base.typname, t.typname)
		FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid LEFT JOIN pg_type base ON base.oid = t.typbasetype
		WHERE a.attrelid = $1::text::regclass AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum`, []any{table}
}

func (dialect) Read(c sqltable.Column) string {
	if c.Type == "bytea" {
		return c.Quoted
	} else if isArray(c) {
		return "to_json(" + c.Quoted + ")::text"
	}
	return c.Quoted + "::text"
}

func (dialect) Bind(s *sqltable.Statement, c sqltable.Column, v *column.Vector, row int) {
	s.Bind(spell(c, v, row))
}

func spell(c sqltable.Column, v *column.Vector, row int) string {
	text := external.Text(v, row)
	if c.Type == "bytea" {
		return `\x` + hex.EncodeToString([]byte(text))
	} else if isArray(c) {
		return arrayLiteral(json.RawMessage(text), c.Declared)
	}
	return text
}

// Match passes an array for each column, which the database joins with its index however many keys there are.
func (dialect) Match(s *sqltable.Statement, key []sqltable.Column, values []*column.Vector, rows []int32) {
	arrays := make([][]string, len(key))
	texts := make([]string, len(key))
	for _, row := range rows {
		for i, c := range key {
			texts[i] = spell(c, values[i], int(row))
		}
		if slices.ContainsFunc(texts, isNoText) {
			continue
		}
		for i, text := range texts {
			arrays[i] = append(arrays[i], text)
		}
	}
	var stored, sought, names []string
	for i, c := range key {
		name := "k" + strconv.Itoa(i)
		left, right := comparison(c, name)
		stored, sought, names = append(stored, left), append(sought, right), append(names, name)
	}
	s.Write("(", strings.Join(stored, ", "), ") IN (SELECT ", strings.Join(sought, ", "), " FROM unnest(")
	for i, array := range arrays {
		if i > 0 {
			s.Write(", ")
		}
		s.Bind(array).Write("::text[]")
	}
	s.Write(") AS sought (", strings.Join(names, ", "), "))")
}

// isNoText reports whether the database would refuse a text, which is therefore no row's key.
func isNoText(text string) bool {
	return strings.Contains(text, "\x00") || strings.ToValidUTF8(text, "") != text
}

// casts has the database's type for each of ours that is not a text.
var casts = map[column.Kind]string{
	column.KindBoolean: "boolean", column.KindInt: "bigint", column.KindBigInt: "bigint", column.KindDecimal: "numeric",
	column.KindDouble: "float8", column.KindDate: "date", column.KindTimestamp: "timestamptz",
}

// comparison returns the two sides of a comparison of a column with a text. A key that the column
// could not hold must find nothing rather than fail, so the text is not simply cast to the column's type.
func comparison(c sqltable.Column, text string) (stored, sought string) {
	cast, isCast := casts[c.Declared.Kind]
	switch {
	case c.Type == "bytea" || c.Type == "bpchar":
		return c.Quoted, text + "::" + c.Type
	case c.Type == "jsonb" && c.Declared.IsNested():
		return c.Quoted, text + "::jsonb"
	case isArray(c):
		cast = "::" + cmp.Or(casts[c.Declared.Element().Kind], "text") + "[]"
		return c.Quoted + cast, text + cast
	case c.Type == "uuid":
		return c.Quoted, "CASE WHEN " + text + " ~* '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$' THEN " + text + "::uuid END"
	case c.Type == "float4" && c.Declared.IsNumber():
		return c.Quoted + "::text::float8", text + "::float8"
	case isCast && c.Type != "text" && c.Type != "varchar":
		return c.Quoted, text + "::" + cast
	}
	return c.Quoted + "::text", text
}

func (dialect) Upsert(ctx context.Context, db *sql.DB, table string, key, others []sqltable.Column) (string, error) {
	clause := " ON CONFLICT (" + sqltable.Names(key) + ") DO NOTHING"
	if len(others) > 0 {
		clause = strings.TrimSuffix(clause, "NOTHING") + "UPDATE SET " +
			sqltable.List(others, ", ", func(c sqltable.Column) string { return c.Quoted + " = EXCLUDED." + c.Quoted })
	}
	// Planning checks the key and the rights, before any row is stored that could not be published.
	nulls := sqltable.List(key, ", ", func(sqltable.Column) string { return "NULL" })
	_, err := db.ExecContext(ctx, "EXPLAIN INSERT INTO "+table+" ("+sqltable.Names(key)+") VALUES ("+nulls+")"+clause)
	return clause, err
}
