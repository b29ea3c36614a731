package ast

import "stsql/internal/diag"

// Query is a body with the clauses that apply to its whole result.
type Query struct {
	diag.Pos
	With    []CommonTable
	Body    Body
	OrderBy []OrderItem
	Limit   *int64
	Offset  int64
	// Emit is set only on the outermost query of a statement, and not in a plain view.
	Emit *Emit
}

// Emit is EMIT FINAL, or EMIT CHANGES [EVERY d].
type Emit struct {
	diag.Pos
	Changes bool
	Every   *Interval
}

// CommonTable is one entry of WITH.
type CommonTable struct {
	Name    Name
	Columns []Name
	Query   *Query
}

// OrderItem is one key of ORDER BY.
type OrderItem struct {
	Expr       Expr
	Descending bool
	// NullsFirst is resolved: unless the query says otherwise, NULL sorts as the greatest value.
	NullsFirst bool
}

// Body is a *Select, a *Union, a *Values or a parenthesised *Query.
type Body interface {
	Node
	body()
}

// Select is one SELECT block. From and the clauses after it may be nil.
type Select struct {
	diag.Pos
	Distinct  bool
	Items     []SelectItem
	From      Relation
	Where     Expr
	GroupBy   []Expr
	Having    Expr
	Qualify   Expr
	Watermark *Watermark
	// Lateness is the duration of ALLOWED LATENESS.
	Lateness *Interval
}

// SelectItem is an expression or, when Expr is nil, * or relation.*.
type SelectItem struct {
	diag.Pos
	Expr     Expr
	Alias    string
	Text     string // the expression as written, on one line
	Relation string // the relation of relation.*
}

// Watermark is WATERMARK [FOR column] LAG d. Only a query may leave the column out.
type Watermark struct {
	diag.Pos
	Column *Column
	Lag    *Interval
}

// Union is UNION ALL or, with Distinct, UNION of two or more branches.
type Union struct {
	diag.Pos
	Branches []Body
	Distinct bool
}

// Values is a list of rows.
type Values struct {
	diag.Pos
	Rows [][]Expr
}

func (*Query) body()  {}
func (*Select) body() {}
func (*Union) body()  {}
func (*Values) body() {}

// Relation is something in FROM.
type Relation interface {
	Node
	relation()
}

// Alias is [AS] name [(columns)] after a relation. Its name is empty if none was written.
type Alias struct {
	Name    Name
	Columns []Name
}

// Table is an object or a WITH entry by name or, with IsPath, a quoted path.
// The name of a system table is in lower case and starts with "sys."; in FROM the rest is its default alias.
type Table struct {
	diag.Pos
	Name   string
	IsPath bool
	Alias  Alias
}

// Subquery is a query in FROM.
type Subquery struct {
	diag.Pos
	Query *Query
	Alias Alias
}

// Behind is BEHIND(stream).
type Behind struct {
	diag.Pos
	Stream *Table
	Alias  Alias
}

// Rejected is REJECTED(stream).
type Rejected struct {
	diag.Pos
	Stream *Table
	Alias  Alias
}

// JoinKind says which sides of a join keep their unmatched rows.
type JoinKind int

// The kinds of join. A comma and CROSS JOIN are inner joins with no condition.
const (
	Inner JoinKind = iota
	Left
	Right
	Full
)

func (k JoinKind) String() string { return [...]string{"INNER", "LEFT", "RIGHT", "FULL"}[k] }

// KeepsLeft reports whether left rows with no partner are in the result.
func (k JoinKind) KeepsLeft() bool { return k == Left || k == Full }

// KeepsRight reports whether right rows with no partner are in the result.
func (k JoinKind) KeepsRight() bool { return k == Right || k == Full }

// Join is two relations joined. Its position is that of its first keyword or its comma.
type Join struct {
	diag.Pos
	Kind        JoinKind
	Left, Right Relation
	On          Expr
	Using       []Name
	Within      *Within
	Last        *Last
	// AsOf is the time after FOR SYSTEM_TIME AS OF. Right is then a *Table, and there is no Within or Last.
	AsOf Expr
}

// Last is LAST n in a join.
type Last struct {
	diag.Pos
	Count int
}

// Within is WITHIN (before, after). In WITHIN d both are d.
type Within struct {
	diag.Pos
	Before, After *Interval
}

func (*Table) relation()    {}
func (*Subquery) relation() {}
func (*Behind) relation()   {}
func (*Rejected) relation() {}
func (*Join) relation()     {}
