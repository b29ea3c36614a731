package parser

import (
	"slices"
	"strings"
	"unicode/utf8"

	"stsql/internal/calendar"
	"stsql/internal/diag"
)

// fail keeps err if it is the first, and moves to the end of the statement.
func (p *parser) fail(err *diag.Error) {
	if p.err == nil {
		p.err = err
	}
	p.at = len(p.tokens) - 1
}

// unexpected fails at the current token. wanted is what belongs there, or "" if many things could.
func (p *parser) unexpected(wanted string) {
	if p.err != nil {
		return
	}
	if err := p.knownMistake(); err != nil {
		p.fail(err)
		return
	}
	err := p.errExpected(wanted)
	switch t := p.peek(); {
	case t.key == ")" && wanted == "":
		err = err.Hintf("no parenthesis is open here")
	case wanted == "" && (t.key == "WATERMARK" || (t.key == "GROUP" || t.key == "WHERE") && p.follows("WATERMARK")):
		err = err.Hintf("a query's WATERMARK clause stands after WHERE, GROUP BY and HAVING, and before ORDER BY and LIMIT")
	case wanted == "" && p.sees("ALLOWED", "LATENESS"):
		err = err.Hintf("ALLOWED LATENESS stands after GROUP BY and HAVING, and before EMIT, ORDER BY and LIMIT")
	case wanted == "" && (t.key == "WHERE" || t.key == "GROUP" || t.key == "HAVING") && p.follows("EMIT"):
		err = err.Hintf("EMIT stands after WHERE, GROUP BY and HAVING")
	case wanted == "" && (t.key == "WHERE" || t.key == "GROUP") && p.follows("LATENESS"):
		err = err.Hintf("ALLOWED LATENESS stands after WHERE and GROUP BY")
	case p.sees("WITH", "(") && p.previous().kind == stringToken:
		err = err.Hintf("to give options, declare the stream: CREATE STREAM s WITH (connector = 'file', path = %s, …)", p.describe(p.previous()))
	case t.key == "SELECT" && wanted == "":
		err = err.Hintf("end the statement before it with a semicolon")
	case p.at-1 == p.bareAlias && t.kind != endToken && !reserved[t.key]:
		err = err.Hintf("%s was read as an alias; is a comma or a keyword missing?", p.describe(p.previous()))
	}
	if t := p.peek(); t.kind == wordToken && !reserved[t.key] {
		err = err.Suggest(t.key, p.candidates())
	}
	p.fail(err)
}

// follows reports whether the last few tokens, enough for one clause, have the keyword.
func (p *parser) follows(keyword string) bool {
	const longestClause = 10
	return slices.ContainsFunc(p.tokens[max(p.at-longestClause, 0):p.at], func(t token) bool { return t.key == keyword })
}

func (p *parser) errExpected(wanted string) *diag.Error {
	if wanted == "" {
		return diag.At(p.pos(), "unexpected %s", p.describe(p.peek()))
	}
	if p.peek().kind == stringToken && strings.Contains(p.previous().key, "PASSWORD") {
		return diag.At(p.pos(), "expected %s", wanted)
	}
	return diag.At(p.pos(), "expected %s, found %s", wanted, p.describe(p.peek()))
}

// knownMistake explains the current token better than "unexpected" does, or returns nil.
func (p *parser) knownMistake() *diag.Error {
	t, before := p.peek(), p.previous()
	if t.kind == invalidToken {
		return p.errInvalid(t)
	}
	if p.at-1 == p.bareAlias {
		for _, keyword := range p.candidates() {
			if len(before.key) > 2 && oneSlipApart(before.key, keyword) {
				return diag.At(p.posOf(before), "unexpected %s", p.describe(before)).Hintf("did you mean %s?", keyword)
			}
		}
	}
	if feature := p.unsupportedHere(); feature != nil {
		return feature.errAt(p.pos())
	}
	if t.kind != stringToken || p.at == 0 {
		return nil
	}
	switch {
	case before.kind == stringToken:
		return diag.At(p.pos(), "two strings stand next to each other").Hintf("put a comma between them, or || to join them")
	case before.kind == wordToken && before.end == t.start:
		return errUnsupported(p.posOf(before), "a string with the prefix "+p.describe(before))
	}
	return nil
}

// candidates returns the keywords that could stand at the current token, other than itself.
func (p *parser) candidates() []string {
	words := slices.Clone(p.tried)
	if p.previous().kind == numberToken {
		words = append(unitWords(p.peek().key), words...)
	}
	return slices.DeleteFunc(words, func(word string) bool { return isSymbol(word) || word == p.peek().key })
}

// unitWords returns the units of time, in the plural if typed seems to be.
func unitWords(typed string) []string {
	words := calendar.UnitNames()
	if strings.HasSuffix(typed, "S") {
		for i := range words {
			words[i] += "S"
		}
	}
	return words
}

// oneSlipApart reports whether one wrong, missing, extra or swapped letter turns a into b.
// It is stricter than diag.Nearest, because the word that it judges is valid as an alias.
func oneSlipApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) == 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}

func (p *parser) errInvalid(t token) *diag.Error {
	pos, text := p.posOf(t), p.text(t)
	first, _ := utf8.DecodeRuneInString(text)
	switch {
	case strings.HasPrefix(text, "/*+") && strings.HasSuffix(text, "*/"):
		return errUnsupported(pos, "an optimizer hint").Hintf("remove it, or the + that makes this comment a hint")
	case first == '/':
		return diag.At(pos, "this comment is never closed").Hintf("end it with */")
	case first == '\'':
		return diag.At(pos, "this string is never closed").Hintf("end it with '; a quote inside a string is written ''")
	case text == `""` || text == "``":
		return diag.At(pos, "a name cannot be empty").Hintf("the empty string is written ''")
	case first == '"' || first == '`':
		return diag.At(pos, "this quoted name is never closed").Hintf("end it with %c", first)
	case first == '.' || isDigit(first):
		return diag.At(pos, "%s is not a number", p.describe(t)).
			Hintf("a duration is written like 5 SECONDS, and a name that starts with a digit takes double quotes")
	case strings.ContainsRune("‘’“”", first):
		return diag.At(pos, "unexpected character %s", text).Hintf(`use straight quotes: ' for a string, " for a name`)
	case !utf8.ValidString(text):
		return diag.At(pos, "the statement is not valid UTF-8")
	}
	return diag.At(pos, "unexpected character %#U", first)
}

// describe shows a token in a message.
func (p *parser) describe(t token) string {
	const limit = 40
	switch t.kind {
	case endToken:
		return "the end of the statement"
	case symbolToken:
		return showKey(t.key)
	}
	return diag.Shorten(p.text(t), limit)
}

func showKey(key string) string {
	if isSymbol(key) {
		return `"` + key + `"`
	}
	return key
}

func isSymbol(key string) bool { return strings.ContainsAny(key[:1], shortSymbols) }
