package function

import (
	"fmt"
	"strings"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
)

// Field applies the dot: it takes a field of a ROW, or a member of a JSON object.
func Field(env expr.Env, operand expr.Expr, name string) (expr.Expr, error) {
	template := "%s." + strings.ReplaceAll(column.QuoteField(name), "%", "%%")
	if operand.Type() == column.JSON {
		c := call{env, ".", []expr.Expr{operand}}
		fn := c.function(column.JSON, false, func(f *expr.Frame, row int) { appendJSON(f, row, jsonPath{{key: name}}) })
		fn.Template = template
		return expr.Apply(fn, operand)
	}
	if !operand.Type().IsRow() {
		err := diag.Errorf("%s has no field %s: it is neither a ROW nor JSON", expr.Describe(operand), name)
		if operand.Type().IsArray() {
			err.Hint = "pick an element first, as in items[1].name, or take each with UNNEST"
		} else if operand.Type() == column.Varchar {
			err.Hint = "if it holds JSON, write text ->> '" + name + "'"
		}
		return nil, err
	}
	fields := operand.Type().Fields()
	index := column.FindField(fields, name)
	if index < 0 {
		return nil, diag.Errorf("%s has no field %s", diag.Shorten(operand.String(), 60), name).
			Hintf("its fields are %s", diag.List(column.Names(fields))).Suggest(name, column.Names(fields))
	}
	template = "%s." + strings.ReplaceAll(column.QuoteField(fields[index].Name), "%", "%%")
	return expr.Apply(expr.Function{Name: ".", Template: template, Fixed: fields[index].Name, Result: fields[index].Type, NewKernel: func() expr.Kernel {
		vectors := column.NewBatch(column.Types(fields[:index+1]))
		return func(f *expr.Frame) {
			vectors.Reset()
			for row := range f.Rows {
				column.AppendFields(vectors.Columns, f.Args[0], row)
			}
			*f.Out, *vectors.Columns[index] = *vectors.Columns[index], *f.Out
		}
	}}, operand)
}

// Subscript applies operand[index] to an array, a ROW or JSON.
func Subscript(env expr.Env, operand, index expr.Expr) (expr.Expr, error) {
	name, isName := expr.ConstText(index)
	switch t := operand.Type(); {
	case t.IsRow() && !isName:
		return nil, diag.Errorf("the subscript of a ROW must be the name of a field in single quotes, not %s", expr.Describe(index))
	case t.IsRow():
		return Field(env, operand, name)
	case t == column.JSON:
		return Bind(env, "json_extract", []expr.Expr{operand, index})
	case t.IsArray() || t == column.Null:
		return Bind(env, "list_extract", []expr.Expr{operand, index})
	}
	return nil, diag.Errorf("%s takes no subscript: it is not an ARRAY, a ROW or JSON", expr.Describe(operand))
}

// Row makes a ROW of values. Without names its fields are f1, f2 and so on.
func Row(names []string, values []expr.Expr) (expr.Expr, error) {
	fields := make([]column.Field, len(values))
	for i, value := range values {
		if fields[i] = (column.Field{Name: fmt.Sprint("f", i+1), Type: value.Type()}); names == nil {
			continue
		}
		if fields[i].Name = names[i]; column.FindField(fields[:i], names[i]) >= 0 {
			return nil, diag.Errorf("there are two fields named %s", names[i])
		}
	}
	return pack("ROW", column.Row(fields...), values)
}

// pack makes an array or a ROW of its members. It may fail since packing doubles and redoubles a text.
func pack(name string, result column.Type, members []expr.Expr) (expr.Expr, error) {
	return call{name: name, args: members}.seeingNulls(result, func(f *expr.Frame, row int) {
		for _, arg := range f.Args {
			addElement(f.Out, arg, row)
		}
	})
}
