package flink

import (
	"fmt"
	"slices"
	"strings"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/internal/flink/dialect"
	"stsql/planner"
)

// build returns a block with the rows of a node, and the refs that are wanted of it.
func (t *translator) build(node planner.Node, wanted []ref) (block, error) {
	switch n := node.(type) {
	case *planner.Scan:
		return t.scan(n, wanted)
	case *planner.Filter:
		b, err := t.build(n.Input, slices.Concat(wanted, valuesIn(n.Conditions...)))
		if err != nil {
			return b, err
		}
		conditions, err := t.conditions(b, n.Conditions)
		b.where = slices.Concat(b.where, conditions)
		return b, err
	case *planner.Project:
		return t.project(n, wanted)
	case *planner.Upsert: // Flink's tables are the last row of each key already
		return t.build(n.Input, wanted)
	case *planner.Sort: // it only makes stsql's order the same on every run, or feeds the node above
		return t.build(n.Input, wanted)
	case *planner.Changes:
		if n.Every > 0 {
			return block{}, dialect.Refuse("EMIT … EVERY", "leave EVERY out, and gather changes with --property table.exec.mini-batch.enabled=true and its kin", "EVERY")
		}
		return t.build(n.Input, wanted)
	case *planner.Union:
		return t.union(n, wanted)
	case *planner.Unnest:
		return t.unnest(n, wanted)
	case *planner.Aggregate:
		return t.aggregate(n, wanted)
	case *planner.Windows:
		return t.windows(n, wanted)
	case *planner.Join:
		return t.join(n, wanted)
	case *planner.Fetch:
		return t.fetch(n, wanted)
	case *planner.Dedup:
		return t.dedup(n, wanted)
	case *planner.Over:
		return t.over(n, wanted)
	case *planner.Rank:
		return t.rank(n, wanted)
	case *planner.Top:
		return t.top(n.Input, n.Keys, n.Start, n.End, wanted)
	case *planner.Limit:
		return t.limit(n, wanted)
	case *planner.Resequence:
		return block{}, dialect.Refuse("RESEQUENCE", "keep the row with the highest number: QUALIFY ROW_NUMBER() OVER (PARTITION BY key ORDER BY seq DESC) = 1", "RESEQUENCE")
	case *planner.CountWindows:
		return block{}, dialect.Refuse("a window of ROWS", "use a window of time, or OVER (… ROWS n PRECEDING)", "ROWS")
	}
	return block{}, diag.Errorf("this query has an operator that cannot be translated for Flink yet").OfKind(diag.Unsupported)
}

func refuseRowtime(c *expr.Column) error {
	return dialect.Refuse("following the time "+c.String()+" here",
		"go by a stream's own WATERMARK column, or by window_time after a window; a RIGHT or FULL join passes no time on", "TUMBLE", "HOP", "CUMULATE", "SESSION", "WITHIN", "OVER")
}

// rowtimeOf returns the column whose rowtime is that of an expression, or nil.
func rowtimeOf(e expr.Expr, name string) *expr.Column {
	// A row's turn is its time, unless it is behind, and Flink drops those.
	if call, ok := e.(*expr.Call); ok && (call.Name == "not_null" || name == "$turn" && call.Name == "greatest") {
		e = call.Args[0]
	}
	c, _ := e.(*expr.Column)
	return c
}

func (t *translator) project(n *planner.Project, wanted []ref) (block, error) {
	exprs, sources := make([]expr.Expr, len(wanted)), []ref{}
	for i, r := range wanted {
		exprs[i] = n.Exprs[slices.Index(n.Output, r.column)]
		source := rowtimeOf(exprs[i], r.column.Name)
		switch {
		case source != nil:
			exprs[i], sources = source, append(sources, ref{source, r.isRowtime})
		case !r.isRowtime:
			sources = append(sources, valuesIn(exprs[i])...)
		case !expr.IsProcessingTime(exprs[i]):
			return block{}, refuseRowtime(r.column)
		}
	}
	input, err := t.build(n.Input, sources)
	b := input
	b.sql = map[ref]string{}
	for i := 0; i < len(wanted) && err == nil; i++ {
		if source, isColumn := exprs[i].(*expr.Column); !wanted[i].isRowtime {
			b.sql[wanted[i]], err = t.expr(input, exprs[i])
		} else if b.sql[wanted[i]] = "PROCTIME()"; isColumn {
			b.sql[wanted[i]], t.shifts[wanted[i].column] = input.sql[rowtime(source)], t.shifts[source]
		}
	}
	return b, err
}

// viewOf returns a node as a view of just the wanted refs.
func (t *translator) viewOf(node planner.Node, wanted []ref) (block, error) {
	b, err := t.build(node, wanted)
	if err != nil {
		return b, err
	}
	return t.view(b, wanted), nil
}

func (t *translator) union(n *planner.Union, wanted []ref) (block, error) {
	var branches []string
	var updates bool
	shifts := map[*expr.Column]int64{}
	for i, branch := range n.Branches {
		b, err := t.build(branch.Project, wanted)
		if err != nil {
			return b, err
		}
		for _, r := range wanted {
			if r.isRowtime && i > 0 && shifts[r.column] != t.shifts[r.column] {
				return b, refuseRowtime(r.column)
			}
			shifts[r.column] = t.shifts[r.column]
		}
		branches, updates = append(branches, b.query(t.items(b, wanted))), updates || b.updates
	}
	return t.reading(t.createView(strings.Join(branches, "\nUNION ALL\n")), wanted, updates), nil
}

func (t *translator) unnest(n *planner.Unnest, wanted []ref) (block, error) {
	if n.Element.Type().Kind == column.KindRow {
		return block{}, dialect.Refuse("UNNEST of an array of ROWs", "pick its elements by number, as in items[1].name", "UNNEST")
	}
	b, err := t.viewOf(n.Input, append(among(wanted, n.Kept), ref{column: n.Array}))
	if err != nil {
		return b, err
	}
	element, ordinal := ref{column: n.Element}, ref{column: n.Ordinal}
	join := "\nCROSS JOIN UNNEST(%s) AS `elements`(%s)"
	if slices.Contains(wanted, ordinal) {
		join = "\nCROSS JOIN UNNEST(%s) WITH ORDINALITY AS `elements`(%s, " + t.alias(ordinal) + ")"
	}
	if n.Outer {
		join = strings.Replace(join, "CROSS", "LEFT", 1) + " ON TRUE"
	}
	b.from, b.isView = b.from+fmt.Sprintf(join, b.sql[ref{column: n.Array}], t.alias(element)), false
	b.sql[element], b.sql[ordinal] = t.alias(element), "CAST("+t.alias(ordinal)+" AS "+mustType(n.Ordinal.Type())+")"
	return t.view(b, wanted), nil
}
