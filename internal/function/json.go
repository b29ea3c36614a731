package function

import (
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
}

// pathFunc computes a row that is not NULL yet from the value at a path in the call's first argument.
type pathFunc func(f *expr.Frame, row int, path jsonPath)

// atPath returns the forms of a function that takes JSON and a path or an index.
func atPath(result column.Type, compute pathFunc) []form {
	return []form{
		takes("json JSON, path VARCHAR", func(c call) (expr.Expr, error) {
			return withPattern(c, result, false, parseJSONPath, func(path jsonPath, f *expr.Frame, row int) { compute(f, row, path) })
		}),
		takes("json JSON, index BIGINT", func(c call) (expr.Expr, error) {
			return c.total(result, func(f *expr.Frame, row int) { compute(f, row, jsonPath{{index: count(f, 1, row, 0), isIndex: true}}) })
		}),
	}
}

func appendJSON(f *expr.Frame, row int, path jsonPath) {
	if value := path.find(f.Args[0].Text(row)); value.Exists() {
		f.Out.Bytes = append(f.Out.Bytes, value.Raw...)
	} else {
		f.Out.SetNull(row)
	}
}

func appendJSONText(f *expr.Frame, row int, path jsonPath) {
	switch value := path.find(f.Args[0].Text(row)); value.Type {
	case gjson.Null:
		f.Out.SetNull(row)
	case gjson.String:
		f.Out.Bytes = append(f.Out.Bytes, value.Str...)
	default:
		f.Out.Bytes = append(f.Out.Bytes, value.Raw...)
	}
}
