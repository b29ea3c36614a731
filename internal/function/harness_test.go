package function

import (
	"math"
	"strings"
	"testing"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/decimal"
	"stsql/internal/expr"
)

// Arguments are Go values: nil, a bool, an int, a float64, a string, an expression or one of these.
type (
	number   string
	instant  string
	date     string
	duration string
	// literal is a string that a function needs while planning.
	literal string
)

type args = []any

// example is a call and its printed result, or "error: " and a part of its error.
type example struct {
	name string
	args args
	want string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func inZone(name string) expr.Env { return expr.Env{Zone: must(calendar.LoadZone(name))} }

var utc = expr.Env{Zone: time.UTC}

func constant(env expr.Env, value any) expr.Expr {
	switch v := value.(type) {
	case nil:
		return expr.Null(column.Null)
	case bool:
		return expr.Bool(v)
	case int:
		if v == int(int32(v)) {
			return expr.Integer(column.Int, int64(v))
		}
		return expr.Integer(column.BigInt, int64(v))
	case float64:
		return &expr.Const{Value: &column.Vector{Type: column.Double, Floats: []float64{v}}}
	case string:
		return expr.Text(v)
	case literal:
		return expr.Text(string(v))
	case number:
		return must(expr.Number(string(v)))
	case instant:
		return must(expr.Cast(env, expr.Text(string(v)), column.Timestamp))
	case date:
		return must(expr.Cast(env, expr.Text(string(v)), column.Date))
	case duration:
		return expr.NewInterval(must(calendar.ParseDuration(string(v))))
	}
	return value.(expr.Expr)
}

func array(values ...any) expr.Expr {
	e, _, _, err := prepare(utc, "list_value", values, false)
	return must(e, err)
}

// bind is Bind, with the operators too.
func bind(env expr.Env, name string, args []expr.Expr) (expr.Expr, error) {
	switch op, escape, _ := strings.Cut(name, " "); op {
	case "||":
		return Concat(env, args[0], args[1])
	case "like", "ilike":
		return Like(env, args[0], args[1], escape, op == "ilike")
	}
	return Bind(env, name, args)
}

// hostileColumn has three rows: value between two NULLs that hold what would harm a kernel.
func hostileColumn(value *column.Vector) *column.Vector {
	junk := column.NewVector(value.Type)
	switch value.Type.Layout() {
	case column.Ints:
		junk.Ints = []int64{math.MinInt64, math.MaxInt64}
	case column.Floats:
		junk.Floats = []float64{-1, math.MaxFloat64}
	case column.Wides:
		junk.Wides = []decimal.Int128{{Hi: math.MinInt64}, {Hi: math.MaxInt64}}
	case column.Texts:
		junk.AppendText([]byte("(%\xff"))
		junk.AppendText([]byte(`\`))
	}
	junk.Nulls = []bool{true, true}
	v := column.NewVector(value.Type)
	v.AppendRange(junk, 0, 1)
	v.AppendRange(value, 0, 1)
	v.AppendRange(junk, 1, 2)
	return v
}

// prepare binds a call. With asColumns its arguments come from row 1 of the batch.
func prepare(env expr.Env, name string, values args, asColumns bool) (e expr.Expr, layout []*expr.Column, b *column.Batch, err error) {
	b = &column.Batch{Rows: 3}
	operands := make([]expr.Expr, len(values))
	for i, value := range values {
		operands[i] = constant(env, value)
		_, isLiteral := value.(literal)
		if c, ok := operands[i].(*expr.Const); ok && asColumns && !isLiteral {
			layout, b.Columns = append(layout, expr.NewColumn("c", c.Type())), append(b.Columns, hostileColumn(c.Value))
			operands[i] = layout[len(layout)-1]
		}
	}
	e, err = bind(env, name, operands)
	return e, layout, b, err
}

func evaluate(t *testing.T, env expr.Env, name string, values args, asColumns bool) string {
	t.Helper()
	e, layout, batch, err := prepare(env, name, values, asColumns)
	if err != nil {
		return "error: " + err.Error()
	}
	v, faults := expr.Compile(layout, e).Eval(batch)
	if v.Len() != batch.Rows || len(faults) > 0 && !expr.CanFail(e) || len(layout) > 0 && len(faults) > 0 && faults[0].Row != 1 {
		t.Errorf("%s: %d rows, faults %v, CanFail %v", e, v.Len(), faults, expr.CanFail(e))
	}
	if len(faults) > 0 {
		return "error: " + faults[0].Err.Error()
	}
	return convert.String(v, 1, env.Zone)
}

// check runs each example with constants and again with columns.
func check(t *testing.T, env expr.Env, examples []example) {
	t.Helper()
	for _, x := range examples {
		for _, asColumns := range []bool{false, true} {
			got := evaluate(t, env, x.name, x.args, asColumns)
			part, wantsError := strings.CutPrefix(x.want, "error: ")
			if got != x.want && (!wantsError || !strings.HasPrefix(got, "error: ") || !strings.Contains(got, part)) {
				t.Errorf("%s%.60v, as columns %v: got %.200q, want %q", x.name, x.args, asColumns, got, x.want)
			}
		}
	}
}
