package planner

import (
	"fmt"
	"slices"
	"strings"

	"stsql/internal/calendar"
	"stsql/internal/connector"
	"stsql/internal/diag"
	"stsql/parser/ast"
)

const countUsage = "a count window is GROUP BY TUMBLE(n ROWS [, timeout => 1 MINUTE]), or HOP(m ROWS, n ROWS) for the last n rows at every m-th"

// maxWindowRows keeps the rows of a window countable in 32 bits.
const maxWindowRows = 1_000_000_000

func isRows(e ast.Expr) bool {
	_, ok := e.(*ast.Rows)
	return ok
}

func isCountWindow(call *ast.Call) bool { return slices.ContainsFunc(call.Args, isRows) }

// countWindow binds TUMBLE or HOP of ROWS. It gives the rows of r their turns as their time.
func (b *binder) countWindow(call *ast.Call, block *ast.Select, r *relation) (w *Window, err error) {
	w = newWindow()
	if w.Count, w.Text, err = countShape(b.in("a window", r.scope), call); err != nil {
		return nil, diag.Locate(err, call.Pos)
	}
	if err := refuseUpdates(w.Text, r); err != nil {
		return nil, diag.Locate(err, call.Pos)
	}
	switch {
	case block.Lateness != nil:
		return nil, diag.At(block.Lateness.Pos, "%s takes no ALLOWED LATENESS, since no row is late for it", w.Text).Hintf("a behind row takes its turn when it arrives")
	case block.Watermark != nil && !r.hasWatermark():
		return nil, diag.At(block.Watermark.Pos, "this WATERMARK clause fits no stream of the query").
			Hintf("name a stream's own time column, as in WATERMARK FOR ts LAG 5 SECONDS")
	case w.Count.Slide > w.Count.Length:
		b.warnings = append(b.warnings, w.Text+" has a slide longer than its size, so rows in the gaps are in no window; the order is HOP(slide, size)")
	}
	if r.hasWatermark() && r.resequenced() == nil {
		var x extension
		turn, err := b.turnOf(r.times[0], &x)
		r.node, r.times = x.over(r.node), []EventTime{turn}
		return w, err
	}
	return w, nil
}

// countShape returns what a call's arguments say, and its text.
func countShape(x exprBinder, call *ast.Call) (count *Count, text string, err error) {
	name, wanted, named := strings.ToUpper(call.Name), map[string]int{"tumble": 1, "hop": 2}[call.Name], call.Named
	given := call.Args
	if wanted == 1 && len(given) == 2 && !isRows(given[1]) {
		given, named = given[:1], append([]ast.NamedArg{{Name: ast.Name{Text: "timeout"}, Value: given[1]}}, named...)
	}
	if len(given) != wanted || !isRows(given[0]) || !isRows(given[wanted-1]) || wanted > 1 && len(named) > 0 || call.Distinct || call.Filter != nil {
		return nil, "", diag.Errorf("wrong arguments for %s", name).Hintf("%s", countUsage)
	}
	var rows []int64
	var parts []string
	for _, arg := range given {
		value, err := x.value(arg.(*ast.Rows).Count)
		if err != nil {
			return nil, "", err
		}
		n, ok := constantInteger(value)
		if !ok || n < 1 || n > maxWindowRows {
			return nil, "", diag.At(arg.Position(), "the number of ROWS must be a constant whole number from 1 to %d", maxWindowRows)
		}
		rows, parts = append(rows, n), append(parts, fmt.Sprintf("%d ROWS", n))
	}
	args, err := newArguments(x, name, countUsage, named, []string{"timeout"})
	if err != nil {
		return nil, "", err
	}
	count = &Count{Slide: rows[0], Length: rows[wanted-1]}
	if count.Timeout, err = args.span("timeout"); count.Timeout > 0 {
		parts = append(parts, "timeout => "+calendar.Span(count.Timeout))
	}
	return count, name + "(" + strings.Join(parts, ", ") + ")", err
}

// counted is aggregated for a count window.
func (b *binder) counted(input *relation, node *Aggregate) (*relation, error) {
	input.node = node.Input
	t, err := b.inTurn(input, node.Keys, false)
	if err != nil {
		return nil, err
	}
	w := node.Window
	b.warnOfClock("the timeout of a count window", w.Count.Timeout, input, t)
	n := &CountWindows{Turns: t.of(node.Keys), Count: *w.Count, Window: w, Calls: node.Calls}
	if n.Timeout == 0 {
		n.TTL = b.keyTTL()
	}
	r := &relation{node: n, flow: unordered, order: t.order, times: []EventTime{{Named: w.Time, Time: w.Time}}}
	if !t.time.ByClock {
		r.order = slices.Concat([]SortKey{{Column: w.Time}}, keyOf(n.Keys).sortKeys(asExprs(n.Keys)), t.order[1:])
		// A part-filled window that only the end of input closes may be of any time ago.
		if n.patience() > 0 || !b.mayEnd(input.node) {
			r.times = []EventTime{
				{Named: w.Time, Time: w.Time, Watermarked: true},
				{Named: w.End, Time: w.End, Watermarked: true, Low: 1, High: 1},
			}
		}
	}
	for _, key := range r.order {
		if !slices.Contains(n.Columns(), key.Column) {
			n.Carried = append(n.Carried, key.Column)
		}
	}
	return r, nil
}

// mayEnd reports whether a node's input can come to an end, as even an endless pipe can.
func (b *binder) mayEnd(node Node) bool {
	if !b.isEndless(node) {
		return true
	}
	switch n := node.(type) {
	case *Scan:
		pipe, ok := n.Source.(connector.Ender)
		return ok && pipe.MayEnd()
	case *Join:
		return b.mayEnd(n.Left.Node) && (n.Lookup || b.mayEnd(n.Right.Node))
	}
	return !slices.ContainsFunc(node.inputs(), func(input Node) bool { return !b.mayEnd(input) })
}
