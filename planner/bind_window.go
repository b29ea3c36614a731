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

var windowColumns = []string{"window_start", "window_end", "window_time"}

// windowParameters has each window's parameters after its time. An offset is optional.
var windowParameters = map[string][]string{
	"tumble": {"size", "offset"}, "hop": {"slide", "size", "offset"}, "cumulate": {"step", "size", "offset"}, "session": {"gap"},
}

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
	if g == nil || g.window == nil || !g.namesWindow(ref) {
		return nil
	}
	return g.window.columns()[slices.Index(windowColumns, strings.ToLower(ref.Name))]
}

func (g *grouping) namesWindow(ref *ast.Column) bool {
	return isWindowColumn(ref.Name) && (ref.Relation == "" || strings.EqualFold(ref.Relation, g.windowOwner))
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
	time, durations, err := windowArguments(b.in("a window", r.scope), call)
	if err != nil {
		return nil, err
	}
	w := newWindow()
	w.Text = windowText(call.Name, time, durations)
	switch call.Name {
	case "session":
		w.Gap, err = sessionGap(durations["gap"], r)
	case "cumulate":
		w.Step = durations["step"]
		w.Grid, err = b.cumulatedGrid(durations, w.Text)
	default:
		w.Grid, err = b.grid(durations, w.Text)
	}
	if err != nil {
		return nil, diag.Locate(err, call.Pos)
	}
	if w.Of, err = b.eventTime(r, r.sameTime(time), inputs); err != nil {
		return nil, diag.Locate(err, call.Args[0].Position())
	}
	if block.Watermark != nil && (!w.Of.Watermarked || w.Of.ByClock) {
		return nil, diag.At(block.Watermark.Pos, "this WATERMARK clause cannot apply, since %s is not the event time of a stream", time).
			Hintf("window by a stream's own column; to compute one, declare it in CREATE STREAM as name AS expression")
	}
	if err := w.allow(block.Lateness); err != nil {
		return nil, err
	}
	return w, diag.Locate(b.requireWatermark(w.Text, r, w.Of), call.Args[0].Position())
}

func windowArguments(x exprBinder, call *ast.Call) (time expr.Expr, durations map[string]calendar.Duration, err error) {
	if durations, err = windowDurations(x, call); err == nil {
		time, err = x.value(call.Args[0])
	}
	return time, durations, err
}

func windowText(name string, time expr.Expr, durations map[string]calendar.Duration) string {
	parts := []string{time.String()}
	for _, parameter := range windowParameters[name] {
		if d, given := durations[parameter]; given {
			parts = append(parts, d.String())
		}
	}
	return strings.ToUpper(name) + "(" + strings.Join(parts, ", ") + ")"
}

// allow applies ALLOWED LATENESS, which may be nil.
func (w *Window) allow(lateness *ast.Interval) error {
	if lateness == nil {
		return nil
	}
	if w.Gap > 0 {
		return diag.At(lateness.Pos, "SESSION takes no ALLOWED LATENESS, since it leaves out every behind row").
			Hintf("use a longer lag, and EMIT CHANGES to see sessions before they close")
	}
	var fixed bool
	if w.Lateness, fixed = lateness.Value.Fixed(); !fixed || w.Lateness < 0 {
		return diag.At(lateness.Pos, "ALLOWED LATENESS cannot be negative, or in months or years")
	}
	return nil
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

// windowDurations returns the arguments of a window after its time, by name.
func windowDurations(x exprBinder, call *ast.Call) (map[string]calendar.Duration, error) {
	parameters := windowParameters[call.Name]
	required := slices.DeleteFunc(slices.Clone(parameters), func(p string) bool { return p == "offset" })
	name := strings.ToUpper(call.Name)
	usage := fmt.Sprintf("write %s(time, %s), with durations such as 5 MINUTES", name, strings.Replace(strings.Join(parameters, ", "), ", offset", " [, offset]", 1))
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
