package function

import (
	"bytes"
	"encoding/hex"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
)

var urlFunctions = []definition{
	{
		name: "url_encode", forms: one("text VARCHAR", build(urlEncode)),
		summary: "Writes each byte but letters, digits and `-._~` as a % and two digits.",
		example: "url_encode('tea & café')", result: "tea%20%26%20caf%C3%A9",
	},
	{
		name: "url_decode", forms: one("text VARCHAR", urlDecode),
		summary: "Undoes url_encode. A + stays, as does a % without two digits.",
		example: "url_decode('tea%20%26%20caf%C3%A9')", result: "tea & café",
	},
	{
		name: "parse_url", forms: one("url VARCHAR, part VARCHAR [, key VARCHAR]", parseURL),
		summary: "A part of a URL, still encoded, or NULL if it has none. With the part QUERY and a key, it is the first value of that parameter.",
		example: "parse_url('https://shop.example/cart?id=7', 'QUERY', 'id')", result: "7",
	},
}

func urlEncode(f *expr.Frame, row int) {
	for _, b := range f.Args[0].Text(row) {
		if isAlphanumeric(b) || strings.IndexByte("-._~", b) >= 0 {
			f.Out.Bytes = append(f.Out.Bytes, b)
		} else {
			f.Out.Bytes = append(f.Out.Bytes, '%', upperHexDigits[b>>4], upperHexDigits[b&0xF])
		}
	}
}

func urlDecode(c call) (expr.Expr, error) {
	return c.partial(column.Varchar, func(f *expr.Frame, row int) {
		text, start := f.Args[0].Text(row), len(f.Out.Bytes)
		for i := 0; i < len(text); i++ {
			b := [1]byte{text[i]}
			if text[i] == '%' && i+2 < len(text) {
				if _, err := hex.Decode(b[:], text[i+1:i+3]); err == nil {
					i += 2
				}
			}
			f.Out.Bytes = append(f.Out.Bytes, b[0])
		}
		if !utf8.Valid(f.Out.Bytes[start:]) {
			c.fail(f, row, "is not UTF-8")
		}
	})
}

// url has the parts of a URL as they are written. One that is missing is nil.
type url struct{ scheme, authority, userinfo, host, port, file, path, query, fragment []byte }

var urlParts = map[string]func(url) []byte{
	"PROTOCOL":  func(u url) []byte { return u.scheme },
	"AUTHORITY": func(u url) []byte { return u.authority },
	"USERINFO":  func(u url) []byte { return u.userinfo },
	"HOST":      func(u url) []byte { return u.host },
	"PORT":      func(u url) []byte { return u.port },
	"FILE":      func(u url) []byte { return u.file },
	"PATH":      func(u url) []byte { return u.path },
	"QUERY":     func(u url) []byte { return u.query },
	"REF":       func(u url) []byte { return u.fragment },
}

// splitURL cuts any text as RFC 3986, appendix B, does. Package net/url would refuse many that logs
// hold, such as those with a stray %.
func splitURL(text []byte) (u url) {
	text, u.fragment, _ = bytes.Cut(text, []byte("#"))
	if i := bytes.IndexAny(text, ":/?"); i > 0 && text[i] == ':' {
		u.scheme, text = text[:i], text[i+1:]
	}
	if rest, ok := bytes.CutPrefix(text, []byte("//")); ok {
		end := bytes.IndexAny(rest, "/?")
		if end < 0 {
			end = len(rest)
		}
		u.authority, u.host, text = rest[:end], rest[:end], rest[end:]
	}
	if i := bytes.LastIndexByte(u.host, '@'); i >= 0 {
		u.userinfo, u.host = u.host[:i], u.host[i+1:]
	}
	// The colons of an IPv6 address are inside brackets.
	if i := bytes.LastIndexByte(u.host, ':'); i > bytes.LastIndexByte(u.host, ']') {
		u.host, u.port = u.host[:i], u.host[i+1:]
	}
	u.file = text
	u.path, u.query, _ = bytes.Cut(text, []byte("?"))
	return u
}

func queryValue(query, key []byte) []byte {
	for pair := range bytes.SplitSeq(query, []byte("&")) {
		if name, value, ok := bytes.Cut(pair, []byte("=")); ok && bytes.Equal(name, key) {
			return value
		}
	}
	return nil
}

func parseURL(c call) (expr.Expr, error) {
	name, err := c.literal(1, "part")
	if err != nil {
		return nil, err
	}
	name = strings.ToUpper(name)
	part := urlParts[name]
	if part == nil {
		names := slices.Sorted(maps.Keys(urlParts))
		return nil, diag.Errorf("a URL has no part %s", diag.Quote(name)).Hintf("the parts are %s", diag.List(names)).Suggest(name, names)
	}
	if len(c.args) > 2 && name != "QUERY" {
		return nil, diag.Errorf("the part %s of a URL has no keys", name).Hintf("leave the key out, or ask for the part 'QUERY'")
	}
	return c.total(column.Varchar, func(f *expr.Frame, row int) {
		text := f.Args[0].Text(row)
		value := part(splitURL(text))
		if len(f.Args) > 2 {
			value = queryValue(value, f.Args[2].Text(row))
		}
		// The parts of an empty text would be nil or not depending on the other rows.
		if value == nil || len(text) == 0 {
			f.Out.SetNull(row)
		}
		f.Out.Bytes = append(f.Out.Bytes, value...)
	})
}
