package function

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
)

// A compiled pattern is text in which two bytes that UTF-8 never uses are the wildcards.
const (
	anyText      = 0xFF
	anyCharacter = 0xFE
)

// Like applies LIKE or, with ignoreCase, ILIKE. The escape is one character, or empty for none.
func Like(env expr.Env, operand, pattern expr.Expr, escape string, ignoreCase bool) (expr.Expr, error) {
	fn := expr.Function{Name: "LIKE", Fixed: escape, Result: column.Boolean}
	if ignoreCase {
		fn.Name = "ILIKE"
	}
	if utf8.RuneCountInString(escape) > 1 {
		return nil, diag.Errorf("ESCAPE needs one character, not %s", diag.Quote(escape))
	}
	args := []expr.Expr{operand, pattern}
	for i, arg := range args {
		text, ok, err := expr.Coerce(env, arg, column.Varchar)
		if !ok || err != nil {
			return nil, diag.Errorf("%s needs VARCHAR, not %s", fn.Name, expr.Describe(arg)).Hintf("convert it with CAST(… AS VARCHAR)")
		}
		args[i] = text
	}
	if fn.Template = "%s " + fn.Name + " %s"; escape != "" {
		fn.Template += " ESCAPE " + strings.ReplaceAll(expr.Text(escape).String(), "%", "%%")
	}
	rules := likeRules{[]byte(escape), ignoreCase}
	if text, isConst := expr.ConstText(pattern); isConst {
		compiled, err := rules.compile(nil, []byte(text))
		if err != nil {
			return nil, err
		}
		fn.NewKernel = func() expr.Kernel { return rules.constantKernel(compiled) }
	} else {
		fn.NewKernel, fn.CanFail = rules.varyingKernel, escape != ""
	}
	return expr.Apply(fn, args...)
}

type likeRules struct {
	escape     []byte
	ignoreCase bool
}

func (l likeRules) compile(dst, pattern []byte) ([]byte, error) {
	for rest := pattern; len(rest) > 0; {
		escaped := len(l.escape) > 0 && bytes.HasPrefix(rest, l.escape)
		if escaped {
			rest = rest[len(l.escape):]
		}
		r, width := utf8.DecodeRune(rest)
		switch rest = rest[width:]; {
		case width == 0:
			return dst, diag.Errorf("the pattern %s ends with its escape character", diag.Quote(pattern))
		case r == '%' && !escaped:
			dst = append(dst, anyText)
		case r == '_' && !escaped:
			dst = append(dst, anyCharacter)
		case l.ignoreCase:
			dst = utf8.AppendRune(dst, unicode.ToLower(r))
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst, nil
}

// fold returns text as it is to be compared, using buffer if it must change.
func (l likeRules) fold(buffer *[]byte, text []byte) []byte {
	if !l.ignoreCase {
		return text
	}
	*buffer = appendLower((*buffer)[:0], text)
	return *buffer
}

func (l likeRules) constantKernel(compiled []byte) expr.Kernel {
	var folded []byte
	matches, pattern := simplest(compiled)
	return eachRow(false, func(f *expr.Frame, row int) {
		f.Out.Ints[row] = expr.Truth(matches(l.fold(&folded, f.Args[0].Text(row)), pattern))
	})
}

func (l likeRules) varyingKernel() expr.Kernel {
	var folded, pattern []byte
	return eachRow(true, func(f *expr.Frame, row int) {
		var err error
		if pattern, err = l.compile(pattern[:0], f.Args[1].Text(row)); err != nil {
			f.Fail(row, err)
			return
		}
		f.Out.Ints[row] = expr.Truth(matchLike(l.fold(&folded, f.Args[0].Text(row)), pattern))
	})
}

// simplest returns the fastest test that does what a compiled pattern does, and its second argument.
func simplest(pattern []byte) (matches func(text, part []byte) bool, part []byte) {
	part, openStart := bytes.CutPrefix(pattern, []byte{anyText})
	part, openEnd := bytes.CutSuffix(part, []byte{anyText})
	switch {
	case !utf8.Valid(part):
		return matchLike, pattern
	case openStart && openEnd:
		return bytes.Contains, part
	case openStart:
		return bytes.HasSuffix, part
	case openEnd:
		return bytes.HasPrefix, part
	}
	return bytes.Equal, part
}

// matchLike goes back only to the latest %: letting an earlier one take more could not help.
// So its time is at most the product of the two lengths.
func matchLike(text, pattern []byte) bool {
	t, p, retryText, retryPattern := 0, 0, 0, -1
	for t < len(text) {
		switch more := p < len(pattern); {
		case more && pattern[p] == anyText:
			if p++; p == len(pattern) {
				return true
			}
			retryText, retryPattern = t, p
		case more && pattern[p] == anyCharacter:
			t, p = t+skip(text[t:], 1), p+1
		case more && pattern[p] == text[t]:
			t, p = t+1, p+1
		case retryPattern < 0:
			return false
		default:
			retryText += skip(text[retryText:], 1)
			t, p = retryText, retryPattern
		}
	}
	return bytes.Count(pattern[p:], []byte{anyText}) == len(pattern)-p
}
