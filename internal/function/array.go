package function

import (
	"stsql/internal/column"
	"stsql/internal/expr"
)

var arrayFunctions = []definition{
	{
		name: "list_value", aliases: []string{"list_pack"}, forms: []form{takes("", arrayOf), takes("element ANY, ...", arrayOf)},
		summary: "An array of the values. ARRAY[1, 2] and [1, 2] mean the same.",
		example: "list_value(1, 2, NULL)", result: "[1,2,null]",
	},
	{
		name: "list_extract", aliases: []string{"array_extract", "list_element"}, forms: one("array ARRAY, index BIGINT", elementAt),
		summary: "The element at an index, counted from 1, or from the end if it is negative; NULL if there is none. array[index] means the same.",
		example: "list_extract([10, 20, 30], -1)", result: "30",
	},
	{
		name: "list_slice", aliases: []string{"array_slice"}, forms: one("array ARRAY, first BIGINT, last BIGINT", arraySlice),
		summary: "The elements from one index to another, both included. array[first:last] means the same.",
		example: "list_slice([10, 20, 30], 2, -1)", result: "[20,30]",
	},
	{
		name: "array_length", aliases: []string{"cardinality"}, forms: one("array ARRAY", arrayLength),
		summary: "The number of elements, NULLs too.",
		example: "array_length([10, NULL, 30])", result: "3",
	},
}

// arrayFunc computes a row that is not NULL yet from the elements of the call's first argument.
type arrayFunc func(f *expr.Frame, row int, elements *column.Vector)

// overElements applies a function of an array. Compute treats f.Out as a rowFunc does.
func (c call) overElements(result column.Type, canFail bool, compute arrayFunc) (expr.Expr, error) {
	return expr.Apply(c.elementsFunction(result, canFail, compute), c.args...)
}

func (c call) elementsFunction(result column.Type, canFail bool, compute arrayFunc) expr.Function {
	element := c.args[0].Type().Element()
	return expr.Function{Name: c.name, Result: result, CanFail: canFail, NewKernel: func() expr.Kernel {
		elements := column.NewVector(element)
		return eachRow(canFail, func(f *expr.Frame, row int) {
			// A function that sees NULLs gets here with a NULL array, whose bytes may be anything.
			if elements.Reset(); !f.Args[0].IsNull(row) {
				elements.AppendElements(f.Args[0], row)
			}
			compute(f, row, elements)
		})
	}}
}

// setValue gives a row of f.Out the value of a row of src, as a rowFunc does.
func setValue(f *expr.Frame, row int, src *column.Vector, at int) {
	switch layout := src.Type.Layout(); {
	case src.IsNull(at):
		f.Out.SetNull(row)
	case layout == column.Texts:
		f.Out.Bytes = append(f.Out.Bytes, src.Text(at)...)
	case layout == column.Floats:
		f.Out.Floats[row] = src.Floats[at]
	default:
		f.Out.SetExact(row, src.Exact(at))
	}
}

func arrayOf(c call) (expr.Expr, error) {
	elements, err := expr.Unify(c.env, "make an array of", c.args...)
	if err != nil {
		return nil, err
	} else if len(elements) == 0 {
		return pack(c.name, column.Array(column.Null), nil)
	}
	return pack(c.name, column.Array(elements[0].Type()), elements)
}

// fromZero turns an index of an array with n elements into one from 0, which may lie outside it.
func fromZero(index, n int) int {
	if index < 0 {
		return n + index
	}
	return index - 1
}

func elementAt(c call) (expr.Expr, error) {
	return c.overElements(c.args[0].Type().Element(), false, func(f *expr.Frame, row int, elements *column.Vector) {
		if at := fromZero(count(f, 1, row, 0), elements.Len()); at < 0 || at >= elements.Len() {
			f.Out.SetNull(row)
		} else {
			setValue(f, row, elements, at)
		}
	})
}

func arraySlice(c call) (expr.Expr, error) {
	return c.overElements(c.args[0].Type(), false, func(f *expr.Frame, row int, elements *column.Vector) {
		n := elements.Len()
		for at := max(fromZero(count(f, 1, row, 0), n), 0); at <= min(fromZero(count(f, 2, row, 0), n), n-1); at++ {
			f.Out.AppendMember(elements, at)
		}
	})
}

func arrayLength(c call) (expr.Expr, error) {
	return c.overElements(column.BigInt, false, func(f *expr.Frame, row int, elements *column.Vector) {
		f.Out.Ints[row] = int64(elements.Len())
	})
}

// sharingType converts an array and a value, so that the value has the type of the elements.
func (c call) sharingType(array, value expr.Expr) (_, _ expr.Expr, err error) {
	element := expr.NewColumn("an element of "+array.String(), array.Type().Element())
	unified, err := expr.Unify(c.env, "mix", element, value)
	if err != nil {
		return nil, nil, err
	}
	array, err = expr.Cast(c.env, array, column.Array(unified[1].Type()))
	return array, unified[1], err
}
