package catalog

import (
	"slices"
	"strings"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/parser"
	"stsql/parser/ast"
)

// View is a named query.
type View struct {
	Name string
	// Columns and Query are what ColumnNames and QueryText say, with their places in the statement.
	Columns     []ast.Name `json:"-"`
	Query       *ast.Query `json:"-"`
	ColumnNames []string
	QueryText   string
	Origin
	// Fields are the columns as they were when the view was last checked.
	Fields []column.Field
	// Uses has the names, in lower case, of the objects that the query reads.
	Uses []string
}

// ObjectName returns the view's name.
func (v *View) ObjectName() string { return v.Name }

// Kind returns "view".
func (v *View) Kind() string { return "view" }

// Needs returns what the view reads.
func (v *View) Needs() []string { return v.Uses }

// SQL returns a CREATE VIEW statement.
func (v *View) SQL() string { return v.create("VIEW", nil) }

func (v *View) create(kind string, options map[string]string) string {
	head := parser.QuoteName(v.Name)
	if len(v.ColumnNames) > 0 {
		head += " " + nameList(v.ColumnNames)
	}
	return "CREATE " + kind + " " + head + withClause(options) + " AS\n" + v.QueryText + ";"
}

// MaterializedView is a job with a result of its own.
type MaterializedView struct {
	View
	Options map[string]string
	// Result has the columns, and the event time that the job's watermark speaks of, if any.
	Result *Stream
	// Updates says that rows of the result may be taken back.
	Updates bool
	// Key has, for each part of the result's key, the columns that each tell it. It is nil if there is no key.
	Key [][]string
	// Times has the event times of the result. IsPunctual says that they are bounds of windows,
	// so that no row is ever behind.
	Times      []Time
	IsPunctual bool
	// IsScattered says that the rows are stored in an order that depends on the parallelism.
	IsScattered bool `json:",omitempty"`
	// IsResequenced says that the rows go in the order of a RESEQUENCE, and not by event time. Patience is then the
	// longest that one has waited there, or 0 if that has no bound.
	IsResequenced bool  `json:",omitempty"`
	Patience      int64 `json:",omitempty"`
}

// Time is a column that lies from Low to High after the time that a watermark speaks of.
type Time struct {
	Column    string
	Low, High int64
	// StartOf is set if the column is the start of one of a grid's windows.
	StartOf *calendar.Grid
}

// Kind returns "materialized view".
func (m *MaterializedView) Kind() string { return "materialized view" }

// SQL returns a CREATE MATERIALIZED VIEW statement.
func (m *MaterializedView) SQL() string { return m.create("MATERIALIZED VIEW", m.Options) }

// Job is an INSERT that runs in the background.
type Job struct {
	Name       string
	Options    map[string]string
	Target     string
	Insert     *ast.Insert `json:"-"`
	InsertText string
	Origin
	// Uses has the names, in lower case, of the objects that the query reads.
	Uses []string
}

// ObjectName returns the job's name.
func (j *Job) ObjectName() string { return j.Name }

// Kind returns "job".
func (j *Job) Kind() string { return "job" }

// Needs returns what the job reads and its target.
func (j *Job) Needs() []string { return append(slices.Clip(j.Uses), strings.ToLower(j.Target)) }

// SQL returns a CREATE JOB statement.
func (j *Job) SQL() string {
	return "CREATE JOB " + parser.QuoteName(j.Name) + withClause(j.Options) + " AS\n" + j.InsertText + ";"
}
