package function

import (
	"bytes"
	"unicode/utf8"

	"stsql/internal/column"
	"stsql/internal/expr"
)

var splitFunctions = []definition{
	{
		name: "string_split", aliases: []string{"split", "str_split", "string_to_array"}, forms: one("text VARCHAR, separator VARCHAR", split),
		summary: "The fields as an array. An empty separator gives the characters.",
		example: "string_split('a,b,,c', ',')", result: `["a","b","","c"]`,
	},
	{
		name: "split_part", forms: one("text VARCHAR, separator VARCHAR, index BIGINT", slice(splitPart)),
		summary: "One field, counted from 1, or from the end if the index is negative. It is empty if there is no such field.",
		example: "split_part('a/b/c', '/', 2)", result: "b",
	},
	{
		name: "split_index", forms: one("text VARCHAR, separator VARCHAR, index BIGINT", splitIndex),
		summary: "One field, counted from 0. It is NULL if there is no such field, or the text is empty.",
		example: "split_index('a/b/c', '/', 2)", result: "c",
	},
}

func split(c call) (expr.Expr, error) {
	return c.partial(textArray, func(f *expr.Frame, row int) {
		text := f.Args[0].Text(row)
		if len(text) == 0 {
			addTextElement(f.Out, text)
			return
		}
		for field := range bytes.SplitSeq(text, f.Args[1].Text(row)) {
			if !addTextElement(f.Out, field) {
				return
			}
		}
	})
}

func splitIndex(c call) (expr.Expr, error) {
	return c.total(column.Varchar, func(f *expr.Frame, row int) {
		if text, index := f.Args[0].Text(row), count(f, 2, row, 0); len(text) > 0 {
			if field, found := fieldAt(text, f.Args[1].Text(row), index); found {
				f.Out.Bytes = append(f.Out.Bytes, field...)
				return
			}
		}
		f.Out.SetNull(row)
	})
}

func splitPart(text []byte, f *expr.Frame, row int) []byte {
	separator, index := f.Args[1].Text(row), count(f, 2, row, 0)
	if index < 0 && len(separator) == 0 {
		index += utf8.RuneCount(text) + 1
	} else if index < 0 {
		index += bytes.Count(text, separator) + 2
	}
	field, _ := fieldAt(text, separator, index-1)
	return field
}

// fieldAt counts from 0. With an empty separator, each character is a field.
func fieldAt(text, separator []byte, index int) (field []byte, found bool) {
	if index < 0 {
		return nil, false
	}
	if len(separator) == 0 {
		text = text[skip(text, index):]
		return text[:skip(text, 1)], len(text) > 0
	}
	for ; index > 0; index-- {
		if _, text, found = bytes.Cut(text, separator); !found {
			return nil, false
		}
	}
	field, _, _ = bytes.Cut(text, separator)
	return field, true
}
