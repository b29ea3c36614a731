package planner

import (
	"cmp"
	"slices"
	"strings"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/parser/ast"
)

// output is a column of a result, or a key of its ORDER BY.
type output struct {
	name string
	expr expr.Expr
	pos  diag.Pos
}

// whereClause is the conditions of WHERE. A join marks those that it takes over.
type whereClause struct {
	conditions []ast.Expr
	taken      map[ast.Expr]bool
}

// selectBlock binds a SELECT and the keys of its ORDER BY, which may use the columns of FROM.
func (b *binder) selectBlock(block *ast.Select, orderBy []ast.OrderItem) (*relation, []SortKey, error) {
	block = withWindowInGroupBy(block, orderBy)
	r, err := b.fromWhere(block)
	if err != nil {
		return nil, nil, err
	}
	items, err := expandStars(block.Items, r.scope)
	if err != nil {
		return nil, nil, err
	}
	if len(block.GroupBy) == 0 && block.Qualify == nil {
		if r, err = b.unnestItem(r, items); err != nil {
			return nil, nil, err
		}
	}
	g, err := b.groupBy(block, items, r)
	if err != nil {
		return nil, nil, err
	}
	x := b.in("SELECT", r.scope)
	x.grouping = g
	outputs := make([]output, len(items))
	for i, item := range items {
		if outputs[i], err = item.bind(x); err != nil {
			return nil, nil, err
		}
	}
	x.aliases = block.Items
	var having expr.Expr = expr.Bool(true)
	if x.clause = "HAVING"; block.Having != nil {
		if having, err = x.condition(block.Having); err != nil {
			return nil, nil, err
		}
	}
	x.clause = "ORDER BY"
	order, err := orderExprs(x, orderBy, outputs)
	if err != nil {
		return nil, nil, err
	}
	qualify := output{expr: expr.Bool(true)}
	if x.clause = "QUALIFY"; block.Qualify != nil {
		qualify.pos = block.Qualify.Position()
		if qualify.expr, err = x.condition(block.Qualify); err != nil {
			return nil, nil, err
		} else if len(g.overs) == 0 {
			return nil, nil, diag.At(qualify.pos, "QUALIFY needs a call with OVER").Hintf("put other conditions in WHERE or HAVING")
		}
	}
	order = append(order, qualify) // it is rewritten along with them
	if len(block.GroupBy) > 0 || block.Having != nil || len(g.calls) > 0 {
		if r, err = g.apply(b, r, outputs, order, having); err != nil {
			return nil, nil, err
		}
	}
	if len(g.overs) > 0 {
		if r, err = b.applyOvers(r, g, order[len(orderBy)].expr); err != nil {
			return nil, nil, err
		}
	}
	return b.project(r, outputs, orderBy, order, block.Distinct)
}

func (b *binder) project(r *relation, outputs []output, orderBy []ast.OrderItem, order []output, isDistinct bool) (*relation, []SortKey, error) {
	var computed extension
	r.scope = nil
	for _, o := range outputs {
		r.scope = append(r.scope, binding{name: o.name, column: computed.column(o.name, o.expr)})
	}
	keys := sortKeys(orderBy, order, &computed)
	r.node, r.times = computed.over(r.node), append(slices.Clip(r.times), computed.clockTimes()...)
	if r.chooseKey(); !isDistinct {
		return r, keys, nil
	}
	for i, key := range keys {
		if !slices.Contains(r.visible(), key.Column) {
			return nil, nil, diag.At(order[i].pos, "with SELECT DISTINCT, ORDER BY can use only the selected columns")
		}
	}
	return b.distinct(r), keys, nil
}

func (b *binder) fromWhere(block *ast.Select) (*relation, error) {
	inner, err := b.withWatermark(block)
	if err != nil {
		return nil, err
	}
	where := &whereClause{conjuncts(block.Where), map[ast.Expr]bool{}}
	var r *relation
	if block.From == nil {
		r = b.constantRows(nil, &column.Batch{Rows: 1})
	} else if r, err = inner.from(block.From, where); err != nil {
		return nil, err
	}
	if clause := block.Watermark; clause != nil {
		// A name that several streams have is meant for all of them.
		if clause.Column != nil && len(r.matching(clause.Column)) == 0 {
			return nil, r.unknown(clause.Column)
		}
		if *inner.watermark.applied == 0 && findWindow(block) == nil {
			return nil, diag.At(clause.Pos, "this WATERMARK clause fits no stream of the query").
				Hintf("name a stream's own time column, as in WATERMARK FOR ts LAG 5 SECONDS")
		}
	}
	var conditions []expr.Expr
	x := b.in("WHERE", r.scope)
	x.unseenAliases = block.Items
	for _, condition := range where.conditions {
		// Even a condition that a join took is bound here, where its names may be ambiguous.
		bound, err := x.condition(condition)
		if err != nil {
			return nil, err
		}
		if !where.taken[condition] {
			conditions = append(conditions, expr.Conjuncts(bound)...)
		}
	}
	r.node = newFilter(r.node, conditions)
	return r, nil
}

// withWatermark returns the binder for a block's FROM. The block's own WATERMARK clause replaces
// an outer one, and its window, or the item that an outer clause names, says which column is meant.
func (b *binder) withWatermark(block *ast.Select) (*binder, error) {
	inner := *b
	if clause := block.Watermark; clause != nil {
		lag, err := Lag(clause)
		if err != nil {
			return nil, err
		}
		inner.watermark = &watermarkClause{lag: lag, column: clause.Column, applied: new(int)}
		if clause.Column != nil {
			return &inner, nil
		}
	}
	if inner.watermark == nil {
		return &inner, nil
	}
	named := *inner.watermark
	inner.watermark = &named
	if window := findWindow(block); window != nil && len(window.Args) > 0 && !isCountWindow(window) {
		named.column, _ = window.Args[0].(*ast.Column)
	} else if named.column != nil {
		if i := slices.IndexFunc(block.Items, func(item ast.SelectItem) bool { return strings.EqualFold(item.Alias, named.column.Name) }); i >= 0 {
			if named.column, _ = block.Items[i].Expr.(*ast.Column); named.column == nil {
				inner.watermark = nil // no stream has this time
			}
		}
	}
	return &inner, nil
}

// selectItem is an item of the select list, or one of the columns that a * stands for.
type selectItem struct {
	ast.SelectItem
	starred *expr.Column
}

func expandStars(items []ast.SelectItem, s scope) (expanded []selectItem, err error) {
	for _, item := range items {
		if item.Expr != nil {
			expanded = append(expanded, selectItem{SelectItem: item})
			continue
		}
		columns := s
		if item.Relation != "" {
			if columns, err = s.of(item.Relation, item.Pos); err != nil {
				if fields := fieldItems(item, s); fields != nil {
					expanded = append(expanded, fields...)
					continue
				}
				return nil, err
			}
		}
		if len(columns) == 0 {
			return nil, diag.At(item.Pos, "* needs a FROM")
		}
		for _, n := range columns.visibleBindings() {
			expanded = append(expanded, selectItem{ast.SelectItem{Pos: item.Pos, Alias: n.name}, n.column})
		}
	}
	return expanded, nil
}

// fieldItems returns an item for each field of name.*, or nil unless that is a ROW column.
func fieldItems(star ast.SelectItem, s scope) (items []selectItem) {
	owner := &ast.Column{Pos: star.Pos, Name: star.Relation}
	if c, err := s.resolve(owner); err == nil && c.Type().IsRow() {
		for _, field := range c.Type().Fields() {
			items = append(items, selectItem{SelectItem: ast.SelectItem{Pos: star.Pos, Expr: &ast.Field{Pos: star.Pos, Operand: owner, Name: field.Name}}})
		}
	}
	return items
}

func (item selectItem) bind(x exprBinder) (o output, err error) {
	o = output{name: cmp.Or(item.Alias, item.Text), pos: item.Pos}
	if item.starred != nil {
		o.expr = item.starred
		return o, nil
	}
	if ref, ok := item.Expr.(*ast.Column); ok && item.Alias == "" {
		o.name = ref.Name
		if matches := x.scope.matching(ref); len(matches) > 0 {
			o.name = matches[0].name
		}
	} else if field, ok := item.Expr.(*ast.Field); ok && item.Alias == "" {
		o.name = field.Name
	}
	o.expr, err = x.value(item.Expr)
	return o, err
}
