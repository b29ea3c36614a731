package planner

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"stsql/internal/aggregate"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/parser/ast"
)

// groupedWindows stands in FROM for a table function whose window has moved to GROUP BY.
type groupedWindows struct{ *ast.Windows }

// windowsName is the name by which a query can qualify the columns of a table function.
func windowsName(call *ast.Windows) string {
	return cmp.Or(call.Alias.Name.Text, inputName(call.Input))
}

// windowsInput binds the input of a table function, whose time a WATERMARK clause then means.
func (b *binder) windowsInput(call *ast.Windows) (*relation, error) {
	inner := b.nested(windowsName(call))
	if time, ok := call.Call.Args[0].(*ast.Column); ok && inner.watermark != nil {
		inner.watermark.column = &ast.Column{Name: time.Name}
	}
	input := call.Input
	if table, ok := input.(*ast.Table); ok && table.Alias.Name.Text == "" {
		aliased := *table
		aliased.Alias.Name, input = call.Alias.Name, &aliased
	}
	return inner.from(input, nil)
}

// windows binds a table function that gives each row once for each of its windows.
func (b *binder) windows(call *ast.Windows) (*relation, error) {
	input, err := b.windowsInput(call)
	if err != nil {
		return nil, err
	}
	var computed extension
	w, err := b.window(call.Call, &ast.Select{}, input, &computed)
	if err != nil {
		return nil, err
	}
	node := &Windows{Window: w}
	for _, ref := range call.Partition {
		key, err := b.in("PARTITION BY", input.scope).value(ref)
		if err != nil {
			return nil, err
		}
		node.Keys = append(node.Keys, computed.column("", key))
	}
	node.Input = computed.over(input.node)
	r := &relation{node: node, times: w.times(), order: input.order, flow: input.flow, key: input.key}
	if w.Of.Watermarked && !w.Of.ByClock && input.resequenced() == nil {
		r.order = input.tieBroken([]SortKey{{Column: w.Of.Time}})
	}
	if node.multiplies() {
		r.order = append(slices.Clip(r.order), SortKey{Column: w.Time})
		if r.key != nil {
			r.key = append(slices.Clip(r.key), w.identity())
		}
	}
	if node.multiplies() || w.Gap > 0 {
		r.flow = unordered
	}
	// The columns of an earlier window give way to those of this one.
	r.scope = slices.DeleteFunc(slices.Clone(input.scope), func(n binding) bool { return isWindowColumn(n.name) })
	for _, c := range w.columns() {
		r.scope = append(r.scope, binding{name: c.Name, column: c})
	}
	return r, nil
}

// withWindowInGroupBy moves the window of a table function to GROUP BY if the block only groups by it.
// Rows then go into panes, and are not copied for each window. Any other block is returned as it is.
func withWindowInGroupBy(block *ast.Select, orderBy []ast.OrderItem) *ast.Select {
	call, ok := block.From.(*ast.Windows)
	if !ok || findWindow(block) != nil || len(call.Alias.Columns) > 0 || !groupsByWindow(block, call) || readsWindow(block.Where) {
		return block
	}
	results := []ast.Expr{block.Having, block.Qualify}
	for _, item := range block.Items {
		if item.Expr == nil {
			return block
		}
		results = append(results, item.Expr)
	}
	for _, item := range orderBy {
		results = append(results, item.Expr)
	}
	if slices.ContainsFunc(results, aggregatesWindow) {
		return block
	}
	moved := *block
	moved.From, moved.GroupBy = groupedWindows{call}, append(slices.Clip(block.GroupBy), call.Call)
	return &moved
}

// groupsByWindow reports whether a block's groups are those that it would have with the window in GROUP BY.
func groupsByWindow(block *ast.Select, call *ast.Windows) bool {
	var keys []ast.Expr
	var tellsWindow bool
	for _, term := range block.GroupBy {
		term = selected(term, block.Items)
		if ref, ok := term.(*ast.Column); ok && isWindowColumn(ref.Name) {
			tellsWindow = tellsWindow || call.Call.Name != "cumulate" || !strings.EqualFold(ref.Name, "window_start")
		} else {
			keys = append(keys, term)
		}
	}
	if !tellsWindow || slices.ContainsFunc(keys, readsWindow) {
		return false
	}
	// Sessions depend on their keys, and on the rows that WHERE rejects only afterwards.
	owner := windowsName(call)
	return call.Call.Name != "session" || block.Where == nil && slices.Equal(columnNames(keys, owner), columnNames(call.Partition, owner))
}

// selected returns the item that a term of GROUP BY names by its number or its alias, or else the term.
func selected(term ast.Expr, items []ast.SelectItem) ast.Expr {
	for i, item := range items {
		literal, isLiteral := term.(*ast.Literal)
		ref, isName := term.(*ast.Column)
		if isLiteral && literal.Text == strconv.Itoa(i+1) || isName && ref.Relation == "" && !isWindowColumn(ref.Name) && strings.EqualFold(ref.Name, item.Alias) {
			return item.Expr
		}
	}
	return term
}

// columnNames returns the set of the names of some columns of a relation, or of their fields. Any other expression has the empty name.
func columnNames[E ast.Expr](exprs []E, relation string) []string {
	names := make([]string, len(exprs))
	for i, e := range exprs {
		if ref, ok := ast.Expr(e).(*ast.Column); ok {
			names[i] = strings.ToLower(cmp.Or(ref.Relation, relation) + "." + ref.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func readsWindow(e ast.Expr) bool {
	ref, ok := e.(*ast.Column)
	return ok && isWindowColumn(ref.Name) || slices.ContainsFunc(ast.Operands(e), readsWindow)
}

// aggregatesWindow reports whether an aggregate in e reads a column of the window.
func aggregatesWindow(e ast.Expr) bool {
	if call, ok := e.(*ast.Call); ok && call.Over == nil {
		if _, isAggregate := aggregate.Docs[call.Name]; isAggregate {
			return readsWindow(e)
		}
	}
	return slices.ContainsFunc(ast.Operands(e), aggregatesWindow)
}

// boundFunctions has, by how their names end, the columns that TUMBLE_START and its kin stand for.
var boundFunctions = map[string]string{"start": "window_start", "end": "window_end", "rowtime": "window_time", "proctime": "window_time"}

func isWindowBound(call *ast.Call) bool {
	window, bound, _ := strings.Cut(call.Name, "_")
	return windowParameters[window] != nil && boundFunctions[bound] != ""
}

// windowBound binds TUMBLE_START or one of its kin, whose arguments must be those of the window in GROUP BY.
func (x exprBinder) windowBound(call *ast.Call) (expr.Expr, error) {
	g, name, window := x.grouping, strings.ToUpper(call.Name), *call
	var bound string
	window.Name, bound, _ = strings.Cut(call.Name, "_")
	if g == nil || g.window == nil {
		return nil, diag.At(call.Pos, "%s can stand only in SELECT, HAVING or ORDER BY of a query that has its window in GROUP BY, and outside aggregates", name).
			Hintf("add GROUP BY %s(…) with the same arguments", strings.ToUpper(window.Name))
	}
	if isCountWindow(&window) {
		return nil, diag.At(call.Pos, "%s does not take a window of ROWS", name).Hintf("write %s", boundFunctions[bound])
	}
	x.grouping, x.aliases = nil, nil
	time, durations, err := windowArguments(x, &window)
	if err != nil {
		return nil, err
	}
	if text := windowText(window.Name, time, durations); text != g.window.Text {
		return nil, diag.At(call.Pos, "%s speaks of %s, but GROUP BY has %s", name, text, g.window.Text).
			Hintf("give both the same arguments, or write %s", boundFunctions[bound])
	}
	if bound == "proctime" && !g.window.Of.ByClock {
		return nil, diag.At(call.Pos, "%s needs a window of PROCTIME()", name).Hintf("write window_time")
	}
	return g.windowColumn(&ast.Column{Name: boundFunctions[bound]}), nil
}
