package function

import (
	"strconv"

	"github.com/tidwall/gjson"

	"stsql/internal/column"
	"stsql/internal/expr"
)

var jsonFunctions = []definition{
	{
		name: "json_extract", aliases: []string{"json_extract_path", "json_query"}, forms: atPath(column.JSON, appendJSON),
		summary: "The value at a path such as '$.items[0].sku', at a key, or at an index from 0; NULL if there is none. json -> path means the same.",
		example: `json_extract('{"a": [5, "x"]}', '$.a[1]')`, result: `"x"`,
	},
	{
		name: "json_extract_string", aliases: []string{"json_extract_path_text"}, forms: atPath(column.Varchar, appendJSONText),
		summary: "That value as text: a string loses its quotes, and null is NULL. json ->> path means the same.",
		example: `json_extract_string('{"a": [5, "x"]}', '$.a[1]')`, result: "x",
	},
	{
		name: "json_value", forms: append(one("text VARCHAR, path VARCHAR", jsonValueOfText), atPath(column.Varchar, appendJSONScalar)...),
		summary: "Like json_extract_string, but NULL for an object, an array or text that is no JSON.",
		example: `json_value('{"a": [5, "x"]}', '$.a')`, result: "NULL",
	},
	{
		name: "json_exists", forms: atPath(column.Boolean, jsonExists),
		summary: "Whether there is a value at the path; null is one.",
		example: `json_exists('{"a": null}', '$.a')`, result: "true",
	},
	{
		name: "json_type", forms: wholeOrAtPath(column.Varchar, appendJSONType),
		summary: "OBJECT, ARRAY, VARCHAR, BOOLEAN, NULL, UBIGINT for a whole number that is not negative, BIGINT or DOUBLE.",
		example: `json_type('{"a": [5, "x"]}', '$.a')`, result: "ARRAY",
	},
	{
		name: "json_keys", forms: wholeOrAtPath(textArray, appendJSONKeys),
		summary: "The keys of an object, in their order. Any other value has none.",
		example: `json_keys('{"b": 1, "a": 2}')`, result: `["b","a"]`,
	},
	{
		name: "json_array_length", forms: wholeOrAtPath(column.BigInt, jsonArrayLength),
		summary: "The number of elements of an array; 0 for any other value.",
		example: `json_array_length('{"a": [5, "x"]}', '$.a')`, result: "2",
	},
	{
		name: "json_valid", forms: one("text VARCHAR", jsonValid),
		summary: "Whether the text is JSON.",
		example: `json_valid('{"a": 1')`, result: "false",
	},
}

// pathFunc computes a row that is not NULL yet from the value at a path in the call's first argument.
type pathFunc func(f *expr.Frame, row int, path jsonPath)

// atPath returns the forms of a function that takes JSON and a path or an index.
func atPath(result column.Type, compute pathFunc) []form {
	return []form{
		takes("json JSON, path VARCHAR", withPath(result, compute)),
		takes("json JSON, index BIGINT", func(c call) (expr.Expr, error) {
			return c.total(result, func(f *expr.Frame, row int) { compute(f, row, jsonPath{{index: count(f, 1, row, 0), isIndex: true}}) })
		}),
	}
}

func withPath(result column.Type, compute pathFunc) binder {
	return func(c call) (expr.Expr, error) {
		if len(c.args) == 1 {
			return c.total(result, func(f *expr.Frame, row int) { compute(f, row, nil) })
		}
		return withPattern(c, 1, result, false, parseJSONPath, func(path jsonPath, f *expr.Frame, row int) { compute(f, row, path) })
	}
}

// wholeOrAtPath returns the form of a function that describes a value, and is NULL if the path has none.
func wholeOrAtPath(result column.Type, describe func(f *expr.Frame, row int, value gjson.Result)) []form {
	return one("json JSON [, path VARCHAR]", withPath(result, func(f *expr.Frame, row int, path jsonPath) {
		if value := path.find(f.Args[0].Text(row)); value.Exists() {
			describe(f, row, value)
		} else {
			f.Out.SetNull(row)
		}
	}))
}

func appendJSON(f *expr.Frame, row int, path jsonPath) {
	if value := path.find(f.Args[0].Text(row)); value.Exists() {
		f.Out.Bytes = append(f.Out.Bytes, value.Raw...)
	} else {
		f.Out.SetNull(row)
	}
}

func appendJSONText(f *expr.Frame, row int, path jsonPath) {
	appendUnquoted(f, row, path.find(f.Args[0].Text(row)))
}

func appendJSONScalar(f *expr.Frame, row int, path jsonPath) {
	if value := path.find(f.Args[0].Text(row)); value.Type == gjson.JSON {
		f.Out.SetNull(row)
	} else {
		appendUnquoted(f, row, value)
	}
}

func appendUnquoted(f *expr.Frame, row int, value gjson.Result) {
	switch value.Type {
	case gjson.Null:
		f.Out.SetNull(row)
	case gjson.String:
		f.Out.Bytes = append(f.Out.Bytes, value.Str...)
	default:
		f.Out.Bytes = append(f.Out.Bytes, value.Raw...)
	}
}

func jsonValueOfText(c call) (_ expr.Expr, err error) {
	if c.args[0], err = expr.TryCast(c.env, c.args[0], column.JSON); err != nil {
		return nil, err
	}
	return withPath(column.Varchar, appendJSONScalar)(c)
}

func jsonExists(f *expr.Frame, row int, path jsonPath) {
	f.Out.Ints[row] = expr.Truth(path.find(f.Args[0].Text(row)).Exists())
}

func appendJSONType(f *expr.Frame, _ int, value gjson.Result) {
	f.Out.Bytes = append(f.Out.Bytes, jsonType(value)...)
}

func jsonType(value gjson.Result) string {
	switch {
	case value.IsObject():
		return "OBJECT"
	case value.IsArray():
		return "ARRAY"
	case value.IsBool():
		return "BOOLEAN"
	case value.Type == gjson.String:
		return "VARCHAR"
	case value.Type == gjson.Null:
		return "NULL"
	}
	if _, err := strconv.ParseUint(value.Raw, 10, 64); err == nil {
		return "UBIGINT"
	}
	if _, err := strconv.ParseInt(value.Raw, 10, 64); err == nil {
		return "BIGINT"
	}
	return "DOUBLE"
}

func appendJSONKeys(f *expr.Frame, _ int, value gjson.Result) {
	if value.IsObject() {
		// The keys take less room than the object, so they need no limit.
		value.ForEach(func(key, _ gjson.Result) bool {
			f.Out.AppendMember(expr.Text(key.Str).Value, 0)
			return true
		})
	}
}

func jsonArrayLength(f *expr.Frame, row int, value gjson.Result) {
	if f.Out.Ints[row] = 0; value.IsArray() {
		f.Out.Ints[row] = value.Get("#").Int()
	}
}

// jsonValid asks the cast, so that the two cannot disagree.
func jsonValid(c call) (expr.Expr, error) {
	json, err := expr.TryCast(c.env, c.args[0], column.JSON)
	if err != nil {
		return nil, err
	}
	fn := c.function(column.Boolean, false, func(f *expr.Frame, row int) {
		if f.Out.Ints[row] = expr.Truth(!f.Args[1].IsNull(row)); f.Args[0].IsNull(row) {
			f.Out.SetNull(row)
		}
	})
	fn.SeesNulls, fn.Template = true, "json_valid(%s)%.0s"
	return expr.Apply(fn, c.args[0], json)
}
