package function

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"stsql/internal/column"
	"stsql/internal/expr"
)

var encodingFunctions = []definition{
	{
		name: "encode", forms: one("text VARCHAR", func(c call) (expr.Expr, error) { return c.total(column.Bytes, copyFirst) }),
		summary: "The text's bytes in UTF-8.",
		example: "encode('é')", result: `\xc3a9`,
	},
	{
		name: "decode", forms: one("data BYTES", decode),
		summary: "The text that the bytes spell in UTF-8.",
		example: "decode(unhex('C3A9'))", result: "é",
	},
	{
		name: "hex", aliases: []string{"to_hex"},
		forms:   append(ofBytes(build(appendHex)), takes("number BIGINT", digitsOf("%X"))),
		summary: "The bytes, or the 64 bits of a number, in hexadecimal.",
		example: "hex(255)", result: "FF",
	},
	{
		name: "unhex", aliases: []string{"from_hex"}, forms: one("text VARCHAR", decoded("hexadecimal", appendUnhex)),
		summary: "The bytes that hexadecimal digits stand for.",
		example: "unhex('FF00')", result: `\xff00`,
	},
	{
		name: "bin", aliases: []string{"to_binary"}, forms: one("number BIGINT", digitsOf("%b")),
		summary: "The 64 bits of a number, without leading zeros.",
		example: "bin(10)", result: "1010",
	},
	{
		name: "to_base", forms: one("number BIGINT, base BIGINT [, length BIGINT]", toBase),
		summary: "A number that is not negative in a base from 2 to 36, filled with zeros to a length of up to 64.",
		example: "to_base(255, 36, 4)", result: "0073",
	},
	{
		name: "to_base64", aliases: []string{"base64"}, forms: ofBytes(build(appendBase64)),
		summary: "The bytes in Base64.",
		example: "to_base64('stream')", result: "c3RyZWFt",
	},
	{
		name: "from_base64", forms: one("text VARCHAR", decoded("Base64", appendUnbase64)),
		summary: "The bytes that Base64 stands for. The padding may be missing, and the alphabet that of URLs.",
		example: "decode(from_base64('c3RyZWFt'))", result: "stream",
	},
}

// ofBytes returns the forms of a function that takes a text as its bytes.
func ofBytes(bind binder) []form {
	return []form{takes("text VARCHAR", bind), takes("data BYTES", bind)}
}

func copyFirst(f *expr.Frame, row int) { f.Out.Bytes = append(f.Out.Bytes, f.Args[0].Text(row)...) }

func decode(c call) (expr.Expr, error) {
	return c.partial(column.Varchar, func(f *expr.Frame, row int) {
		if utf8.Valid(f.Args[0].Text(row)) {
			copyFirst(f, row)
		} else {
			c.fail(f, row, "is not UTF-8")
		}
	})
}

const upperHexDigits = "0123456789ABCDEF"

func appendHex(f *expr.Frame, row int) {
	for _, b := range f.Args[0].Text(row) {
		f.Out.Bytes = append(f.Out.Bytes, upperHexDigits[b>>4], upperHexDigits[b&0xF])
	}
}

func appendBase64(f *expr.Frame, row int) {
	f.Out.Bytes = base64.StdEncoding.AppendEncode(f.Out.Bytes, f.Args[0].Text(row))
}

func digitsOf(verb string) binder {
	return func(c call) (expr.Expr, error) {
		return c.total(column.Varchar, func(f *expr.Frame, row int) {
			f.Out.Bytes = fmt.Appendf(f.Out.Bytes, verb, uint64(f.Args[0].Ints[row]))
		})
	}
}

func toBase(c call) (expr.Expr, error) {
	return c.partial(column.Varchar, func(f *expr.Frame, row int) {
		number, base, length := f.Args[0].Ints[row], count(f, 1, row, 0), count(f, 2, row, 0)
		if number < 0 || base < 2 || base > 36 || length < 0 || length > 64 {
			c.fail(f, row, "needs a number that is not negative, a base from 2 to 36 and a length from 0 to 64")
			return
		}
		f.Out.Bytes = fmt.Appendf(f.Out.Bytes, "%0*s", length, strings.ToUpper(strconv.FormatInt(number, base)))
	})
}

func decoded(encoding string, appendTo func(dst, text []byte) ([]byte, error)) binder {
	return func(c call) (expr.Expr, error) {
		return c.partial(column.Bytes, func(f *expr.Frame, row int) {
			var err error
			if f.Out.Bytes, err = appendTo(f.Out.Bytes, f.Args[0].Text(row)); err != nil {
				c.fail(f, row, "is not "+encoding)
			}
		})
	}
}

func appendUnhex(dst, text []byte) ([]byte, error) {
	if len(text)%2 == 1 {
		text = append([]byte{'0'}, text...)
	}
	return hex.AppendDecode(dst, text)
}

// Tokens in logs, such as JWTs, have the alphabet for URLs and no padding.
var toStandardBase64 = strings.NewReplacer("-", "+", "_", "/")

func appendUnbase64(dst, text []byte) ([]byte, error) {
	standard := toStandardBase64.Replace(strings.TrimRight(string(text), "="))
	return base64.RawStdEncoding.AppendDecode(dst, []byte(standard))
}
