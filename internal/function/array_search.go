package function

import (
	"stsql/internal/column"
	"stsql/internal/expr"
)

var arraySearchFunctions = []definition{
	{
		name: "list_contains", aliases: []string{"array_contains", "list_has", "array_has"}, forms: one("array ARRAY, element ANY", arrayContains),
		summary: "Whether the array has the element.",
		example: "list_contains(['a', 'b'], 'b')", result: "true",
	},
	{
		name: "list_position", aliases: []string{"array_position", "list_indexof"}, forms: one("array ARRAY, element ANY", arrayPosition),
		summary: "The index of the first such element, which may be NULL. The result is NULL if there is none.",
		example: "list_position(['a', 'b'], 'b')", result: "2",
	},
	{
		name: "list_has_any", aliases: []string{"array_has_any", "arrays_overlap"}, forms: one("array ARRAY, other ARRAY", arrayHas(false)),
		summary: "Whether the array has any element of the other, NULLs aside.",
		example: "list_has_any([1, 2], [2, 3])", result: "true",
	},
	{
		name: "list_has_all", aliases: []string{"array_has_all"}, forms: one("array ARRAY, other ARRAY", arrayHas(true)),
		summary: "Whether the array has every element of the other, NULLs aside.",
		example: "list_has_all([1, 2], [2, 3])", result: "false",
	},
	{
		name: "list_distinct", aliases: []string{"array_distinct"}, forms: one("array ARRAY", arrayDistinct),
		summary: "The first of each element, without NULLs.",
		example: "list_distinct([2, 1, NULL, 2])", result: "[2,1]",
	},
	{
		name: "list_intersect", aliases: []string{"array_intersect"}, forms: one("array ARRAY, other ARRAY", arrayIntersect),
		summary: "Like list_distinct, for the elements that the other has too.",
		example: "list_intersect([1, 2, 3], [3, 2, 5])", result: "[2,3]",
	},
}

// indexOf returns the index from 1 of a row of values among the elements, or 0.
func indexOf(elements, values *column.Vector, row int) int64 {
	for i := range elements.Len() {
		if column.Same(elements, i, values, row) {
			return int64(i + 1)
		}
	}
	return 0
}

func arrayContains(c call) (_ expr.Expr, err error) {
	if c.args[0], c.args[1], err = c.sharingType(c.args[0], c.args[1]); err != nil {
		return nil, err
	}
	return c.overElements(column.Boolean, false, func(f *expr.Frame, row int, elements *column.Vector) {
		f.Out.Ints[row] = expr.Truth(indexOf(elements, f.Args[1], row) > 0)
	})
}

func arrayPosition(c call) (_ expr.Expr, err error) {
	if c.args[0], c.args[1], err = c.sharingType(c.args[0], c.args[1]); err != nil {
		return nil, err
	}
	fn := c.elementsFunction(column.BigInt, false, func(f *expr.Frame, row int, elements *column.Vector) {
		if f.Out.Ints[row] = indexOf(elements, f.Args[1], row); f.Out.Ints[row] == 0 {
			f.Out.SetNull(row)
		}
	})
	fn.SeesNulls = true
	return expr.Apply(fn, c.args...)
}

// keyOf is equal for elements that are the same.
func keyOf(elements *column.Vector, i int) string {
	var buffer [32]byte
	return string(elements.AppendOrdered(buffer[:0], i, column.Direction{}))
}

// setOf returns the keys of the elements that are not NULL.
func setOf(elements *column.Vector) map[string]bool {
	set := map[string]bool{}
	for i := range elements.Len() {
		if !elements.IsNull(i) {
			set[keyOf(elements, i)] = true
		}
	}
	return set
}

func arrayHas(all bool) binder {
	return func(c call) (_ expr.Expr, err error) {
		if c.args, err = expr.Unify(c.env, "compare", c.args...); err != nil {
			return nil, err
		}
		return c.overElements(column.Boolean, false, func(f *expr.Frame, row int, elements *column.Vector) {
			missing := setOf(f.Args[1].Elements(row))
			wanted := len(missing)
			for i := range elements.Len() {
				delete(missing, keyOf(elements, i))
			}
			if all {
				f.Out.Ints[row] = expr.Truth(len(missing) == 0)
			} else {
				f.Out.Ints[row] = expr.Truth(len(missing) < wanted)
			}
		})
	}
}

// addOnce adds the first of each element that is in the set, which it uses up.
func addOnce(out, elements *column.Vector, set map[string]bool) {
	for i := range elements.Len() {
		if key := keyOf(elements, i); set[key] {
			out.AppendMember(elements, i)
			delete(set, key)
		}
	}
}

func arrayDistinct(c call) (expr.Expr, error) {
	return c.overElements(c.args[0].Type(), false, func(f *expr.Frame, _ int, elements *column.Vector) {
		addOnce(f.Out, elements, setOf(elements))
	})
}

func arrayIntersect(c call) (_ expr.Expr, err error) {
	if c.args, err = expr.Unify(c.env, "compare", c.args...); err != nil {
		return nil, err
	}
	return c.overElements(c.args[0].Type(), false, func(f *expr.Frame, row int, elements *column.Vector) {
		addOnce(f.Out, elements, setOf(f.Args[1].Elements(row)))
	})
}
