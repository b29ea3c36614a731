package planner

import (
	"slices"

	"stsql/catalog"
	"stsql/internal/aggregate"
	"stsql/internal/calendar"
	"stsql/internal/expr"
	"stsql/internal/source"
	"stsql/parser/ast"
)

// Node is a node of a logical plan. Rewrites make new nodes and leave the old ones as they are.
// A node finds its input's columns by identity, so their order is free.
type Node interface {
	Columns() []*expr.Column
	inputs() []Node
	describe() string
}

// Inputs returns the nodes that a node reads.
func Inputs(node Node) []Node { return node.inputs() }

// Scan reads a stream.
type Scan struct {
	source.Spec
	// Stream is the name to show. It is empty for VALUES.
	Stream string
	// Object is the name, in lower case, of the object that is read, or the Identity of an undeclared stream.
	Object string
	// Definition describes what is read. It is nil for VALUES and REJECTED.
	Definition *catalog.Stream
	// SkipsErrors is on_error = 'skip'.
	SkipsErrors bool
	// IsTable says that the rows change, and Updates that the scan follows their changes.
	IsTable, Updates bool
	// sequence stands for the RESEQUENCE of an earlier job, if the rows are in its order.
	sequence *Resequence
}

// Filter passes the rows that meet all conditions.
type Filter struct {
	Input      Node
	Conditions []expr.Expr
	Output     []*expr.Column
}

// Project makes column Output[i] from Exprs[i]. A column that only passes through is both.
type Project struct {
	Input  Node
	Exprs  []expr.Expr
	Output []*expr.Column
}

// Aggregate groups rows by keys and, if Window is set, by window.
type Aggregate struct {
	Input  Node
	Keys   []*expr.Column
	Window *Window
	Calls  []AggregateCall
	Shows  Showing
	// TTL, unless it is 0, is how long a key is kept after its last row, by the time Expiry.
	TTL    int64
	Expiry EventTime
}

// Showing is when an aggregate first gives a result. If that is not yet final, it is corrected later.
type Showing int

// The times at which a result can first come.
const (
	WhenFinal Showing = iota
	AtEnd             // of its window
	AtOnce
)

// AggregateCall is one aggregate. Arg is nil for COUNT(*).
type AggregateCall struct {
	// Name is the function's, in lower case.
	Name     string
	Function aggregate.Function
	Arg      *expr.Column
	Output   *expr.Column
	Distinct bool
}

// Window is a TUMBLE, a HOP, a CUMULATE or a SESSION.
type Window struct {
	Text string
	// Grid has the windows or, of a CUMULATE, the longest ones, up to which the others grow by Step.
	Grid calendar.Grid
	Step calendar.Duration
	// Gap is set, in place of Grid, for a SESSION.
	Gap              int64
	Of               EventTime
	Start, End, Time *expr.Column
	Lateness         int64
	// Count is set, in place of Grid and Of, for a window of ROWS.
	Count *Count
}

// Join pairs the rows of two inputs.
type Join struct {
	Kind        ast.JoinKind
	Left, Right JoinInput
	Conditions  []expr.Expr
	Output      []*expr.Column
	// Lookup says that the right input is a table, and that left rows are not kept.
	Lookup bool
	// InWindow says that the time bound comes from keys that are bounds of windows.
	InWindow bool
	// Early gives an unmatched outer row at once, and takes it back if a partner comes.
	Early bool
	// ByTTL says that the time bound is not the query's own, but state_ttl.
	ByTTL bool
	// Last, if set, gives each left row only its latest partners.
	Last *Last
}

// JoinInput is one side of a join. In a join with no time bound, its EventTime is zero.
type JoinInput struct {
	Node
	Keys []*expr.Column
	EventTime
	// Reach is how far after a row's time its partners may be.
	Reach int64
}

// Union is UNION ALL. Each branch has exactly the union's columns.
type Union struct{ Branches []Branch }

// Branch is one input of a union.
type Branch struct {
	*Project
	Clock Clock
}

// Sort orders all rows. If ByTime is set, that is the first key, and rows leave as the watermark
// passes them; behind rows are then late.
type Sort struct {
	Input  Node
	Keys   []SortKey
	ByTime *EventTime
	// Needed is how many rows a LIMIT above wants, or 0 for all.
	Needed int
	// ByKey says that only rows which are equal in the columns Within need be in order.
	ByKey  bool
	Within []*expr.Column
	// EachStep sorts only the rows that come in one step, to undo their scattering over partitions.
	EachStep bool
}

// SortKey is a column and a direction.
type SortKey struct {
	Column                 *expr.Column
	Descending, NullsFirst bool
}

// Limit passes the rows from number Start up to number End.
type Limit struct {
	Input      Node
	Start, End int64
}

// Top is the rows from number Start up to number End of an order, as an updating result.
type Top struct {
	Input      Node
	Keys       []SortKey
	Start, End int64
}

// Changes nets out the changes of a step or, unless Every is 0, of that many microseconds.
type Changes struct {
	Input Node
	Keys  []SortKey
	Every int64
}

// Columns returns the node's output.
func (n *Top) Columns() []*expr.Column { return n.Input.Columns() }

// Columns returns the node's output.
func (n *Changes) Columns() []*expr.Column { return n.Input.Columns() }

// Columns returns the node's output.
func (n *Scan) Columns() []*expr.Column { return n.Output }

// Columns returns the node's output.
func (n *Filter) Columns() []*expr.Column { return n.Output }

// Columns returns the node's output.
func (n *Project) Columns() []*expr.Column { return n.Output }

// Columns returns the node's output.
func (n *Join) Columns() []*expr.Column { return n.Output }

// Columns returns the node's output.
func (n *Union) Columns() []*expr.Column { return n.Branches[0].Output }

// Columns returns the node's output.
func (n *Sort) Columns() []*expr.Column { return n.Input.Columns() }

// Columns returns the node's output.
func (n *Limit) Columns() []*expr.Column { return n.Input.Columns() }

// Columns returns the keys, the window's columns and the results.
func (n *Aggregate) Columns() []*expr.Column {
	columns := slices.Clone(n.Keys)
	if w := n.Window; w != nil {
		columns = append(columns, w.Start, w.End, w.Time)
	}
	for _, call := range n.Calls {
		columns = append(columns, call.Output)
	}
	return columns
}

func (n *Scan) inputs() []Node      { return nil }
func (n *Filter) inputs() []Node    { return []Node{n.Input} }
func (n *Project) inputs() []Node   { return []Node{n.Input} }
func (n *Aggregate) inputs() []Node { return []Node{n.Input} }
func (n *Join) inputs() []Node      { return []Node{n.Left.Node, n.Right.Node} }
func (n *Sort) inputs() []Node      { return []Node{n.Input} }
func (n *Limit) inputs() []Node     { return []Node{n.Input} }
func (n *Top) inputs() []Node       { return []Node{n.Input} }
func (n *Changes) inputs() []Node   { return []Node{n.Input} }

func (n *Union) inputs() []Node {
	nodes := make([]Node, len(n.Branches))
	for i, branch := range n.Branches {
		nodes[i] = branch.Project
	}
	return nodes
}

func newFilter(input Node, conditions []expr.Expr) Node {
	if len(conditions) == 0 {
		return input
	}
	return &Filter{Input: input, Conditions: conditions, Output: input.Columns()}
}

// extension collects computed columns to add to a node.
type extension struct {
	exprs   []expr.Expr
	columns []*expr.Column
}

// column returns e if that is a column, and else a column that the extension computes.
func (x *extension) column(name string, e expr.Expr) *expr.Column {
	if c, ok := e.(*expr.Column); ok {
		return c
	}
	if i := slices.IndexFunc(x.exprs, func(other expr.Expr) bool { return expr.Equal(e, other) }); i >= 0 {
		return x.columns[i]
	}
	if name == "" {
		name = e.String()
	}
	x.exprs, x.columns = append(x.exprs, e), append(x.columns, expr.NewColumn(name, e.Type()))
	return x.columns[len(x.columns)-1]
}

// over returns input with the computed columns added.
func (x *extension) over(input Node) Node {
	if len(x.exprs) == 0 {
		return input
	}
	columns := input.Columns()
	return &Project{Input: input, Exprs: append(asExprs(columns), x.exprs...), Output: slices.Concat(columns, x.columns)}
}

func asExprs(columns []*expr.Column) []expr.Expr {
	exprs := make([]expr.Expr, len(columns))
	for i, c := range columns {
		exprs[i] = c
	}
	return exprs
}
