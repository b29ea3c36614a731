package function

import (
	"slices"
	"strings"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
)

var arrayBuildFunctions = []definition{
	{
		name: "list_concat", aliases: []string{"array_concat", "list_cat", "array_cat"}, forms: one("array ARRAY, ...", arrayConcat),
		summary: "The elements of all the arrays. A NULL array counts as empty.",
		example: "list_concat([1], NULL, [2, 3])", result: "[1,2,3]",
	},
	{
		name: "list_append", aliases: []string{"array_append"}, forms: one("array ARRAY, element ANY", arrayExtended(0, 1)),
		summary: "The array, or an empty one if it is NULL, with the element at its end.",
		example: "list_append([1, 2], 3)", result: "[1,2,3]",
	},
	{
		name: "list_prepend", aliases: []string{"array_prepend"}, forms: one("element ANY, array ARRAY", arrayExtended(1, 0)),
		summary: "Likewise, with the element at its start.",
		example: "list_prepend(0, [1, 2])", result: "[0,1,2]",
	},
	{
		name: "flatten", forms: one("arrays ARRAY", flatten),
		summary: "The elements of the arrays in an array.",
		example: "flatten([[1], [], [2, 3]])", result: "[1,2,3]",
	},
	{
		name: "list_reverse", aliases: []string{"array_reverse"}, forms: one("array ARRAY", arrayReverse),
		summary: "The elements from last to first.",
		example: "list_reverse([1, 2, 3])", result: "[3,2,1]",
	},
	{
		name: "list_sort", aliases: []string{"array_sort"}, forms: one("array ARRAY [, order VARCHAR [, nulls VARCHAR]]", arraySort),
		summary: "The elements in the order 'ASC' (the default) or 'DESC', with 'NULLS LAST' (the default) or 'NULLS FIRST'.",
		example: "list_sort([2, NULL, 3, 1], 'DESC')", result: "[3,2,1,null]",
	},
	{
		name: "list_reverse_sort", aliases: []string{"array_reverse_sort"}, forms: one("array ARRAY", sorted(column.Direction{Descending: true})),
		summary: "The same as list_sort with 'DESC'.",
		example: "list_reverse_sort([2, 3, 1])", result: "[3,2,1]",
	},
	{
		name: "range", forms: seriesForms(false),
		summary: "The numbers from start, by default 0, up to but without stop. For the keyword RANGE, see OVER.",
		example: "range(0, 9, 3)", result: "[0,3,6]",
	},
	{
		name: "generate_series", forms: seriesForms(true),
		summary: "Like range, with stop.",
		example: "generate_series(0, 9, 3)", result: "[0,3,6,9]",
	},
}

// arrayConcat joins bytes: those of two arrays together are their concatenation.
func arrayConcat(c call) (_ expr.Expr, err error) {
	if c.args, err = expr.Unify(c.env, "concatenate", c.args...); err != nil {
		return nil, err
	}
	return c.seeingNulls(c.args[0].Type(), concat)
}

// arrayExtended takes the places of the two arguments, which are also their places in the result.
func arrayExtended(array, element int) binder {
	return func(c call) (_ expr.Expr, err error) {
		if c.args[array], c.args[element], err = c.sharingType(c.args[array], c.args[element]); err != nil {
			return nil, err
		}
		if c.args[element], err = arrayOf(c.inner("list_value", c.args[element])); err != nil {
			return nil, err
		}
		return arrayConcat(c.inner("list_concat", c.args...))
	}
}

func flatten(c call) (expr.Expr, error) {
	inner := c.args[0].Type().Element()
	if inner == column.Null {
		inner = c.args[0].Type()
	} else if !inner.IsArray() {
		return nil, diag.Errorf("flatten needs an array of arrays, not %s", expr.Describe(c.args[0]))
	}
	return c.overElements(inner, false, func(f *expr.Frame, _ int, arrays *column.Vector) {
		for i := range arrays.Len() {
			if !arrays.IsNull(i) {
				f.Out.Bytes = append(f.Out.Bytes, arrays.Text(i)...)
			}
		}
	})
}

func arrayReverse(c call) (expr.Expr, error) {
	return c.overElements(c.args[0].Type(), false, func(f *expr.Frame, _ int, elements *column.Vector) {
		for i := elements.Len() - 1; i >= 0; i-- {
			f.Out.AppendMember(elements, i)
		}
	})
}

func arraySort(c call) (_ expr.Expr, err error) {
	var direction column.Direction
	if direction.Descending, err = c.chooses(1, "order", "DESC", "ASC"); err != nil {
		return nil, err
	}
	if direction.NullsFirst, err = c.chooses(2, "place for NULLs", "NULLS FIRST", "NULLS LAST"); err != nil {
		return nil, err
	}
	return sorted(direction)(c)
}

// chooses reports whether an optional argument is the literal word, and not the usual one.
func (c call) chooses(arg int, what, word, usual string) (bool, error) {
	if arg >= len(c.args) {
		return false, nil
	}
	text, err := c.literal(arg, what)
	if err == nil && !strings.EqualFold(text, word) && !strings.EqualFold(text, usual) {
		err = diag.Errorf("%s has no %s %s", c.name, what, diag.Quote(text)).Hintf("write '%s' or '%s'", usual, word)
	}
	return strings.EqualFold(text, word), err
}

func sorted(direction column.Direction) binder {
	sign, nullSide := 1, 1
	if direction.Descending {
		sign = -1
	}
	if direction.NullsFirst {
		nullSide = -1
	}
	return func(c call) (expr.Expr, error) {
		return c.overElements(c.args[0].Type(), false, func(f *expr.Frame, _ int, elements *column.Vector) {
			order := column.Sequence(nil, 0, elements.Len())
			slices.SortFunc(order, func(i, j int32) int {
				if a, b := elements.IsNull(int(i)), elements.IsNull(int(j)); a || b {
					return nullSide * int(expr.Truth(a)-expr.Truth(b))
				}
				return sign * column.Compare(elements, int(i), elements, int(j))
			})
			for _, i := range order {
				f.Out.AppendMember(elements, int(i))
			}
		})
	}
}

func seriesForms(withStop bool) []form {
	bind := func(c call) (expr.Expr, error) {
		if len(c.args) == 1 {
			c.args = []expr.Expr{expr.Integer(column.BigInt, 0), c.args[0]}
		}
		if len(c.args) == 2 {
			c.args = append(c.args, expr.Integer(column.BigInt, 1))
		}
		return c.partial(column.Array(column.BigInt), func(f *expr.Frame, row int) {
			start, step := f.Args[0].Ints[row], f.Args[2].Ints[row]
			length := seriesLength(start, f.Args[1].Ints[row], step, withStop)
			if length > maxText {
				f.Fail(row, errTextTooLong)
				return
			}
			element := column.Vector{Type: column.BigInt, Ints: []int64{start}}
			for ; length > 0 && addElement(f.Out, &element, 0); length-- {
				element.Ints[0] += step
			}
		})
	}
	return []form{takes("stop BIGINT", bind), takes("start BIGINT, stop BIGINT [, step BIGINT]", bind)}
}

// seriesLength is cut to endless. It reckons without signs, as a distance may not fit an int64.
func seriesLength(start, stop, step int64, withStop bool) uint64 {
	if step < 0 {
		start, stop, step = stop, start, -step
	}
	if step == 0 || start > stop || start == stop && !withStop {
		return 0
	}
	distance := uint64(stop - start)
	if !withStop {
		distance--
	}
	return min(distance/uint64(step), endless) + 1
}
