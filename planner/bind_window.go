package planner

import (
	"fmt"
	"slices"
	"strings"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/parser/ast"
)

// maxWindowsPerRow bounds size/slide, and with it the output that one row can cause.
const maxWindowsPerRow = 1_000_000

var windowColumns = []string{"window_start", "window_end", "window_time"}

// windowParameters has each window's parameters after its time. The last is optional.
var windowParameters = map[string][]string{"tumble": {"size", "offset"}, "hop": {"slide", "size", "offset"}}

func isWindow(call *ast.Call) bool { return windowParameters[call.Name] != nil }

func isWindowColumn(name string) bool { return slices.Contains(windowColumns, strings.ToLower(name)) }

func findWindow(block *ast.Select) *ast.Call {
	for _, e := range block.GroupBy {
		if call, ok := e.(*ast.Call); ok && isWindow(call) {
			return call
		}
	}
	return nil
}

// windowColumn returns the column of the window that ref names, or nil.
func (g *grouping) windowColumn(ref *ast.Column) *expr.Column {
	if g == nil || g.window == nil || ref.Relation != "" || !isWindowColumn(ref.Name) {
		return nil
	}
	return []*expr.Column{g.window.Start, g.window.End, g.window.Time}[slices.Index(windowColumns, strings.ToLower(ref.Name))]
}

func newWindow() *Window {
	return &Window{
		Start: expr.NewColumn(windowColumns[0], column.Timestamp),
		End:   expr.NewColumn(windowColumns[1], column.Timestamp),
		Time:  expr.NewColumn(windowColumns[2], column.Timestamp),
	}
}

func (b *binder) window(call *ast.Call, block *ast.Select, r *relation, inputs *extension) (*Window, error) {
	if isCountWindow(call) {
		return b.countWindow(call, block, r)
	}
	x := b.in("a window", r.scope)
	durations, err := windowDurations(x, call)
	if err != nil {
		return nil, err
	}
	time, err := x.value(call.Args[0])
	if err != nil {
		return nil, err
	}
	w := newWindow()
	parts := []string{time.String()}
	for _, name := range windowParameters[call.Name] {
		if d, given := durations[name]; given {
			parts = append(parts, d.String())
		}
	}
	w.Text = strings.ToUpper(call.Name) + "(" + strings.Join(parts, ", ") + ")"
	if w.Grid, err = b.grid(durations, w.Text); err != nil {
		return nil, diag.Locate(err, call.Pos)
	}
	if w.Of, err = b.eventTime(r, r.sameTime(time), inputs); err != nil {
		return nil, diag.Locate(err, call.Args[0].Position())
	}
	if block.Watermark != nil && (!w.Of.Watermarked || w.Of.ByClock) {
		return nil, diag.At(block.Watermark.Pos, "this WATERMARK clause cannot apply, since %s is not the event time of a stream", time).
			Hintf("window by a stream's own column; to compute one, declare it in CREATE STREAM as name AS expression")
	}
	if lateness := block.Lateness; lateness != nil {
		var fixed bool
		if w.Lateness, fixed = lateness.Value.Fixed(); !fixed || w.Lateness < 0 {
			return nil, diag.At(lateness.Pos, "ALLOWED LATENESS cannot be negative, or in months or years")
		}
	}
	return w, diag.Locate(b.requireWatermark(w.Text, r, w.Of), call.Args[0].Position())
}

// sameTime returns the event time of an outer join if e spells it out as COALESCE(a.ts, b.ts).
func (r *relation) sameTime(e expr.Expr) expr.Expr {
	for _, t := range r.times {
		if t.spelledOut != nil && expr.Equal(e, t.spelledOut) {
			return t.Time
		}
	}
	return e
}

func (b *binder) grid(durations map[string]calendar.Duration, text string) (calendar.Grid, error) {
	size := durations["size"]
	slide, hops := durations["slide"]
	if !hops {
		slide = size
	}
	offset, fixed := durations["offset"].Fixed()
	if !fixed {
		return calendar.Grid{}, diag.Errorf("a window's offset cannot be in months or years").Hintf("write it in days")
	}
	grid, ok := calendar.NewGrid(slide, size, offset, b.Expr.Zone)
	switch {
	case !ok:
		return grid, diag.Errorf("a window cannot mix months or years with shorter units, since their length varies").Hintf("write both in days")
	case grid.Size/grid.Slide > maxWindowsPerRow:
		return grid, diag.Errorf("each row would be in %d windows, and the limit is %d", grid.Size/grid.Slide, maxWindowsPerRow).
			Hintf("use a longer slide")
	case grid.Slide > grid.Size:
		b.warnings = append(b.warnings, fmt.Sprintf(
			"%s has a slide longer than its size, so rows in the gaps are in no window; the order is HOP(time, slide, size)", text))
	}
	return grid, nil
}

// windowDurations returns the arguments of a window after its time, by name.
func windowDurations(x exprBinder, call *ast.Call) (map[string]calendar.Duration, error) {
	parameters := windowParameters[call.Name]
	required := parameters[:len(parameters)-1]
	name := strings.ToUpper(call.Name)
	usage := fmt.Sprintf("write %s(time, %s [, offset]), with durations such as 5 MINUTES", name, strings.Join(required, ", "))
	if len(call.Args) == 0 || len(call.Args) > 1+len(parameters) || call.Distinct || call.Filter != nil {
		return nil, diag.At(call.Pos, "wrong arguments for %s", name).Hintf("%s", usage)
	}
	var args []ast.NamedArg
	for i, arg := range call.Args[1:] {
		args = append(args, ast.NamedArg{Name: ast.Name{Text: parameters[i]}, Value: arg})
	}
	durations := map[string]calendar.Duration{}
	for _, arg := range append(args, call.Named...) {
		parameter := strings.ToLower(arg.Name.Text)
		if !slices.Contains(parameters, parameter) {
			return nil, diag.At(arg.Name.Pos, "%s has no argument %s", name, parameter).Hintf("%s", usage).Suggest(parameter, parameters)
		}
		if _, repeated := durations[parameter]; repeated {
			return nil, diag.At(arg.Name.Pos, "%s has two values for its %s", name, parameter)
		}
		value, err := x.bind(arg.Value)
		if err != nil {
			return nil, err
		}
		d, ok := expr.ConstDuration(value)
		if !ok {
			return nil, diag.At(arg.Value.Position(), "the %s of %s must be a constant duration", parameter, name).Hintf("%s", usage)
		}
		if parameter != "offset" && (d.Longest() <= 0 || min(d.Months, d.Days, d.Micros) < 0) {
			return nil, diag.At(arg.Value.Position(), "the %s of %s must be greater than zero", parameter, name)
		}
		durations[parameter] = d
	}
	for _, parameter := range required {
		if _, given := durations[parameter]; !given {
			return nil, diag.At(call.Pos, "%s lacks its %s", name, parameter).Hintf("%s", usage)
		}
	}
	return durations, nil
}
