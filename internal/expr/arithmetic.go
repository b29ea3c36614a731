package expr

import (
	"math"
	"math/bits"
	"time"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/decimal"
	"stsql/internal/diag"
)

func infix(op string, result column.Type, kernel Kernel) Function {
	template := "%s " + op + " %s"
	if op == "%" {
		template = "%s %% %s"
	}
	return Function{Name: op, Template: template, Result: result, NewKernel: Stateless(kernel)}
}

// Arithmetic applies +, -, *, /, DIV or %.
func Arithmetic(env Env, op string, left, right Expr) (Expr, error) {
	if isTemporal(left) || isTemporal(right) {
		return timeArithmetic(env, op, left, right)
	}
	args, err := numbers(env, op, left, right)
	if err != nil {
		return nil, err
	}
	l, r := args[0].Type(), args[1].Type()
	var fn Function
	switch common, _ := commonType(l, r); {
	case common == column.Double || op == "/":
		l, r = column.Double, column.Double
		fn = infix(op, column.Double, doubleKernel(op))
	case common.IsInteger():
		l, r = common, common
		fn = infix(op, common, integerKernel(op))
	default:
		if fn, l, r, err = decimalArithmetic(op, l.AsDecimal(), r.AsDecimal()); err != nil {
			return nil, err
		}
	}
	fn.CanFail = op != "%"
	for i, t := range []column.Type{l, r} {
		if args[i], err = Cast(env, args[i], t); err != nil {
			return nil, err
		}
	}
	result, err := Apply(fn, args...)
	if err == nil && op == "DIV" && !fn.Result.IsInteger() {
		return Cast(env, result, column.BigInt)
	}
	return result, err
}

// numbers reads NULL and string literals as numbers and refuses operands that are none.
func numbers(env Env, op string, operands ...Expr) ([]Expr, error) {
	args := make([]Expr, len(operands))
	for i, operand := range operands {
		arg, err := adoptLiteral(env, operand, column.Int)
		if operand.Type() == column.Null {
			arg = Null(column.Int)
		}
		if err != nil || !arg.Type().IsNumber() {
			refusal := diag.Errorf("%s needs numbers, not %s", op, Describe(operand))
			if operand.Type() == column.Varchar {
				refusal.Hint = "convert it with CAST(… AS DOUBLE), or join texts with ||"
			}
			return nil, refusal
		}
		args[i] = arg
	}
	return args, nil
}

// Sign applies a - or a + that stands before an operand.
func Sign(env Env, op string, operand Expr) (Expr, error) {
	if interval, ok := operand.(*Interval); ok {
		if op == "-" {
			interval = &Interval{interval.Length.Negate(), interval.Count}
		}
		return interval, nil
	}
	args, err := numbers(env, op, operand)
	if err != nil {
		return nil, err
	}
	if op == "+" {
		return args[0], nil
	}
	t := args[0].Type()
	return Apply(Function{Name: "-", Template: "-%s", Result: t, NewKernel: Stateless(negate), CanFail: t.IsInteger()}, args...)
}

func negate(f *Frame) {
	for row := range f.Rows {
		if f.Out.Type == column.Double {
			f.Out.Floats[row] = -f.Args[0].Floats[row]
			continue
		}
		n := f.Args[0].Exact(row).Neg()
		if f.Out.SetExact(row, n); !f.Out.Type.Holds(n) {
			f.Fail(row, diag.Errorf("overflow: %s does not fit %s", n.Append(nil, 0), f.Out.Type).OfKind(diag.OutOfRange))
		}
	}
}

func (f *Frame) overflow(row int, op string) {
	if f.Out.IsNull(row) {
		return
	}
	err := diag.Errorf("overflow: %s %s %s does not fit %s",
		convert.String(f.Args[0], row, time.UTC), op, convert.String(f.Args[1], row, time.UTC), f.Out.Type).OfKind(diag.OutOfRange)
	if f.Out.Type.IsInteger() {
		err.Hint = "CAST an operand to a wider type"
	} else if f.Out.Type.IsExact() {
		err.Hint = "CAST an operand to a smaller scale or to DOUBLE"
	}
	f.Fail(row, err)
}

func integerKernel(op string) Kernel {
	compute := map[string]Kernel{"+": addInts, "-": subtractInts, "*": multiplyInts, "DIV": divideInts, "%": remainderInts}[op]
	return func(f *Frame) {
		compute(f)
		if f.Out.Type != column.Int {
			return
		}
		for row, n := range f.Out.Ints {
			if n != int64(int32(n)) {
				f.overflow(row, op)
			}
		}
	}
}

func addInts(f *Frame) {
	for row, a := range f.Args[0].Ints {
		b := f.Args[1].Ints[row]
		if f.Out.Ints[row] = a + b; (a+b^a)&(a+b^b) < 0 {
			f.overflow(row, "+")
		}
	}
}

func subtractInts(f *Frame) {
	for row, a := range f.Args[0].Ints {
		b := f.Args[1].Ints[row]
		if f.Out.Ints[row] = a - b; (a^b)&(a-b^a) < 0 {
			f.overflow(row, "-")
		}
	}
}

func multiplyInts(f *Frame) {
	for row, a := range f.Args[0].Ints {
		b := f.Args[1].Ints[row]
		unsignedHigh, low := bits.Mul64(uint64(a), uint64(b))
		high := int64(unsignedHigh) - a>>63&b - b>>63&a
		if f.Out.Ints[row] = int64(low); high != int64(low)>>63 {
			f.overflow(row, "*")
		}
	}
}

func divideInts(f *Frame) {
	for row, a := range f.Args[0].Ints {
		switch b := f.Args[1].Ints[row]; {
		case b == 0:
			f.Out.SetNull(row)
		case b == -1 && a == math.MinInt64:
			f.overflow(row, "DIV")
		default:
			f.Out.Ints[row] = a / b
		}
	}
}

func remainderInts(f *Frame) {
	for row, a := range f.Args[0].Ints {
		if b := f.Args[1].Ints[row]; b == 0 {
			f.Out.SetNull(row)
		} else {
			f.Out.Ints[row] = a % b
		}
	}
}

func doubleKernel(op string) Kernel {
	divides := op == "/" || op == "DIV" || op == "%"
	return func(f *Frame) {
		a, b, out := f.Args[0].Floats, f.Args[1].Floats, f.Out.Floats
		computeDoubles(op, a, b, out)
		for row, x := range out {
			if divides && b[row] == 0 {
				f.Out.SetNull(row)
			} else if math.IsInf(x, 0) && !math.IsInf(a[row], 0) && !math.IsInf(b[row], 0) {
				f.overflow(row, op)
			}
		}
	}
}

func computeDoubles(op string, a, b, out []float64) {
	switch op {
	case "+":
		for i := range out {
			out[i] = a[i] + b[i]
		}
	case "-":
		for i := range out {
			out[i] = a[i] - b[i]
		}
	case "*":
		for i := range out {
			out[i] = a[i] * b[i]
		}
	case "/":
		for i := range out {
			out[i] = a[i] / b[i]
		}
	case "DIV":
		for i := range out {
			out[i] = math.Trunc(a[i] / b[i])
		}
	case "%":
		for i := range out {
			out[i] = math.Mod(a[i], b[i])
		}
	}
}

// decimalArithmetic returns the operator and the types that its operands must be cast to.
func decimalArithmetic(op string, l, r column.Type) (fn Function, left, right column.Type, err error) {
	common, _ := commonType(l, r)
	result := common
	switch op {
	case "+", "-":
		result = column.Decimal(common.Precision+1, common.Scale)
	case "DIV":
		result = column.Decimal(common.Precision, 0)
	case "*":
		result = column.Decimal(l.Precision+r.Precision, l.Scale+r.Scale)
		if result.Scale > decimal.MaxDigits {
			err = diag.Errorf("%s * %s needs more than %d digits after the point", l, r, decimal.MaxDigits).
				Hintf("CAST an operand to a smaller scale or to DOUBLE")
		}
	}
	if op != "*" {
		l, r = common, common
	}
	if result.Layout() == column.Ints {
		return infix(op, result, integerKernel(op)), l, r, err
	}
	return infix(op, result, wideKernel(op)), l, r, err
}

func wideKernel(op string) Kernel {
	return func(f *Frame) {
		for row := range f.Rows {
			a, b := f.Args[0].Exact(row), f.Args[1].Exact(row)
			n, fits := decimal.Int128{}, true
			switch {
			case op == "+":
				n = a.Add(b)
			case op == "-":
				n = a.Add(b.Neg())
			case op == "*":
				n, fits = a.Mul(b)
			case b.Sign() == 0:
				f.Out.SetNull(row)
			case op == "DIV":
				n, _ = a.QuoRem(b)
			default:
				_, n = a.QuoRem(b)
			}
			if f.Out.Wides[row] = n; !fits || !n.Fits(decimal.MaxDigits) {
				f.overflow(row, op)
			}
		}
	}
}
