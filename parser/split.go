package parser

import (
	"iter"
	"strings"

	"stsql/internal/diag"
)

// Text is the place of one statement in a script.
type Text struct {
	Source *diag.Source
	// Start is the offset of the first token. End is just after the semicolon or,
	// if there is none, the last token.
	Start, End int
	// Terminated says that the statement ends with a semicolon.
	Terminated bool
}

// Split cuts a script at the semicolons outside strings, quoted names and comments. It leaves out
// empty statements, and a byte order mark and a #! line at the start. A string or comment that is
// never closed is part of an unterminated last statement, for which Parse gives the error.
func Split(src *diag.Source) []Text {
	var texts []Text
	inStatement := false
	lex := lexer{text: src.Text, offset: scriptStart(src.Text)}
	for t := lex.next(); t.kind != endToken; t = lex.next() {
		semicolon := t.key == ";"
		if !inStatement {
			if semicolon {
				continue
			}
			texts = append(texts, Text{Source: src, Start: t.start})
		}
		last := &texts[len(texts)-1]
		last.End, last.Terminated = t.end, semicolon
		inStatement = !semicolon
	}
	return texts
}

func scriptStart(script string) int {
	rest := strings.TrimPrefix(script, "\ufeff")
	if strings.HasPrefix(rest, "#!") {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	return len(script) - len(rest)
}

// Words yields the keywords and unquoted names of a statement, in upper case, and its symbols, each with its place.
func Words(text Text) iter.Seq2[string, diag.Pos] {
	return func(yield func(string, diag.Pos) bool) {
		lex := lexer{text: text.Source.Text[:text.End], offset: text.Start}
		for t := lex.next(); t.kind != endToken; t = lex.next() {
			if t.key != "" && !yield(t.key, diag.Pos{Source: text.Source, Offset: t.start}) {
				return
			}
		}
	}
}
