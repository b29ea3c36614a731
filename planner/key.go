package planner

import (
	"slices"
	"strings"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/parser"
	"stsql/parser/ast"
)

// uniqueKey tells a relation's rows apart. Each part is columns of which any one tells the
// others at any one time, as window_start tells window_end. Nil is no key; with no parts there is at most one row.
type uniqueKey [][]*expr.Column

func keyOf(columns []*expr.Column) uniqueKey {
	key := uniqueKey{}
	for _, c := range columns {
		key = append(key, []*expr.Column{c})
	}
	return key
}

// isAmong reports whether rows that are equal in columns are the same row.
func (k uniqueKey) isAmong(columns []*expr.Column) bool {
	return k != nil && !slices.ContainsFunc(k, func(part []*expr.Column) bool { return len(setOf(part...).among(columns)) == 0 })
}

// narrowed returns the key with only some of the columns in each part.
func (k uniqueKey) narrowed(columns []*expr.Column) uniqueKey {
	narrow := make(uniqueKey, len(k))
	for i, part := range k {
		narrow[i] = setOf(part...).among(columns)
	}
	return narrow
}

// keyColumns returns those that go into the target's primary key.
func (r *relation) keyColumns(target Target) (columns []*expr.Column) {
	for i, c := range r.visible() {
		if slices.Contains(target.Key, target.Fields[i].Name) {
			columns = append(columns, c)
		}
	}
	return columns
}

// sortKeys returns a column of each part, if exprs has one.
func (k uniqueKey) sortKeys(exprs []expr.Expr) (keys []SortKey) {
	for _, part := range k {
		if found := setOf(part...).among(expr.Columns(exprs...)); len(found) > 0 {
			keys = append(keys, SortKey{Column: found[0]})
		}
	}
	return keys
}

// names returns the key in terms of named columns, or nil if they lack a part.
func (k uniqueKey) names(columns []*expr.Column, names []string) [][]string {
	if !k.isAmong(columns) {
		return nil
	}
	parts := make([][]string, len(k))
	for p, part := range k {
		for i, c := range columns {
			if slices.Contains(part, c) {
				parts[p] = append(parts[p], names[i])
			}
		}
	}
	return parts
}

// joinedKey returns the key of a join's result.
func joinedKey(n *Join, left, right uniqueKey) uniqueKey {
	var key uniqueKey
	switch {
	case n.Kind == ast.Full || left == nil && right == nil:
		return nil
	case left != nil && n.Kind != ast.Right && (right.isAmong(n.Right.Keys) || n.Last != nil && n.Last.Count == 1):
		key = left
	case right != nil && n.Kind != ast.Left && left.isAmong(n.Left.Keys):
		key = right
	case left == nil || right == nil:
		return nil
	default:
		key = append(slices.Clip(left), right...)
	}
	if n.Kind != ast.Inner {
		return key
	}
	key = slices.Clone(key)
	for i := range n.Left.Keys {
		pair := []*expr.Column{n.Left.Keys[i], n.Right.Keys[i]}
		for p, part := range key {
			if len(setOf(part...).among(pair)) > 0 {
				key[p] = slices.Concat(part, pair)
			}
		}
	}
	return key
}

// checkKey refuses a target in which the rows of an updating result could not replace each other.
func (r *relation) checkKey(target Target) error {
	columns, names := r.visible(), column.Names(target.Fields)
	own := r.key.names(columns, names)
	advice := "use CREATE MATERIALIZED VIEW"
	if len(own) > 0 {
		firsts := make([]string, len(own))
		for i, part := range own {
			firsts[i] = parser.QuoteName(part[0])
		}
		advice = "write to a table with PRIMARY KEY (" + strings.Join(firsts, ", ") + "), or " + advice
	} else if own != nil {
		advice = "write to a table whose PRIMARY KEY gets a constant, or " + advice
	}
	if target.Key == nil {
		return diag.At(target.Name.Pos, "this result updates its rows, so it needs a table or a materialized view, and %s is an append-only stream", target.Name.Text).
			Hintf("%s; or group by a window, whose rows are final", advice)
	}
	if own == nil {
		return diag.At(target.Name.Pos, "this result updates its rows and has no key of its own among its columns, so it cannot go into table %s", target.Name.Text).
			Hintf("select all that it is grouped by, or %s", advice)
	}
	fits := true
	for _, name := range target.Key {
		i := slices.Index(names, name)
		if i < 0 {
			continue
		}
		// A constant need not be in the result's key, but it may be.
		if isConstant(r.node, columns[i]) {
			continue
		}
		if from, to := columns[i].Type(), target.Fields[i].Type; !keepsApart(from, to) {
			return diag.At(target.Name.Pos, "column %s of table %s is %s, in which two keys of type %s could become one", name, target.Name.Text, to, from).
				Hintf("declare it as %s, or group by the converted value", from)
		}
		// The start of a cumulating window does not tell its end, but the end tells the start.
		isStart := slices.ContainsFunc(r.times, func(t EventTime) bool { return t.Named == columns[i] && t.startOf != nil })
		fits = fits && (isStart || slices.Contains(slices.Concat(own...), name))
	}
	if !fits || !r.key.isAmong(r.keyColumns(target)) {
		return diag.At(target.Name.Pos, "this result updates its rows, and the primary key of table %s, (%s), is not the result's own key",
			target.Name.Text, strings.Join(target.Key, ", ")).Hintf("%s", advice)
	}
	return nil
}

func isConstant(node Node, c *expr.Column) bool {
	if project, ok := node.(*Project); ok {
		if i := slices.Index(project.Output, c); i >= 0 && project.Exprs[i] != c {
			_, isConst := project.Exprs[i].(*expr.Const)
			return isConst
		}
	}
	inputs := node.inputs()
	return len(inputs) == 1 && isConstant(inputs[0], c)
}

// keepsApart reports whether different values stay different in a cast.
func keepsApart(from, to column.Type) bool {
	return from == to || to == column.Varchar || from == column.Date || from.IsExact() && to.IsExact() && to.Scale >= from.Scale
}
