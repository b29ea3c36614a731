package parser

import (
	"strconv"
	"strings"

	tidb "github.com/pingcap/tidb/pkg/parser"

	"stsql/internal/diag"
	"stsql/parser/ast"
)

// noAlias is no token's index, nor the one before the first.
const noAlias = -2

// parser reads one statement. It keeps its first error and from then on sees only the end of
// the statement, so its methods unwind without checking; what they return is then discarded.
type parser struct {
	source *diag.Source
	tokens []token
	at     int
	depth  int
	err    *diag.Error

	tried     []string // the keywords looked for at the current token: the candidates for a misspelling
	bareAlias int      // the index of the latest alias without AS, which may be a misspelt keyword

	arguments []*ast.Argument
	// isStored says that the text of the statement will outlast its arguments.
	isStored bool

	draft *draft
	tidb  *tidb.Parser
}

func (p *parser) peek() token { return p.ahead(0) }

func (p *parser) ahead(n int) token { return p.tokens[min(p.at+n, len(p.tokens)-1)] }

func (p *parser) previous() token { return p.tokens[max(p.at-1, 0)] }

func (p *parser) next() token {
	t := p.peek()
	p.skip(1)
	return t
}

func (p *parser) skip(n int) {
	p.at = min(p.at+n, len(p.tokens)-1)
	p.tried = p.tried[:0]
}

// sees reports whether the next tokens are these keywords or symbols.
func (p *parser) sees(keys ...string) bool {
	for i, key := range keys {
		if p.ahead(i).key != key {
			return false
		}
	}
	return true
}

// accept passes the keywords or symbols if all of them come next.
func (p *parser) accept(keys ...string) bool {
	if !p.sees(keys...) {
		p.tried = append(p.tried, keys[0])
		return false
	}
	p.skip(len(keys))
	return true
}

// acceptOneOf passes the next token if it is among keys, and returns it; otherwise it returns "".
func (p *parser) acceptOneOf(keys ...string) string {
	for _, key := range keys {
		if p.accept(key) {
			return key
		}
	}
	return ""
}

func (p *parser) expect(keys ...string) {
	for _, key := range keys {
		if !p.accept(key) {
			p.unexpected(showKey(key))
		}
	}
}

// list reads one item or more, with commas between them.
func (p *parser) list(item func()) {
	for item(); p.acceptComma(); {
		item()
	}
}

func (p *parser) acceptComma() bool {
	comma := p.pos()
	if !p.accept(",") {
		return false
	}
	t, after := p.peek(), p.ahead(1)
	startsClause := listEnds[t.key] || clauseWords[t.key] && (after.key == "BY" || after.kind == numberToken) ||
		p.seesStreamClause() && !afterItemAlias[p.ahead(2).key]
	if startsClause || t.kind == endToken {
		p.fail(diag.At(comma, "nothing follows this comma before %s", p.describe(t)).Hintf("remove the comma"))
	}
	return true
}

func (p *parser) parenthesised(inside func()) {
	opener := p.peek()
	p.expect("(")
	inside()
	if p.accept(")") {
		return
	}
	if err := p.knownMistake(); err != nil {
		p.fail(err)
	} else if opener.closer == 0 {
		p.fail(diag.At(p.posOf(opener), "this parenthesis is never closed").Hintf(`add ")" before %s`, p.describe(p.peek())))
	}
	p.unexpected(`")"`)
}

// nested runs inside one level deeper. Every cycle of calls in the parser goes through it.
func (p *parser) nested(inside func()) {
	if p.depth == maxDepth {
		p.fail(errTooDeep(p.pos()))
	}
	if p.err == nil {
		p.depth++
		inside()
		p.depth--
	}
}

func (p *parser) pos() diag.Pos { return p.posOf(p.peek()) }

func (p *parser) posOf(t token) diag.Pos { return diag.Pos{Source: p.source, Offset: t.start} }

func (p *parser) text(t token) string { return p.source.Text[t.start:t.end] }

// value is a token's text without its quotes.
func (p *parser) value(t token) string {
	text := p.text(t)
	if t.kind != stringToken && t.kind != quotedToken {
		return text
	}
	quote := text[:1]
	return strings.ReplaceAll(text[1:len(text)-1], quote+quote, quote)
}

// textSince returns the source from start to the end of the last token read.
func (p *parser) textSince(start diag.Pos) string {
	return p.source.Text[start.Offset:max(start.Offset, p.previous().end)]
}

var lineBreaks = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ")

// lineSince returns the tokens read since the one at index first, on one line and without comments.
func (p *parser) lineSince(first int) string {
	var line strings.Builder
	for i := first; i < p.at && p.err == nil; i++ {
		if i > first && p.tokens[i].start > p.tokens[i-1].end {
			line.WriteByte(' ')
		}
		line.WriteString(p.text(p.tokens[i]))
	}
	return lineBreaks.Replace(line.String())
}

func (p *parser) stringLiteral(what string) *ast.Literal {
	if p.peek().kind != stringToken {
		p.unexpected(what + " in single quotes")
	}
	return &ast.Literal{Pos: p.pos(), Kind: ast.String, Text: p.value(p.next())}
}

// wholeNumber reads digits that fit a signed integer of the given number of bits.
func (p *parser) wholeNumber(bits int) int64 {
	t := p.peek()
	if t.kind != numberToken || !allDigits(p.text(t)) {
		p.unexpected("a whole number")
	}
	n, err := strconv.ParseInt(p.text(p.next()), 10, bits)
	if err != nil {
		p.fail(diag.At(p.posOf(t), "the number %s is too large here", p.describe(t)))
	}
	return n
}

func allDigits(s string) bool { return strings.TrimLeftFunc(s, isDigit) == "" }
