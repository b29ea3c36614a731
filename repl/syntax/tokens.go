// Package syntax makes sense of what is typed at the prompt, finished or not: where it ends, how it is
// coloured and how it could go on.
package syntax

import (
	"regexp"
	"strings"
)

type kind int

// The kinds of token, in the order of the groups of tokenPattern.
const (
	comment kind = iota
	text
	quotedName
	command // a backslash and the rest of its line
	number
	word
	symbol
)

// Unlike the parser's lexer this keeps comments, and takes what is not yet closed for what it will be.
var tokenPattern = regexp.MustCompile(`(--[^\r\n]*|/\*(?s:.*?)(?:\*/|\z))` +
	`|('(?:[^']|'')*'?)` +
	"|(\"(?:[^\"]|\"\")*\"?|`[^`]*`?)" +
	`|(\\[^\n]*)` +
	`|(\d[\w.]*)` +
	`|([\pL_][\pL\pN\pM_$]*)` +
	`|(\S)`)

type token struct {
	kind       kind
	start, end int
	text       string
}

func scan(input string) (tokens []token) {
	for _, match := range tokenPattern.FindAllStringSubmatchIndex(input, -1) {
		t := token{start: match[0], end: match[1], text: input[match[0]:match[1]]}
		for match[2*t.kind+2] < 0 {
			t.kind++
		}
		tokens = append(tokens, t)
	}
	return tokens
}

// is reports whether t is one of some words or symbols, given in upper case.
func (t token) is(choices string) bool {
	return (t.kind == word || t.kind == symbol) && strings.Contains(" "+choices+" ", " "+strings.ToUpper(t.text)+" ")
}

// value returns a string or a name without its quotes.
func (t token) value() string {
	if t.kind != text && t.kind != quotedName {
		return t.text
	}
	quote, inner := t.text[:1], t.text[1:]
	if !t.isOpen() {
		inner = inner[:len(inner)-1]
	}
	return strings.ReplaceAll(inner, quote+quote, quote)
}

func (t token) isOpen() bool { return strings.Count(t.text, t.text[:1])%2 == 1 }
