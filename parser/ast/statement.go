// Package ast is the syntax tree of stsql's SQL. It is not part of the public API.
package ast

import "stsql/internal/diag"

// Node is anything that has a place in the SQL text.
type Node interface{ Position() diag.Pos }

// Name is an identifier without its quotes, in the case in which it was written.
type Name struct {
	diag.Pos
	Text string
}

// Statement is a *Query or one of the statements in this file.
type Statement interface {
	Node
	statement()
}

// Option is name = value in WITH (…) or SET. Name is in lower case. Value is a string's value,
// or else the tokens as written, with single spaces: 5, -1, true, skip, 5 SECONDS.
type Option struct {
	Name     Name
	Value    string
	ValuePos diag.Pos
}

// Creation is what all CREATE statements share.
type Creation struct {
	diag.Pos
	Name        Name
	OrReplace   bool
	IfNotExists bool
}

// Head gives every CREATE statement the same method.
func (c *Creation) Head() *Creation { return c }

// CreateStream is CREATE STREAM. With no Columns they are inferred.
type CreateStream struct {
	Creation
	Columns   []ColumnDef
	Watermark *Watermark
	Options   []Option
}

// CreateTable is CREATE TABLE. PrimaryKey is empty if none was written.
type CreateTable struct {
	Creation
	Columns    []ColumnDef
	PrimaryKey []Name
	Watermark  *Watermark
	Options    []Option
}

// ColumnDef is "name type" or, when Computed is set, "name AS expression".
type ColumnDef struct {
	Name         Name
	Type         TypeName
	Computed     Expr
	ComputedText string // Computed as written
}

// CreateView is CREATE VIEW name [(columns)] AS query.
type CreateView struct {
	Creation
	Columns   []Name
	Query     *Query
	QueryText string // Query as written
}

// CreateMaterializedView is CREATE MATERIALIZED VIEW name [(columns)] [WITH (options)] AS query.
type CreateMaterializedView struct {
	CreateView
	Options []Option
}

// CreateJob is CREATE JOB name [WITH (options)] AS INSERT ….
type CreateJob struct {
	Creation
	Options    []Option
	Insert     *Insert
	InsertText string // Insert as written
}

// Drop removes an object. Kind is "STREAM", "TABLE", "VIEW", "MATERIALIZED VIEW" or "JOB".
type Drop struct {
	diag.Pos
	Kind     string
	Name     Name
	IfExists bool
}

// Insert is INSERT INTO target [(columns)] query. With VALUES, the query's body is a *Values.
type Insert struct {
	diag.Pos
	Target  Name
	Columns []Name
	Query   *Query
}

// Delete is DELETE FROM table [WHERE condition].
type Delete struct {
	diag.Pos
	Target Name
	Where  Expr
}

// Copy is COPY (query) TO 'path' [[WITH] (options)]. COPY name TO is COPY (SELECT * FROM name) TO.
// Path is nil for TO STDOUT.
type Copy struct {
	diag.Pos
	Query   *Query
	Path    *Literal
	Options []Option
}

// CopyFrom is COPY target [(columns)] FROM STDIN [[WITH] (options)].
type CopyFrom struct {
	diag.Pos
	Target  Name
	Columns []Name
	Options []Option
}

// Explain is EXPLAIN [ANALYZE] query.
type Explain struct {
	diag.Pos
	Query   *Query
	Analyze bool
}

// JobCommand is a statement about one job. Verb is "PAUSE", "RESUME", "WAIT" or "EXPLAIN".
type JobCommand struct {
	diag.Pos
	Verb string
	Name Name
}

// AdvanceWatermark is ADVANCE WATERMARK FOR stream TO time.
type AdvanceWatermark struct {
	diag.Pos
	Stream Name
	To     Expr
}

// AdvanceClock is ADVANCE CLOCK BY d.
type AdvanceClock struct {
	diag.Pos
	By *Interval
}

// Restart is RESTART.
type Restart struct{ diag.Pos }

// Source is SOURCE 'path'.
type Source struct {
	diag.Pos
	Path *Literal
}

// Help is HELP [topic]. Topic is the words that follow, in lower case with single spaces.
type Help struct {
	diag.Pos
	Topic string
}

// Set is SET name = value.
type Set struct {
	diag.Pos
	Option Option
}

// Show is SHOW STREAMS, TABLES, VIEWS, MATERIALIZED VIEWS, JOBS, FUNCTIONS or SETTINGS; What is that phrase.
type Show struct {
	diag.Pos
	What string
}

// ShowTopics is SHOW TOPICS [FROM 'kafka://host:9092' | FROM name]. From may be nil.
type ShowTopics struct {
	diag.Pos
	From *Table
}

// ShowCreate is SHOW CREATE [kind] name.
type ShowCreate struct {
	diag.Pos
	Name Name
}

// Describe is DESCRIBE name or DESCRIBE 'path'.
type Describe struct {
	diag.Pos
	Table *Table
}

func (*Query) statement()            {}
func (*CreateStream) statement()     {}
func (*CreateView) statement()       {}
func (*Drop) statement()             {}
func (*Insert) statement()           {}
func (*Copy) statement()             {}
func (*CopyFrom) statement()         {}
func (*Explain) statement()          {}
func (*Set) statement()              {}
func (*Show) statement()             {}
func (*ShowCreate) statement()       {}
func (*ShowTopics) statement()       {}
func (*Describe) statement()         {}
func (*CreateTable) statement()      {}
func (*CreateJob) statement()        {}
func (*Delete) statement()           {}
func (*JobCommand) statement()       {}
func (*AdvanceWatermark) statement() {}
func (*AdvanceClock) statement()     {}
func (*Restart) statement()          {}
func (*Source) statement()           {}
func (*Help) statement()             {}
