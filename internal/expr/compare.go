package expr

import (
	"bytes"
	"encoding/binary"

	"stsql/internal/column"
	"stsql/internal/decimal"
)

// outcomes is each comparison's result when its left side is less, equal and greater.
var outcomes = map[string][3]int64{
	"=": {0, 1, 0}, "<>": {1, 0, 1}, "<": {1, 0, 0}, "<=": {1, 1, 0}, ">": {0, 0, 1}, ">=": {0, 1, 1},
}

// Compare applies =, <>, <, <=, >, >= or IS DISTINCT FROM.
func Compare(env Env, op string, left, right Expr) (Expr, error) {
	outcome, isOrdering := outcomes[op]
	if l, r := left.Type(), right.Type(); isOrdering && l.IsExact() && r.IsExact() &&
		max(l.WholeDigits(), r.WholeDigits())+max(l.Scale, r.Scale) > decimal.MaxDigits {
		return Apply(infix(op, column.Boolean, compareAcrossScales(outcome)), left, right)
	}
	args, err := Unify(env, "compare", left, right)
	if err != nil {
		return nil, err
	}
	if isOrdering {
		return Apply(infix(op, column.Boolean, compareKernel(outcome)), args...)
	}
	fn := infix(op, column.Boolean, func(f *Frame) {
		for row := range f.Rows {
			f.Out.Ints[row] = Truth(!column.Same(f.Args[0], row, f.Args[1], row))
		}
	})
	fn.SeesNulls = true
	return Apply(fn, args...)
}

func compareKernel(outcome [3]int64) Kernel {
	return func(f *Frame) {
		a, b, out := f.Args[0], f.Args[1], f.Out.Ints
		switch layout := a.Type.Layout(); {
		case layout == column.Ints:
			as, bs := a.Ints[:len(out)], b.Ints[:len(out)]
			for row := range out {
				out[row] = outcome[Truth(as[row] >= bs[row])+Truth(as[row] > bs[row])]
			}
		case layout == column.Texts && outcome[0] == outcome[2]:
			for row := range out {
				out[row] = outcome[Truth(bytes.Equal(a.Text(row), b.Text(row)))]
			}
		default:
			for row := range out {
				out[row] = outcome[1+column.Compare(a, row, b, row)]
			}
		}
	}
}

// compareAcrossScales compares exact numbers that no one type can hold both of.
func compareAcrossScales(outcome [3]int64) Kernel {
	return func(f *Frame) {
		coarse, fine, direction := f.Args[0], f.Args[1], 1
		if coarse.Type.Scale > fine.Type.Scale {
			coarse, fine, direction = fine, coarse, -1
		}
		for row := range f.Rows {
			order := coarse.Exact(row).Sign() // decides if it is too great to be scaled
			if scaled, fits := coarse.Exact(row).Shift(fine.Type.Scale - coarse.Type.Scale); fits {
				order = scaled.Compare(fine.Exact(row))
			}
			f.Out.Ints[row] = outcome[1+direction*order]
		}
	}
}

// In applies operand IN (list).
func In(env Env, operand Expr, list []Expr) (Expr, error) {
	args, err := Unify(env, "compare", append([]Expr{operand}, list...)...)
	if err != nil {
		return nil, err
	}
	var constants []*Const
	var tests []Expr
	for _, item := range args[1:] {
		if c, ok := item.(*Const); ok && !c.IsNull() {
			constants = append(constants, c)
			continue
		}
		test, err := Compare(env, "=", args[0], item)
		if err != nil {
			return nil, err
		}
		tests = append(tests, test)
	}
	if len(constants) > 0 {
		test, err := inConstants(args[0], constants)
		if err != nil {
			return nil, err
		}
		tests = append(tests, test)
	}
	return Logic("OR", tests...)
}

func inConstants(operand Expr, constants []*Const) (Expr, error) {
	set := make(map[string]bool, len(constants))
	for _, c := range constants {
		set[string(appendKey(nil, c.Value, 0))] = true
	}
	template := "%s IN (" + escapeTemplate(Strings(constants)...) + ")"
	return Apply(Function{Name: "IN", Template: template, Fixed: constants, Result: column.Boolean, NewKernel: Stateless(func(f *Frame) {
		var key []byte
		for row := range f.Rows {
			key = appendKey(key[:0], f.Args[0], row)
			f.Out.Ints[row] = Truth(set[string(key)])
		}
	})}, operand)
}

// appendKey writes bytes that are equal for equal values of one type.
func appendKey(dst []byte, v *column.Vector, row int) []byte {
	switch v.Type.Layout() {
	case column.Texts:
		return append(dst, v.Text(row)...)
	case column.Wides:
		return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, v.Wides[row].Lo), uint64(v.Wides[row].Hi))
	}
	return binary.BigEndian.AppendUint64(dst, v.OrderPrefix(row))
}
