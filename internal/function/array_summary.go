package function

import (
	"stsql/internal/aggregate"
	"stsql/internal/column"
	"stsql/internal/expr"
)

var arraySummaryFunctions = []definition{
	arrayAggregate("count", "The number of elements that are not NULL.", "3"),
	arrayAggregate("sum", "The total of the elements. Like those below it skips NULLs, and is NULL if none are left.", "9"),
	arrayAggregate("avg", "The mean, as a DOUBLE.", "3"),
	arrayAggregate("min", "The least element.", "1", "array_min"),
	arrayAggregate("max", "The greatest element.", "6", "array_max"),
	{
		name: "array_to_string", aliases: []string{"array_join"}, forms: one("array ARRAY, separator VARCHAR", arrayToString),
		summary: "Joins the elements as text, leaving out NULLs. It is NULL if there are only NULLs.",
		example: "array_to_string([1, NULL, 3], '-')", result: "1-3",
	},
}

// arrayAggregate makes a function of an aggregate, with each array as a group.
func arrayAggregate(name, summary, result string, aliases ...string) definition {
	bind := func(c call) (expr.Expr, error) {
		element := c.args[0].Type().Element()
		fn, err := aggregate.Resolve(name, element, false)
		if err != nil {
			return nil, err
		}
		canOverflow := name == "sum" || name == "avg"
		return expr.Apply(expr.Function{Name: c.name, Result: fn.Result, CanFail: canOverflow, NewKernel: func() expr.Kernel {
			return eachRow(canOverflow, aggregateElements(fn, element))
		}}, c.args...)
	}
	return definition{"list_" + name, aliases, one("array ARRAY", bind), summary, "list_" + name + "([2, NULL, 6, 1])", result}
}

func aggregateElements(fn aggregate.Function, element column.Type) rowFunc {
	state, elements, result := fn.New(), column.NewVector(element), column.NewVector(fn.Result)
	var zeros []int32 // there is one group
	return func(f *expr.Frame, row int) {
		elements.Reset()
		elements.AppendElements(f.Args[0], row)
		zeros = column.Extend(zeros, max(elements.Len(), 1))
		state.Reset()
		state.Grow(1)
		state.Update(zeros[:elements.Len()], elements, nil)
		result.Reset()
		if faults := state.Finish(zeros[:1], result); len(faults) > 0 {
			f.Fail(row, faults[0].Err)
		} else {
			setValue(f, row, result, 0)
		}
	}
}

func arrayToString(c call) (_ expr.Expr, err error) {
	if c.args[0], err = expr.Cast(c.env, c.args[0], textArray); err != nil {
		return nil, err
	}
	return c.overElements(column.Varchar, true, func(f *expr.Frame, row int, elements *column.Vector) {
		added := false
		for i := range elements.Len() {
			if elements.IsNull(i) {
				continue
			}
			if added {
				add(f.Out, f.Args[1].Text(row))
			}
			add(f.Out, elements.Text(i))
			added = true
		}
		if !added && elements.Len() > 0 {
			f.Out.SetNull(row)
		}
	})
}
