// Package sqltable reads and writes a table of an SQL database. What differs between databases is in a Dialect.
package sqltable

import (
	"context"
	"database/sql"

	"stsql/internal/column"
	"stsql/internal/diag"
)

// Dialect is one kind of database. The table names that it is given are quoted already.
type Dialect interface {
	// Quote makes a name of any text.
	Quote(name string) string
	// Placeholder stands for a statement's nth argument, counted from 1.
	Placeholder(n int) string
	// ColumnsQuery gives the name and the type of each column of a table, in its first two columns.
	ColumnsQuery(table string) (query string, args []any)
	// Read is the expression that gives a column's values as numbers, or as external.Text spells them.
	Read(c Column) string
	// Bind adds to s a value for a column. It is not NULL.
	Bind(s *Statement, c Column, v *column.Vector, row int)
	// Match adds to s the condition that a row's key is among the selected ones, none of which has a NULL.
	Match(s *Statement, key []Column, values []*column.Vector, rows []int32)
	// Upsert returns the clause with which an INSERT replaces the values of the row that has its key.
	// It fails if the table cannot be written that way, in a transaction.
	Upsert(ctx context.Context, db *sql.DB, table string, key, others []Column) (string, error)
	// Refusal explains an error that is not one of the connection, and returns nil for those.
	Refusal(err error) *diag.Error
	// IsMissing reports whether err says that a table does not exist.
	IsMissing(err error) bool
}

// Column is a declared column as the database has it.
type Column struct {
	// Name and Type are the database's, and Quoted is Name for use in SQL.
	Name, Type, Quoted string
	Declared           column.Type
}

// Remedies for Dialect.Refusal.
const (
	CheckTable  = "create the table in the database, or correct the option table, which is 'name' or 'schema.name' in the database's own case"
	CheckRights = "grant the user SELECT on the table and, to write to it, INSERT, UPDATE and DELETE on it and on " + progressName
	CheckKey    = "declare the key that the table has, or give the table a primary key or a unique index of just these columns"
)
