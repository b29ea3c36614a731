package parser

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken    tokenKind = iota
	wordToken             // a keyword or a name without quotes
	quotedToken           // a name in quotes
	stringToken
	numberToken
	symbolToken
	invalidToken // reported only when the parser gets there, so that the first mistake comes first
)

type token struct {
	// key is a symbol, or a word in upper case. It is empty for other kinds, so that
	// a string or a quoted name never matches a keyword.
	key        string
	start, end int
	kind       tokenKind
	opensQuery bool  // a "(" that holds a query and nothing else
	closer     int32 // for a "(", the index of its ")", or 0 if it has none
}

// longSymbols has each symbol before those that are its prefix.
var longSymbols = []string{"->>", "<=>", "->", "::", "<=", ">=", "<>", "!=", "==", "=>", "||", "&&", "<<", ">>", ":="}

const shortSymbols = "(),.;+-*/%=<>[]{}?$@:!~^&|#\\"

type lexer struct {
	text   string
	offset int
}

func (l *lexer) next() token {
	l.skipBlank()
	start := l.offset
	kind := l.scan()
	t := token{kind: kind, start: start, end: l.offset}
	switch kind {
	case wordToken:
		t.key = upperASCII(l.text[start:l.offset])
	case symbolToken:
		t.key = l.text[start:l.offset]
	}
	return t
}

// skipBlank passes spaces and comments. It stops at a hint or an open comment, which scan rejects.
func (l *lexer) skipBlank() {
	for {
		l.skipWhile(unicode.IsSpace)
		rest := l.text[l.offset:]
		switch {
		case strings.HasPrefix(rest, "--"):
			l.skipWhile(func(r rune) bool { return r != '\n' && r != '\r' })
		case strings.HasPrefix(rest, "/*") && !strings.HasPrefix(rest, "/*+") && strings.Contains(rest[2:], "*/"):
			l.skipComment()
		default:
			return
		}
	}
}

func (l *lexer) skipComment() {
	_, after, _ := strings.Cut(l.text[l.offset+len("/*"):], "*/")
	l.offset = len(l.text) - len(after)
}

func (l *lexer) skipWhile(matches func(rune) bool) (skipped bool) {
	start := l.offset
	l.offset = len(l.text) - len(strings.TrimLeftFunc(l.text[start:], matches))
	return l.offset > start
}

func (l *lexer) scan() tokenKind {
	rest := l.text[l.offset:]
	first, size := utf8.DecodeRuneInString(rest)
	switch {
	case rest == "":
		return endToken
	case startsWord(first):
		l.skipWhile(continuesWord)
		return wordToken
	case startsWithDigit(strings.TrimPrefix(rest, ".")):
		return l.scanNumber()
	case first == '\'':
		return l.scanQuoted(stringToken)
	case first == '"' || first == '`':
		return l.scanQuoted(quotedToken)
	case strings.HasPrefix(rest, "/*"):
		l.skipComment()
		return invalidToken
	case !strings.ContainsRune(shortSymbols, first):
		l.offset += size
		return invalidToken
	}
	for _, symbol := range longSymbols {
		if strings.HasPrefix(rest, symbol) {
			size = len(symbol)
			break
		}
	}
	l.offset += size
	return symbolToken
}

func (l *lexer) scanNumber() tokenKind {
	l.skipWhile(isDigit)
	if l.skipOneOf(".") {
		l.skipWhile(isDigit)
	}
	if mantissaEnd := l.offset; l.skipOneOf("eE") {
		l.skipOneOf("+-")
		if !l.skipWhile(isDigit) {
			l.offset = mantissaEnd
		}
	}
	// Otherwise 0x1F would be a zero with an alias.
	if l.skipWhile(continuesWord) {
		return invalidToken
	}
	return numberToken
}

func (l *lexer) skipOneOf(chars string) bool {
	if l.offset == len(l.text) || strings.IndexByte(chars, l.text[l.offset]) < 0 {
		return false
	}
	l.offset++
	return true
}

func (l *lexer) scanQuoted(kind tokenKind) tokenKind {
	start, quote := l.offset, l.text[l.offset:l.offset+1]
	// A doubled quote reads as the end of one piece and the start of the next.
	for l.skipOneOf(quote) {
		_, after, closed := strings.Cut(l.text[l.offset:], quote)
		l.offset = len(l.text) - len(after)
		if !closed {
			return invalidToken
		}
	}
	if kind == quotedToken && l.offset-start == len(`""`) {
		return invalidToken
	}
	return kind
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func startsWithDigit(s string) bool { return s != "" && isDigit(rune(s[0])) }

func startsWord(r rune) bool { return r == '_' || unicode.IsLetter(r) }

func continuesWord(r rune) bool {
	return startsWord(r) || r == '$' || unicode.IsDigit(r) || unicode.IsMark(r)
}

// upperASCII leaves other letters alone, because some of them have an ASCII letter as upper case.
func upperASCII(word string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' {
			return r - 'a' + 'A'
		}
		return r
	}, word)
}
