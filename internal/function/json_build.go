package function

import (
	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/expr"
)

var jsonBuildFunctions = []definition{
	{
		name: "to_json", aliases: []string{"json_quote", "json_string"}, forms: one("value ANY", toJSON),
		summary: "The value as JSON. A text becomes a string, whereas CAST reads it.",
		example: "to_json({'id': 7, 'tags': ['a']})", result: `{"id":7,"tags":["a"]}`,
	},
	{
		name: "json_array", forms: []form{takes("", jsonArray), takes("value ANY, ...", jsonArray)},
		summary: "A JSON array of values of any types.",
		example: "json_array(1, 'a', NULL)", result: `[1,"a",null]`,
	},
	{
		name: "json_object", forms: []form{takes("", jsonObject), takes("key VARCHAR, value ANY, ...", jsonObject)},
		summary: "A JSON object of keys and values, which take turns; `KEY k VALUE v` also works. A NULL key is left out with its value.",
		example: "json_object('id', 7, 'note', NULL)", result: `{"id":7,"note":null}`,
	},
}

func toJSON(c call) (expr.Expr, error) {
	return c.partial(column.JSON, func(f *expr.Frame, row int) { c.addJSON(f, 0, row) })
}

func (c call) addJSON(f *expr.Frame, arg, row int) {
	if built(f.Out) <= maxText {
		f.Out.Bytes = convert.AppendJSON(f.Out.Bytes, f.Args[arg], row, c.env.Zone)
	}
}

// addComma separates a member from those before it. The first follows just a bracket.
func addComma(out *column.Vector) {
	if built(out) > 1 {
		out.Bytes = append(out.Bytes, ',')
	}
}

func jsonArray(c call) (expr.Expr, error) {
	return c.seeingNulls(column.JSON, func(f *expr.Frame, row int) {
		f.Out.Bytes = append(f.Out.Bytes, '[')
		for arg := range f.Args {
			addComma(f.Out)
			c.addJSON(f, arg, row)
		}
		f.Out.Bytes = append(f.Out.Bytes, ']')
	})
}

func jsonObject(c call) (expr.Expr, error) {
	const usage = "write json_object('id', id, 'name', name)"
	if len(c.args)%2 == 1 {
		return nil, diag.Errorf("the last key of json_object has no value").Hintf(usage)
	}
	for i := 0; i < len(c.args); i += 2 {
		if key := c.args[i]; key.Type() != column.Varchar && key.Type() != column.Null {
			return nil, diag.Errorf("a key of json_object must be VARCHAR, not %s", expr.Describe(key)).Hintf(usage)
		}
	}
	return c.seeingNulls(column.JSON, func(f *expr.Frame, row int) {
		f.Out.Bytes = append(f.Out.Bytes, '{')
		for key := 0; key < len(f.Args); key += 2 {
			if !f.Args[key].IsNull(row) {
				addComma(f.Out)
				c.addJSON(f, key, row)
				f.Out.Bytes = append(f.Out.Bytes, ':')
				c.addJSON(f, key+1, row)
			}
		}
		f.Out.Bytes = append(f.Out.Bytes, '}')
	})
}
