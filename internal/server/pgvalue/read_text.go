package pgvalue

import (
	"encoding/hex"
	"strconv"
	"strings"

	"stsql/internal/diag"
)

// whiteSpace is what PostgreSQL passes over between the parts of a value.
const whiteSpace = " \t\n\r\v\f"

// readTextBytes reads both spellings of bytea: \x and pairs of digits, or the bytes with \\ and \ooo for some.
func readTextBytes(text string) (string, error) {
	if strings.HasPrefix(text, `\x`) {
		return strings.Join(strings.Fields(text), ""), nil
	}
	var value []byte
	for rest := text; ; {
		plain, escape, found := strings.Cut(rest, `\`)
		if value = append(value, plain...); !found {
			return `\x` + hex.EncodeToString(value), nil
		}
		if strings.HasPrefix(escape, `\`) {
			value, rest = append(value, '\\'), escape[1:]
		} else if n, err := strconv.ParseUint(escape[:min(3, len(escape))], 8, 8); err == nil && len(escape) >= 3 {
			value, rest = append(value, byte(n)), escape[3:]
		} else {
			return "", diag.Errorf("in bytea, a backslash must be doubled or have three octal digits after it")
		}
	}
}

// readTextArray reads {a, "b c", NULL}. The library's parser would keep the spaces around an element, and take null for a text.
func (r *Reader) readTextArray(elementOID uint32, text string) (string, error) {
	rest, isClosed := strings.CutSuffix(strings.TrimRight(text[1:], whiteSpace), "}")
	if !isClosed {
		return "", errArray
	}
	var elements []*string
	for hasMore := strings.Trim(rest, whiteSpace) != ""; hasMore; {
		element, after, ok := cutElement(strings.TrimLeft(rest, whiteSpace))
		if rest, hasMore = strings.CutPrefix(strings.TrimLeft(after, whiteSpace), ","); !ok || !hasMore && rest != "" {
			return "", errArray
		}
		if element != nil {
			var err error
			if *element, err = r.Read(elementOID, []byte(*element), false); err != nil {
				return "", err
			}
		}
		elements = append(elements, element)
	}
	return jsonArray(elements)
}

// cutElement returns the element with which text starts, which is nil for NULL, and what follows it.
func cutElement(text string) (element *string, rest string, ok bool) {
	rest, isQuoted := strings.CutPrefix(text, `"`)
	ends := `,{}"`
	if isQuoted {
		ends = `"`
	}
	var value []byte
	escaped := 0 // the length of value after its last escape
	for ; rest != "" && strings.IndexByte(ends, rest[0]) < 0; rest = rest[1:] {
		if rest[0] == '\\' {
			if rest, escaped = rest[1:], len(value)+1; rest == "" {
				return nil, "", false
			}
		}
		value = append(value, rest[0])
	}
	if isQuoted {
		rest, ok = strings.CutPrefix(rest, `"`)
		return new(string(value)), rest, ok
	}
	trimmed := string(value[:escaped]) + strings.TrimRight(string(value[escaped:]), whiteSpace)
	if escaped == 0 && strings.EqualFold(trimmed, "NULL") {
		return nil, rest, true
	}
	return &trimmed, rest, trimmed != ""
}
