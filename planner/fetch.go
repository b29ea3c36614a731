package planner

import (
	"fmt"
	"slices"

	"stsql/internal/calendar"
	"stsql/internal/connector/external"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/parser/ast"
)

// Fetch adds to each row the columns of the row that a table in a server has for its key, or else NULLs.
type Fetch struct {
	Input Node
	// Keys are the input's values for the table's Key, which is among its Fields.
	Keys, Key, Fields []*expr.Column
	Table             *external.Source
}

// Columns returns the input's columns and then the Fields.
func (n *Fetch) Columns() []*expr.Column { return slices.Concat(n.Input.Columns(), n.Fields) }

func (n *Fetch) inputs() []Node       { return []Node{n.Input} }
func (n *Fetch) keys() []*expr.Column { return n.Keys }
func (n *Fetch) clock() Clock         { return Clock{} }
func (n *Fetch) updates() bool        { return false }
func (n *Fetch) name() string         { return "fetch" }

func (n *Fetch) describe() string {
	return fmt.Sprintf("Fetch %s (%s) by %s from %s", n.Table.Name, list(n.Fields), list(n.Keys), n.Table.Describe())
}

func (n *Fetch) bound() string {
	return fmt.Sprintf("keeps up to %s of %s, each for %s", diag.Count(n.Table.CacheRows, "key"), n.Table.Name, calendar.Span(n.Table.CacheTTL.Microseconds()))
}

func (n *Fetch) withInput(input Node) Node {
	fetch := *n
	fetch.Input = input
	return &fetch
}

func (n *Fetch) pruned(needed columnSet) Node {
	fetch := *n
	fetch.Input, fetch.Fields = pruneToOnly(n.Input, needed.with(n.Keys...)), needed.with(n.Key...).among(n.Fields)
	return &fetch
}

// pushThroughFetch spares the server the keys of rows that are left out anyway.
func pushThroughFetch(n *Fetch, conditions []expr.Expr) (Node, []expr.Expr) {
	below, above := divide(conditions, isSafeOver(n.Input.Columns()))
	return n.withInput(pushDown(n.Input, below)), above
}

// orFetch returns the finished join or, if that is a lookup in a table with lookup = 'on_demand', nodes that give
// the same columns: a Fetch of the stored ones, and the rest of the join as expressions.
func (j *joinBuilder) orFetch() (Node, error) {
	n := j.node
	if !n.Lookup {
		return n, nil
	}
	scan := j.sides[1].scan
	table, ok := scan.Source.(*external.Source)
	if !ok || !table.OnDemand {
		return n, nil
	}
	fetch, defined := &Fetch{Table: table}, definitions{}
	for _, c := range scan.Fields {
		fetched := expr.NewColumn(c.Name, c.Type())
		fetched.Relation, defined[c], fetch.Fields = c.Relation, fetched, append(fetch.Fields, fetched)
	}
	defined.add(n.Right.Node)
	conditions, err := j.allConditions(defined)
	if err != nil {
		return nil, err
	}
	var keys extension
	for _, place := range table.Layout.Key {
		part := fetch.Fields[place]
		var value expr.Expr
		if value, conditions, err = j.valueOf(part, conditions); err != nil {
			return nil, err
		} else if value == nil {
			return nil, diag.Errorf("%s is fetched on demand, so a join must give its whole primary key, and this one lacks %s", table.Name, part.Name).
				Hintf("add %s = … to ON, or create the table with lookup = 'preload'", part)
		}
		fetch.Key, fetch.Keys = append(fetch.Key, part), append(fetch.Keys, keys.column("", value))
	}
	fetch.Input = keys.over(n.Left.Node)
	return j.pairFetched(fetch, conditions, defined)
}

// definitions says how the columns of a table are computed from those that are fetched.
type definitions map[expr.Expr]expr.Expr

func (d definitions) expand(e expr.Expr) expr.Expr {
	return expr.Replace(e, func(part expr.Expr) expr.Expr { return d[part] })
}

// add takes the columns of the projections on top of node.
func (d definitions) add(node Node) {
	if project, ok := node.(*Project); ok {
		d.add(project.Input)
		for i, c := range project.Output {
			d[c] = d.expand(project.Exprs[i])
		}
	}
}

// allConditions returns the join's keys, as equations, and its other conditions.
func (j *joinBuilder) allConditions(defined definitions) (all []expr.Expr, err error) {
	for i, key := range j.node.Left.Keys {
		equal, err := expr.Compare(j.Expr, "=", key, defined.expand(j.node.Right.Keys[i]))
		if err != nil {
			return nil, err
		}
		all = append(all, equal)
	}
	for _, condition := range j.node.Conditions {
		all = append(all, defined.expand(condition))
	}
	return all, nil
}

// valueOf finds what the conditions equate a column of the table with on the left side, or nil. It also
// returns those that have still to be tested.
func (j *joinBuilder) valueOf(part *expr.Column, conditions []expr.Expr) (expr.Expr, []expr.Expr, error) {
	for i, condition := range conditions {
		call, ok := condition.(*expr.Call)
		if !ok || call.Name != "=" {
			continue
		}
		for side, own := range call.Args {
			value := call.Args[1-side]
			switch {
			case !readsOnly(value, j.node.Left.Columns()):
			case own == expr.Expr(part) && value.Type() == part.Type():
				return value, slices.Delete(conditions, i, i+1), nil
			case unwidened(own) == part:
				narrowed, err := expr.TryCast(j.Expr, value, part.Type()) // it may round, so the condition stays
				return narrowed, conditions, err
			}
		}
	}
	return nil, conditions, nil
}

// pairFetched leaves out the rows that have no partner or, in a LEFT JOIN, makes the table's columns NULL for them.
func (j *joinBuilder) pairFetched(fetch *Fetch, conditions []expr.Expr, defined definitions) (Node, error) {
	found, err := expr.Is(fetch.Key[0], "NULL")
	if err == nil {
		found, err = expr.Not(found)
	}
	if err != nil {
		return nil, err
	}
	conditions = slices.Insert(conditions, 0, found)
	isPaired, err := expr.Logic("AND", conditions...)
	if err != nil {
		return nil, err
	}
	left := j.node.Left.Columns()
	project := &Project{Input: fetch, Exprs: asExprs(left), Output: slices.Clone(left)}
	if j.node.Kind != ast.Left {
		project.Input = newFilter(fetch, conditions)
	}
	for _, c := range j.node.Right.Columns() {
		value := defined.expand(c)
		if !readsOnly(value, fetch.Fields) {
			continue // its position in a scan
		}
		if _, isStored := value.(*expr.Column); j.node.Kind == ast.Left && (!isStored || len(conditions) > 1) {
			if value, err = expr.Case(j.Expr, []expr.Expr{isPaired}, []expr.Expr{value, expr.Null(c.Type())}); err != nil {
				return nil, err
			}
		}
		project.Exprs, project.Output = append(project.Exprs, value), append(project.Output, c)
	}
	return project, nil
}
