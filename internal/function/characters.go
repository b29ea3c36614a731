package function

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
)

var characterFunctions = []definition{
	{
		name: "ascii", forms: one("text VARCHAR", measure(firstCodePoint(0))),
		summary: "The code point of the first character, or 0.",
		example: "ascii('A')", result: "65",
	},
	{
		name: "unicode", aliases: []string{"ord"}, forms: one("text VARCHAR", measure(firstCodePoint(-1))),
		summary: "The code point of the first character, or -1.",
		example: "unicode('€')", result: "8364",
	},
	{
		name: "chr", forms: one("code BIGINT", character),
		summary: "The character with that code point.",
		example: "chr(8364)", result: "€",
	},
	{
		name: "initcap", forms: one("text VARCHAR", rewrite(appendCapitalised)),
		summary: "Puts the start of each run of letters and digits in upper case, and the rest in lower case.",
		example: "initcap('new YORK-city')", result: "New York-City",
	},
	{
		name: "translate", forms: one("text VARCHAR, old VARCHAR, new VARCHAR", build(translate)),
		summary: "Replaces each character of old with the one at its place in new, or removes it if new is too short.",
		example: "translate('1,234.50', '.,', ',')", result: "1234,50",
	},
	{
		name: "levenshtein", aliases: []string{"editdist3"}, forms: one("text VARCHAR, other VARCHAR", levenshtein),
		summary: "How many characters must be added, removed or replaced to turn one text into the other.",
		example: "levenshtein('kitten', 'sitting')", result: "3",
	},
}

func isAlphanumeric(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9'
}

func firstCodePoint(ifEmpty int) func([]byte) int {
	return func(text []byte) int {
		if len(text) == 0 {
			return ifEmpty
		}
		r, _ := utf8.DecodeRune(text)
		return int(r)
	}
}

func character(c call) (expr.Expr, error) {
	return c.partial(column.Varchar, func(f *expr.Frame, row int) {
		if code := f.Args[0].Ints[row]; code == int64(rune(code)) && utf8.ValidRune(rune(code)) {
			f.Out.Bytes = utf8.AppendRune(f.Out.Bytes, rune(code))
		} else {
			c.fail(f, row, "is not a character")
		}
	})
}

func appendCapitalised(dst, text []byte) []byte {
	inWord := false
	for _, r := range string(text) {
		if inWord {
			dst = utf8.AppendRune(dst, unicode.ToLower(r))
		} else {
			dst = utf8.AppendRune(dst, unicode.ToUpper(r))
		}
		inWord = unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
	}
	return dst
}

func translate(f *expr.Frame, row int) {
	replacements, rest := map[rune][]byte{}, f.Args[2].Text(row)
	for _, r := range string(f.Args[1].Text(row)) {
		width := skip(rest, 1)
		if _, seen := replacements[r]; !seen {
			replacements[r] = rest[:width]
		}
		rest = rest[width:]
	}
	for _, r := range string(f.Args[0].Text(row)) {
		if replacement, ok := replacements[r]; ok {
			add(f.Out, replacement)
		} else {
			f.Out.Bytes = utf8.AppendRune(f.Out.Bytes, r)
		}
	}
}

// maxComparisons keeps one row from stalling a job: the work is the product of the two lengths.
const maxComparisons = 10_000 * 10_000

func levenshtein(c call) (expr.Expr, error) {
	return c.partial(column.BigInt, func(f *expr.Frame, row int) {
		a, b := bytes.Runes(f.Args[0].Text(row)), bytes.Runes(f.Args[1].Text(row))
		if len(a)*len(b) > maxComparisons {
			f.Fail(row, diag.Errorf("texts of %d and %d characters are too long for %s", len(a), len(b), c.name).
				Hintf("compare their starts, as in left(text, 10000)"))
			return
		}
		f.Out.Ints[row] = int64(editDistance(a, b))
	})
}

func editDistance(a, b []rune) int {
	// costs[j] is the distance from what has been read of a to the first j characters of b.
	costs := make([]int, len(b)+1)
	for j := range costs {
		costs[j] = j
	}
	for i := range a {
		diagonal := costs[0]
		costs[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, costs[j+1] = costs[j+1], min(diagonal, costs[j]+1, costs[j+1]+1)
		}
	}
	return costs[len(b)]
}
