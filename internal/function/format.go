package function

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/expr"
)

var formatFunctions = []definition{
	{
		name: "printf", forms: formatForms(printfSyntax),
		summary: "Puts the values in place of the format's % specifiers.",
		example: "printf('%s: %05.1f%%', 'cpu', 7.34)", result: "cpu: 007.3%",
	},
	{
		name: "format", forms: formatForms(braceSyntax),
		summary: "Puts the values in place of the format's braces.",
		example: "format('{} has {:,} rows', 'orders', 1234567)", result: "orders has 1,234,567 rows",
	},
	{
		name: "format_bytes", forms: one("bytes BIGINT", formatBytes),
		summary: "A size in bytes, KiB, MiB, GiB, TiB or PiB, cut to one decimal place.",
		example: "format_bytes(1536)", result: "1.5 KiB",
	},
}

func formatForms(syntax formatSyntax) []form {
	bind := func(c call) (expr.Expr, error) {
		compile := func(format string) ([]formatPiece, error) { return syntax.parse(format, c.args) }
		return withPattern(c, 0, column.Varchar, true, compile, func(pieces []formatPiece, f *expr.Frame, row int) {
			for _, piece := range pieces {
				if add(f.Out, piece.before); piece.arg > 0 && built(f.Out) <= maxText {
					piece.write(f.Out, f.Args[piece.arg], row, c.env.Zone)
				}
			}
		})
	}
	return []form{takes("format VARCHAR", bind), takes("format VARCHAR, value ANY, ...", bind)}
}

// formatPiece is some plain text, and then a value unless arg is 0.
type formatPiece struct {
	before []byte
	arg    int
	// verb is as in printf. With s, the value is written as by CAST.
	verb byte
	// precision is -1 if there is none.
	width, precision int
	// align is <, > or ^, or = to fill between a sign and the digits.
	align      byte
	fill, plus string
	grouped    bool
	// unsigned writes the 64 bits of a negative number in place of a sign.
	unsigned bool
}

func (p formatPiece) write(out, values *column.Vector, row int, zone *time.Location) {
	var buffer [64]byte
	text, sign := p.appendValue(buffer[:0], values, row, zone), ""
	if values.Type.IsNumber() {
		if sign = p.plus; bytes.HasPrefix(text, []byte("-")) {
			sign, text = "-", text[1:]
		}
		if p.grouped {
			text = groupThousands(text)
		}
	}
	missing := max(p.width-len(sign)-utf8.RuneCount(text), 0)
	var before, inside int
	switch p.align {
	case '>':
		before = missing
	case '^':
		before = missing / 2
	case '=':
		inside = missing
	}
	add(out, []byte(strings.Repeat(p.fill, before)+sign+strings.Repeat(p.fill, inside)))
	add(out, text)
	add(out, []byte(strings.Repeat(p.fill, missing-before-inside)))
}

var integerBases = map[byte]int{'d': 10, 'x': 16, 'X': 16, 'o': 8, 'b': 2}

func (p formatPiece) appendValue(dst []byte, values *column.Vector, row int, zone *time.Location) []byte {
	if p.verb == 's' {
		if dst = convert.Append(dst, values, row, zone); p.precision >= 0 {
			return dst[:skip(dst, p.precision)]
		}
		return dst
	}
	if base := integerBases[p.verb]; base != 0 {
		if n := values.Ints[row]; p.unsigned && base != 10 {
			dst = strconv.AppendUint(dst, uint64(n), base)
		} else {
			dst = strconv.AppendInt(dst, n, base)
		}
		if p.verb == 'X' {
			return bytes.ToUpper(dst)
		}
		return dst
	}
	var x float64
	if values.Type == column.Double {
		x = values.Floats[row]
	} else {
		x = values.Exact(row).Float(values.Type.Scale)
	}
	switch {
	case math.IsNaN(x):
		return append(dst, "nan"...)
	case math.IsInf(x, 1):
		return append(dst, "inf"...)
	case math.IsInf(x, -1):
		return append(dst, "-inf"...)
	case p.precision < 0:
		return strconv.AppendFloat(dst, x, p.verb, 6, 64)
	}
	return strconv.AppendFloat(dst, x, p.verb, p.precision, 64)
}

// groupThousands puts commas among the digits that a number starts with.
func groupThousands(number []byte) (grouped []byte) {
	digits := len(number) - len(bytes.TrimLeft(number, "0123456789"))
	for i, b := range number {
		if 0 < i && i < digits && (digits-i)%3 == 0 {
			grouped = append(grouped, ',')
		}
		grouped = append(grouped, b)
	}
	return grouped
}

func formatBytes(c call) (expr.Expr, error) {
	units := []string{"KiB", "MiB", "GiB", "TiB", "PiB"}
	return c.total(column.Varchar, func(f *expr.Frame, row int) {
		size := uint64(f.Args[0].Ints[row])
		if f.Args[0].Ints[row] < 0 {
			f.Out.Bytes, size = append(f.Out.Bytes, '-'), -size
		}
		if size < 1024 {
			f.Out.Bytes = append(f.Out.Bytes, diag.Count(int64(size), "byte")...)
			return
		}
		unit := 0
		for ; size >= 1024*1024 && unit+1 < len(units); unit++ {
			size /= 1024
		}
		f.Out.Bytes = fmt.Appendf(f.Out.Bytes, "%d.%d %s", size/1024, size%1024*10/1024, units[unit])
	})
}
