package record

import (
	"unicode"
	"unicode/utf8"
)

// AppendFolded appends a spelling of name that is the same whatever its case.
func AppendFolded(dst, name []byte) []byte {
	for i, c := range name {
		if c >= utf8.RuneSelf {
			return appendFoldedRunes(dst, name[i:])
		}
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		dst = append(dst, c)
	}
	return dst
}

func appendFoldedRunes(dst, name []byte) []byte {
	for len(name) > 0 {
		r, size := utf8.DecodeRune(name)
		dst, name = utf8.AppendRune(dst, unicode.ToLower(unicode.ToUpper(r))), name[size:]
	}
	return dst
}

// Fold is AppendFolded for a string.
func Fold(name string) string { return string(AppendFolded(nil, []byte(name))) }
