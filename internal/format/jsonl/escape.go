package jsonl

import (
	"bytes"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const unitSize = len(`\u0000`)

// shortEscapes maps the letter after a backslash to the byte that the two stand for.
var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// escapeSize returns the size of the escape that text starts with, or 0 if it is invalid.
func escapeSize(text []byte) int {
	if shortEscapes[text[1]] != 0 {
		return 2
	}
	if _, ok := codeUnit(text); ok {
		return unitSize
	}
	return 0
}

// codeUnit reads the \uXXXX that text starts with.
func codeUnit(text []byte) (unit rune, ok bool) {
	if len(text) < unitSize || text[0] != '\\' || text[1] != 'u' {
		return 0, false
	}
	unit = rune(hexValues[text[2]])<<12 | rune(hexValues[text[3]])<<8 | rune(hexValues[text[4]])<<4 | rune(hexValues[text[5]])
	return unit, unit >= 0
}

// hexValues has -1 for a byte that is no hexadecimal digit.
var hexValues = func() (values [256]int8) {
	for c := range values {
		values[c] = int8(max(strings.IndexByte("0123456789abcdef", byte(c)), strings.IndexByte("0123456789ABCDEF", byte(c))))
	}
	return values
}()

// appendUnescaped appends the value of a string that has been scanned.
// Half of a surrogate pair becomes U+FFFD.
func appendUnescaped(dst, text []byte) []byte {
	for {
		i := bytes.IndexByte(text, '\\')
		if i < 0 {
			return append(dst, text...)
		}
		dst, text = append(dst, text[:i]...), text[i:]
		r, isUnit := codeUnit(text)
		if !isUnit {
			dst, text = append(dst, shortEscapes[text[1]]), text[2:]
			continue
		}
		if text = text[unitSize:]; utf16.IsSurrogate(r) {
			low, _ := codeUnit(text)
			if r = utf16.DecodeRune(r, low); r != utf8.RuneError {
				text = text[unitSize:]
			}
		}
		dst = utf8.AppendRune(dst, r)
	}
}
