package expr

import (
	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/diag"
)

// NewInterval returns a constant duration.
func NewInterval(d calendar.Duration) *Interval { return &Interval{d, Integer(column.BigInt, 1)} }

// ConstDuration returns the value of e if it is a constant duration.
func ConstDuration(e Expr) (calendar.Duration, bool) {
	if interval, ok := e.(*Interval); ok {
		if count, ok := interval.Count.(*Const); ok && !count.IsNull() {
			return interval.Length.Times(count.Value.Ints[0])
		}
	}
	return calendar.Duration{}, false
}

func isTemporal(e Expr) bool { return e.Type().IsTime() || e.Type() == column.Interval }

func timeArithmetic(env Env, op string, left, right Expr) (Expr, error) {
	if (op == "+" || op == "*") && (left.Type() == column.Interval || right.Type() == column.Date) {
		left, right = right, left
	}
	interval, hasInterval := right.(*Interval)
	shifts := op == "+" || op == "-"
	switch l, r := left.Type(), right.Type(); {
	case op == "*" && hasInterval && l.IsInteger():
		count, err := Arithmetic(env, "*", interval.Count, left)
		return &Interval{interval.Length, count}, err
	case shifts && hasInterval:
		if instant, ok, err := Coerce(env, left, column.Timestamp); ok {
			if err != nil {
				return nil, err
			}
			return shift(env, op, instant, interval)
		}
	case shifts && l == column.Date && r.IsInteger():
		return shiftDate(env, op, left, right)
	case op == "-" && l == column.Date && r == column.Date:
		return Apply(infix(op, column.BigInt, subtractInts), left, right)
	}
	err := diag.Errorf("cannot compute %s %s %s", Describe(left), op, Describe(right))
	if op == "-" && left.Type().IsTime() && right.Type().IsTime() {
		return nil, err.Hintf("use date_diff('second', earlier, later), or compare the times, as in later > earlier + 5 SECONDS")
	}
	return nil, err.Hintf("a duration can be added to a time, as in ts + 5 SECONDS, and multiplied by an integer")
}

func shiftDate(env Env, op string, date, days Expr) (Expr, error) {
	instant, err := Arithmetic(env, op, date, &Interval{calendar.Duration{Days: 1}, days})
	if err != nil {
		return nil, err
	}
	return Cast(env, instant, column.Date)
}

func shift(env Env, op string, instant Expr, interval *Interval) (Expr, error) {
	length := interval.Length
	if op == "-" {
		length = length.Negate()
	}
	fn := Function{Name: op, Fixed: length, Result: column.Timestamp, CanFail: true, NewKernel: Stateless(func(f *Frame) {
		for row, instant := range f.Args[0].Ints {
			if f.Out.IsNull(row) {
				continue
			}
			d, ok := length, true
			if len(f.Args) > 1 {
				d, ok = length.Times(f.Args[1].Ints[row])
			}
			if f.Out.Ints[row] = calendar.Add(instant, d, env.Zone); !ok || !calendar.InRange(f.Out.Ints[row]) {
				f.Fail(row, diag.Errorf("overflow: %s %s %s leaves the years 1 to 9999", calendar.AppendInstant(nil, instant, env.Zone), op, interval.Length).OfKind(diag.OutOfRange))
			}
		}
	})}
	if Equal(interval.Count, Integer(column.BigInt, 1)) {
		fn.Template = "%s " + op + " " + interval.Length.String()
		return Apply(fn, instant)
	}
	fn.Template = "%s " + op + " %s * " + interval.Length.String()
	return Apply(fn, instant, interval.Count)
}
