package expr

import (
	"cmp"
	"math"
	"strings"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/decimal"
	"stsql/internal/diag"
)

// Cast converts e to a type. A value that does not convert is an error of its row.
func Cast(env Env, e Expr, to column.Type) (Expr, error) {
	from := e.Type()
	if _, isConst := e.(*Const); isConst && from == column.Null {
		return Null(to), nil
	}
	if from == to {
		return e, nil
	}
	if err := RequireValue(e); err != nil {
		return nil, err
	}
	fn := Function{Name: "CAST", Template: castTemplate("CAST", to), Result: to}
	fn.NewKernel, fn.CanFail = castKernel(from, to, env.Zone)
	if fn.NewKernel == nil {
		err := diag.Errorf("cannot cast %s to %s", Describe(e), to).OfKind(diag.WrongType)
		if from.IsTime() && to.IsNumber() {
			err.Hint = "use epoch(…) for seconds or epoch_ms(…) for milliseconds"
		} else if from.IsRow() && to.IsRow() {
			err.Hint = "fields are matched by name or, if no name is in both, by position"
		}
		return nil, err
	}
	if _, isConst := e.(*Const); fn.CanFail && !isConst {
		fn.NewKernel = naming(e, fn.NewKernel)
	}
	return Apply(fn, e)
}

func castTemplate(name string, to column.Type) string {
	return name + "(%s AS " + strings.ReplaceAll(to.String(), "%", "%%") + ")"
}

// naming makes the errors of a cast say what was cast.
func naming(operand Expr, newKernel func() Kernel) func() Kernel {
	return func() Kernel {
		cast := newKernel()
		return func(f *Frame) {
			cast(f)
			for i, fault := range f.faults {
				err := diag.From(fault.Err)
				if c, ok := operand.(*Column); ok {
					err.Message = "column " + c.Name + ": " + err.Message
				}
				err.Hint = cmp.Or(err.Hint, "TRY_CAST gives NULL for such values, and SET on_error = 'skip' leaves out their rows")
				f.faults[i].Err = err
			}
		}
	}
}

// TryCast is Cast, with NULL for a value that does not convert.
func TryCast(env Env, e Expr, to column.Type) (Expr, error) {
	if _, err := Cast(env, e, to); err != nil {
		return nil, err
	}
	newKernel, canFail := castKernel(e.Type(), to, env.Zone)
	if !canFail || e.Type() == to {
		return Cast(env, e, to)
	}
	return Apply(Function{Name: "TRY_CAST", Template: castTemplate("TRY_CAST", to), Result: to, NewKernel: func() Kernel {
		cast := newKernel()
		return func(f *Frame) {
			cast(f)
			f.faults = f.faults[:0]
		}
	}}, e)
}

func castKernel(from, to column.Type, zone *time.Location) (newKernel func() Kernel, canFail bool) {
	switch {
	case from == column.Null:
		return Stateless(func(f *Frame) { f.Out.Reset(); f.Out.AppendNulls(f.Rows) }), false
	case to == column.Null:
		return nil, false
	case from == column.Varchar:
		return func() Kernel { return newTextParser(convert.NewParser(zone).Column) }, true
	case to == column.Varchar:
		return Stateless(formatValues(zone)), false
	case from == column.JSON:
		return func() Kernel { return newTextParser(convert.NewParser(zone).FromJSON) }, true
	case to == column.JSON:
		return Stateless(formatJSON(zone)), false
	case from.IsArray() && to.IsArray():
		return arrayCast(from, to, zone)
	case from.IsRow() && to.IsRow():
		return rowCast(from, to, zone)
	case from == column.Int && to == column.BigInt, from == column.Boolean && to.IsInteger():
		return Stateless(func(f *Frame) { copy(f.Out.Ints, f.Args[0].Ints) }), false
	case from.IsExact() && to.IsExact():
		widens := to.Kind == column.KindDecimal && to.WholeDigits() >= from.WholeDigits() && to.Scale >= from.Scale
		if widens && to.Layout() == column.Ints {
			return Stateless(widenNarrow), false
		}
		return Stateless(rescale), !widens
	case from.IsExact() && to == column.Double:
		return Stateless(exactToDouble), false
	case from == column.Double && to.IsExact():
		return Stateless(doubleToExact), true
	case from.IsNumber() && to == column.Boolean:
		return Stateless(numberToBoolean), false
	case from.IsNumber() && to == column.Timestamp:
		return Stateless(epochToInstant), true
	case from.IsTime() && to.IsTime():
		return Stateless(convertTimes(zone)), false
	}
	return nil, false
}

// OutOfRange makes a row an error because its first argument does not fit the result's type.
func (f *Frame) OutOfRange(row int) {
	if !f.Out.IsNull(row) {
		f.Fail(row, diag.Errorf("%s is out of range for %s", convert.String(f.Args[0], row, time.UTC), f.Out.Type).OfKind(diag.OutOfRange))
	}
}

func newTextParser(parse func(*column.Vector, []byte, []convert.Span, []column.Fault) []column.Fault) Kernel {
	var spans []convert.Span
	return func(f *Frame) {
		texts := f.Args[0]
		spans = column.Resize(spans, f.Rows)
		for row := range spans {
			spans[row] = convert.Span{Start: int32(texts.Offsets[row]), End: int32(texts.Offsets[row+1])}
			if texts.Offsets[row+1] > math.MaxInt32 {
				f.Fail(row, diag.Errorf("one batch has more than 2 GiB of text to cast").Hintf("SET batch_size to a smaller number"))
			}
			if f.Out.IsNull(row) {
				spans[row] = convert.Missing
			}
		}
		f.faults = parse(f.Out, texts.Bytes, spans, f.faults)
	}
}

func formatValues(zone *time.Location) Kernel {
	return func(f *Frame) {
		for row := range f.Rows {
			if !f.Out.IsNull(row) {
				f.Out.Bytes = convert.Append(f.Out.Bytes, f.Args[0], row, zone)
			}
			f.Out.EndText()
		}
	}
}

func widenNarrow(f *Frame) {
	factor := decimal.Pow10(f.Out.Type.Scale - f.Args[0].Type.Scale)
	for row, n := range f.Args[0].Ints {
		f.Out.Ints[row] = n * factor
	}
}

func rescale(f *Frame) {
	places := f.Out.Type.Scale - f.Args[0].Type.Scale
	for row := range f.Rows {
		n, fits := f.Args[0].Exact(row).Shift(places)
		if f.Out.SetExact(row, n); !fits || !f.Out.Type.Holds(n) {
			f.OutOfRange(row)
		}
	}
}

func exactToDouble(f *Frame) {
	for row := range f.Rows {
		f.Out.Floats[row] = f.Args[0].Exact(row).Float(f.Args[0].Type.Scale)
	}
}

func doubleToExact(f *Frame) {
	for row, x := range f.Args[0].Floats {
		var n decimal.Int128
		var fits bool
		if f.Out.Type.IsInteger() {
			// Halves go to the even neighbour, as in PostgreSQL and DuckDB.
			n, fits = decimal.From(int64(math.RoundToEven(x))), x >= math.MinInt64 && x < math.MaxInt64
		} else {
			n, fits = decimal.FromFloat(x, f.Out.Type.Scale)
		}
		if f.Out.SetExact(row, n); !fits || !f.Out.Type.Holds(n) {
			f.OutOfRange(row)
		}
	}
}

func numberToBoolean(f *Frame) {
	for row := range f.Rows {
		if arg := f.Args[0]; arg.Type == column.Double {
			f.Out.Ints[row] = Truth(arg.Floats[row] != 0)
		} else {
			f.Out.Ints[row] = Truth(arg.Exact(row).Sign() != 0)
		}
	}
}

func epochToInstant(f *Frame) {
	const doubleScale = 6
	for row := range f.Rows {
		var number decimal.Int128
		scale, fits := f.Args[0].Type.Scale, true
		if f.Args[0].Type == column.Double {
			scale = doubleScale
			number, fits = decimal.FromFloat(f.Args[0].Floats[row], scale)
		} else {
			number = f.Args[0].Exact(row)
		}
		instant, inRange := convert.Epoch(number, scale, nil)
		if f.Out.Ints[row] = instant; !fits || !inRange {
			f.Fail(row, new(convert.Parser).Unreadable(convert.Append(nil, f.Args[0], row, time.UTC), column.Timestamp))
		}
	}
}

func convertTimes(zone *time.Location) Kernel {
	return func(f *Frame) {
		for row, n := range f.Args[0].Ints {
			if f.Out.Type == column.Date {
				f.Out.Ints[row] = calendar.FloorDiv(calendar.ToWall(n, zone), calendar.Day)
			} else {
				f.Out.Ints[row] = calendar.FromWall(n*calendar.Day, zone)
			}
		}
	}
}
