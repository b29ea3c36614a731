package parser

import (
	"strings"

	"stsql/parser/ast"
)

var (
	nestedTypes = wordSet("ARRAY ROW MAP STRUCT MULTISET")

	// literalTypes can stand before a string. Any other word there is more likely a mistake.
	literalTypes = wordSet("TIMESTAMP TIMESTAMPTZ DATETIME DATE TIME DECIMAL NUMERIC JSON")

	// typeEndings are listed because in x::DOUBLE y any other second word is an alias.
	typeEndings = [][]string{
		{"PRECISION"}, {"VARYING"}, {"UNSIGNED"},
		{"WITH", "TIME", "ZONE"}, {"WITHOUT", "TIME", "ZONE"}, {"WITH", "LOCAL", "TIME", "ZONE"},
	}
)

func (p *parser) typeName() ast.TypeName {
	first := p.peek()
	switch {
	case nestedTypes[first.key]:
		p.refuse(p.pos(), "the type "+first.key)
	case first.kind != wordToken || reserved[first.key]:
		p.unexpected("a type")
	}
	name := ast.TypeName{Pos: p.pos(), Name: p.next().key}
	name.Name += p.typeEnding()
	if p.sees("(") {
		p.parenthesised(func() {
			p.list(func() { name.Args = append(name.Args, int(p.wholeNumber(32))) })
		})
		name.Name += p.typeEnding()
	}
	if p.sees("[") || p.sees("ARRAY") {
		p.refuse(p.pos(), "the type ARRAY")
	}
	return name
}

func (p *parser) typeEnding() string {
	for _, words := range typeEndings {
		if p.accept(words...) {
			return " " + strings.Join(words, " ")
		}
	}
	return ""
}

func (p *parser) seesTypedLiteral() bool {
	after := p.ahead(1)
	hasZone := (after.key == "WITH" || after.key == "WITHOUT") && (p.ahead(2).key == "TIME" || p.ahead(2).key == "LOCAL")
	return literalTypes[p.peek().key] && (after.kind == stringToken || hasZone)
}

func (p *parser) typedLiteral() *ast.Cast {
	name := p.typeName()
	return &ast.Cast{Pos: name.Pos, Type: name, Operand: p.stringLiteral("a value")}
}
