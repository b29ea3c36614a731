package record

import (
	"fmt"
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

// UniqueNames renames a repeated id to id_2, id_3 and so on, ignoring case.
func UniqueNames(names []string) []string {
	given := make(map[string]bool)
	for _, name := range names {
		given[Fold(name)] = true
	}
	unique := make([]string, len(names))
	lastSuffix := make(map[string]int)
	for i, name := range names {
		lower := Fold(name)
		unique[i] = name
		lastSuffix[lower]++
		for ; lastSuffix[lower] > 1; lastSuffix[lower]++ {
			unique[i] = fmt.Sprintf("%s_%d", name, lastSuffix[lower])
			if !given[Fold(unique[i])] {
				break
			}
		}
	}
	return unique
}
