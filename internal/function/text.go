package function

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"stsql/internal/column"
	"stsql/internal/expr"
)

var textFunctions = []definition{
	{
		name: "length", aliases: []string{"char_length", "character_length", "len"},
		forms:   []form{takes("text VARCHAR", measure(utf8.RuneCount)), takes("array ARRAY", arrayLength)},
		summary: "The number of characters, or of elements.",
		example: "length('Zürich')", result: "6",
	},
	{
		name: "strlen", aliases: []string{"octet_length"},
		forms:   ofBytes(measure(size)),
		summary: "The number of bytes.",
		example: "strlen('Zürich')", result: "7",
	},
	{
		name: "lower", aliases: []string{"lcase"}, forms: one("text VARCHAR", rewrite(appendLower)),
		summary: "The text in lower case.",
		example: "lower('Zürich')", result: "zürich",
	},
	{
		name: "upper", aliases: []string{"ucase"}, forms: one("text VARCHAR", rewrite(appendUpper)),
		summary: "The text in upper case.",
		example: "upper('Zürich')", result: "ZÜRICH",
	},
	{
		name: "trim", aliases: []string{"btrim"}, forms: one("text VARCHAR [, characters VARCHAR]", slice(trim(true, true))),
		summary: "Removes spaces, or any of the characters, from both ends.",
		example: "trim('--a-b--', '-')", result: "a-b",
	},
	{
		name: "ltrim", forms: one("text VARCHAR [, characters VARCHAR]", slice(trim(true, false))),
		summary: "Removes spaces, or any of the characters, from the start.",
		example: "ltrim('00420', '0')", result: "420",
	},
	{
		name: "rtrim", forms: one("text VARCHAR [, characters VARCHAR]", slice(trim(false, true))),
		summary: "Removes spaces, or any of the characters, from the end.",
		example: "rtrim('00420', '0')", result: "0042",
	},
	{
		name: "substring", aliases: []string{"substr"}, forms: one("text VARCHAR, start BIGINT [, length BIGINT]", slice(substring)),
		summary: "The characters from start, counted from 1, or from the end if it is negative. A negative length takes those before start.",
		example: "substring('stream', 2, 3)", result: "tre",
	},
	{
		name: "left", forms: one("text VARCHAR, count BIGINT", slice(left)),
		summary: "The first characters; with a negative count, all but the last.",
		example: "left('stream', 3)", result: "str",
	},
	{
		name: "right", forms: one("text VARCHAR, count BIGINT", slice(right)),
		summary: "The last characters; with a negative count, all but the first.",
		example: "right('stream', 3)", result: "eam",
	},
	{
		name: "concat", forms: one("value ANY, ...", join(concat)),
		summary: "Joins the values as text, leaving out NULLs.",
		example: "concat('order-', NULL, 7)", result: "order-7",
	},
	{
		name: "concat_ws", forms: one("separator VARCHAR, value ANY, ...", join(concatSeparated)),
		summary: "Joins the values as text with a separator, leaving out NULLs.",
		example: "concat_ws('/', 'a', NULL, 7)", result: "a/7",
	},
	{
		name: "replace", forms: one("text VARCHAR, old VARCHAR, new VARCHAR", build(replace)),
		summary: "Replaces every occurrence of old.",
		example: "replace('a-b-c', '-', '+')", result: "a+b+c",
	},
	{
		name: "strpos", aliases: []string{"instr"}, forms: one("text VARCHAR, part VARCHAR", position),
		summary: "Where the part first occurs, counted in characters from 1, or 0.",
		example: "strpos('stream', 'ea')", result: "4",
	},
	{
		name: "locate", forms: one("part VARCHAR, text VARCHAR [, start BIGINT]", locate),
		summary: "Like strpos, with the part first. The search begins at start.",
		example: "locate('a', 'banana', 3)", result: "4",
	},
	{
		name: "contains", forms: []form{takes("text VARCHAR, part VARCHAR", test(bytes.Contains)), takes("array ARRAY, element ANY", arrayContains)},
		summary: "Whether the part occurs in the text, or the element in the array.",
		example: "contains('stream', 'ea')", result: "true",
	},
	{
		name: "starts_with", aliases: []string{"prefix", "startswith"}, forms: one("text VARCHAR, part VARCHAR", test(bytes.HasPrefix)),
		summary: "Whether the text starts with the part.",
		example: "starts_with('stream', 'str')", result: "true",
	},
	{
		name: "ends_with", aliases: []string{"endswith", "suffix"}, forms: one("text VARCHAR, part VARCHAR", test(bytes.HasSuffix)),
		summary: "Whether the text ends with the part.",
		example: "ends_with('stream', 'str')", result: "false",
	},
	{
		name: "lpad", forms: one("text VARCHAR, length BIGINT, fill VARCHAR", pad(true)),
		summary: "Fills the text on the left, or cuts its end, to a number of characters.",
		example: "lpad('42', 5, '0')", result: "00042",
	},
	{
		name: "rpad", forms: one("text VARCHAR, length BIGINT, fill VARCHAR", pad(false)),
		summary: "Fills the text on the right, or cuts its end, to a number of characters.",
		example: "rpad('42', 5, '.')", result: "42...",
	},
	{
		name: "repeat", forms: one("text VARCHAR, count BIGINT", build(repeat)),
		summary: "The text, count times.",
		example: "repeat('ab', 3)", result: "ababab",
	},
	{
		name: "reverse", forms: one("text VARCHAR", rewrite(appendReversed)),
		summary: "The characters from last to first.",
		example: "reverse('stream')", result: "maerts",
	},
}

func size(text []byte) int { return len(text) }

func measure(of func([]byte) int) binder {
	return func(c call) (expr.Expr, error) {
		return c.total(column.BigInt, func(f *expr.Frame, row int) { f.Out.Ints[row] = int64(of(f.Args[0].Text(row))) })
	}
}

func test(holds func(text, part []byte) bool) binder {
	return func(c call) (expr.Expr, error) {
		return c.total(column.Boolean, func(f *expr.Frame, row int) {
			f.Out.Ints[row] = expr.Truth(holds(f.Args[0].Text(row), f.Args[1].Text(row)))
		})
	}
}

func position(c call) (expr.Expr, error) {
	return c.total(column.BigInt, func(f *expr.Frame, row int) {
		text := f.Args[0].Text(row)
		f.Out.Ints[row] = 0
		if i := bytes.Index(text, f.Args[1].Text(row)); i >= 0 {
			f.Out.Ints[row] = int64(utf8.RuneCount(text[:i]) + 1)
		}
	})
}

func locate(c call) (expr.Expr, error) {
	return c.total(column.BigInt, func(f *expr.Frame, row int) {
		text := f.Args[1].Text(row)
		from := skip(text, count(f, 2, row, 1)-1)
		f.Out.Ints[row] = 0
		if i := bytes.Index(text[from:], f.Args[0].Text(row)); i >= 0 {
			f.Out.Ints[row] = int64(utf8.RuneCount(text[:from+i]) + 1)
		}
	})
}

// slicer returns a part of text, which is the row's first argument.
type slicer func(text []byte, f *expr.Frame, row int) []byte

func slice(part slicer) binder {
	return func(c call) (expr.Expr, error) {
		return c.total(column.Varchar, func(f *expr.Frame, row int) {
			f.Out.Bytes = append(f.Out.Bytes, part(f.Args[0].Text(row), f, row)...)
		})
	}
}

func trim(start, end bool) slicer {
	return func(text []byte, f *expr.Frame, row int) []byte {
		unwanted := func(r rune) bool {
			if len(f.Args) > 1 {
				return bytes.ContainsRune(f.Args[1].Text(row), r)
			}
			return r == ' ' || r >= utf8.RuneSelf && unicode.Is(unicode.Zs, r)
		}
		if start {
			text = bytes.TrimLeftFunc(text, unwanted)
		}
		if end {
			text = bytes.TrimRightFunc(text, unwanted)
		}
		return text
	}
}

// skip returns the number of bytes in the first n characters.
func skip(text []byte, n int) int {
	for i, b := range text {
		if utf8.RuneStart(b) {
			if n <= 0 {
				return i
			}
			n--
		}
	}
	return len(text)
}

func substring(text []byte, f *expr.Frame, row int) []byte {
	start, length := count(f, 1, row, 0), count(f, 2, row, 2*endless)
	if start < 0 {
		start += utf8.RuneCount(text)
	} else {
		start--
	}
	from, to := max(min(start, start+length), 0), max(start, start+length)
	text = text[skip(text, from):]
	return text[:skip(text, to-from)]
}

func left(text []byte, f *expr.Frame, row int) []byte {
	n := count(f, 1, row, 0)
	if n < 0 {
		n += utf8.RuneCount(text)
	}
	return text[:skip(text, n)]
}

func right(text []byte, f *expr.Frame, row int) []byte {
	n := count(f, 1, row, 0)
	if n < 0 {
		return text[skip(text, -n):]
	}
	return text[skip(text, utf8.RuneCount(text)-n):]
}
