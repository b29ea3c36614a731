package sqltable

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"slices"
	"strings"

	"stsql/internal/column"
	"stsql/internal/connector/external"
	"stsql/internal/diag"
)

const maxConnections = 8

// Remote is a table in a database, and the way to it.
type Remote struct {
	server    external.Server
	dialect   Dialect
	connector driver.Connector
	// schema is empty or ends with a dot, and name starts with it. Both are quoted.
	schema, name string
}

// NewRemote returns the table that is a server's Place.
func NewRemote(server external.Server, dialect Dialect, connector driver.Connector) (*Remote, error) {
	r := &Remote{server: server, dialect: dialect, connector: connector}
	parts := strings.SplitN(server.Place, ".", 2)
	if slices.Contains(parts, "") || strings.Contains(server.Place, "\x00") {
		return nil, diag.Errorf("%s is not the name of a table", diag.Quote(server.Place)).Hintf("write table = 'name' or table = 'schema.name'")
	}
	if len(parts) == 2 {
		r.schema = dialect.Quote(parts[0]) + "."
	}
	r.name = r.schema + dialect.Quote(parts[len(parts)-1])
	return r, nil
}

// pool makes no connection yet.
func (r *Remote) pool() *sql.DB {
	db := sql.OpenDB(r.connector)
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)
	db.SetConnMaxIdleTime(external.Patience)
	return db
}

func (r *Remote) statement(texts ...string) *Statement {
	return (&Statement{dialect: r.dialect}).Write(texts...)
}

func (r *Remote) explain(ctx context.Context, err error) error {
	return r.server.Explain(ctx, err, r.dialect.Refusal)
}

// columns finds each field in a table: by its exact name or else, as in SQL, whatever the case.
func (r *Remote) columns(ctx context.Context, db *sql.DB, table string, fields []column.Field) ([]Column, error) {
	query, args := r.dialect.ColumnsQuery(table)
	rows, err := Texts(ctx, db, query, args...)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, row := range rows {
		names = append(names, row[0])
	}
	columns := make([]Column, len(fields))
	for i, field := range fields {
		at := slices.Index(names, field.Name)
		if at < 0 {
			at = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, field.Name) })
		}
		if at < 0 {
			for j := range names {
				names[j] = diag.Printable(names[j])
			}
			return nil, diag.Errorf("%s has no column %s", r.server.Describe(), field.Name).
				Hintf("its columns are %s", diag.List(names)).Suggest(field.Name, names)
		}
		columns[i] = Column{Name: names[at], Type: rows[at][1], Quoted: r.dialect.Quote(names[at]), Declared: field.Type}
	}
	return columns, nil
}

// Texts returns the small result of a query about the database itself. A NULL is an empty text.
func Texts(ctx context.Context, db *sql.DB, query string, args ...any) (all [][]string, err error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	cells := make([]any, len(names))
	for i := range cells {
		cells[i] = new(sql.NullString)
	}
	for rows.Next() {
		if err := rows.Scan(cells...); err != nil {
			return nil, err
		}
		row := make([]string, len(cells))
		for i, cell := range cells {
			row[i] = cell.(*sql.NullString).String
		}
		all = append(all, row)
	}
	return all, rows.Err()
}
