package parser

import (
	"strconv"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/parser/ast"
)

// maxParameters is as many as PostgreSQL's protocol can carry.
const maxParameters = 1<<16 - 1

// Parameters returns the highest n for which a statement has $n.
func Parameters(text Text) (highest int) {
	lex := lexer{text: text.Source.Text[:text.End], offset: text.Start}
	var before token
	for t := lex.next(); t.kind != endToken; before, t = t, lex.next() {
		if n, err := strconv.Atoi(lex.text[t.start:t.end]); isParameter(before, t) && err == nil && n <= maxParameters {
			highest = max(highest, n)
		}
	}
	return highest
}

func isParameter(sign, number token) bool {
	return sign.key == "$" && number.kind == numberToken && number.start == sign.end
}

func (p *parser) seesParameter() bool { return isParameter(p.peek(), p.ahead(1)) }

func (p *parser) parameter() *ast.Parameter {
	pos := p.posOf(p.next())
	parameter := &ast.Parameter{Pos: pos, Number: int(p.wholeNumber(32)), Argument: new(ast.Argument)}
	switch n := parameter.Number; {
	case p.isStored:
		p.fail(diag.At(pos, "a CREATE statement cannot have parameters, since its text is stored").Hintf("write the value in the statement").OfKind(diag.Unsupported))
	case n < 1 || n > len(p.arguments):
		p.fail(diag.At(pos, "there is no value for the parameter $%d", n).Hintf("write the value in the statement; only programs pass parameters").OfKind(diag.NoValue))
	default:
		parameter.Argument = p.arguments[n-1]
	}
	return parameter
}

// rowCount reads the number of a LIMIT or an OFFSET.
func (p *parser) rowCount() int64 {
	if !p.seesParameter() {
		return p.wholeNumber(64)
	}
	parameter := p.parameter()
	if parameter.Type == column.Null {
		parameter.Type = column.BigInt
	}
	if parameter.IsPending {
		return 1
	}
	n, err := strconv.ParseInt(parameter.Text, 10, 64)
	if err != nil || n < 0 || parameter.IsNull {
		p.fail(diag.At(parameter.Pos, "$%d must be a number of rows", parameter.Number).OfKind(diag.WrongType))
	}
	return n
}
