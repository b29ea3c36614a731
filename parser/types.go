package parser

import (
	"strings"

	"stsql/parser/ast"
)

var (
	unsupportedTypes = wordSet("MAP MULTISET")

	// literalTypes can stand before a string. Any other word there is more likely a mistake.
	literalTypes = wordSet("TIMESTAMP TIMESTAMPTZ DATETIME DATE TIME DECIMAL NUMERIC JSON")

	// typeEndings are listed because in x::DOUBLE y any other second word is an alias.
	typeEndings = [][]string{
		{"PRECISION"}, {"VARYING"}, {"UNSIGNED"},
		{"WITH", "TIME", "ZONE"}, {"WITHOUT", "TIME", "ZONE"}, {"WITH", "LOCAL", "TIME", "ZONE"},
	}
)

func (p *parser) typeName() (name ast.TypeName) {
	if p.sees("ARRAY") || p.sees("ROW") || p.sees("STRUCT") {
		p.nested(func() { name = p.nestedType() })
	} else {
		name = p.scalarType()
	}
	for depth := 1; p.accept("[", "]") || p.accept("ARRAY"); depth++ {
		if depth > maxDepth {
			p.fail(errTooDeep(p.pos()))
		}
		name = ast.TypeName{Pos: name.Pos, Name: "ARRAY", Members: []ast.TypeMember{{Type: name}}}
	}
	return name
}

// nestedType reads ARRAY<T> or ROW<name T, …>, also with parentheses or as STRUCT.
func (p *parser) nestedType() ast.TypeName {
	name := ast.TypeName{Pos: p.pos(), Name: "ROW"}
	members := func() {
		// Unlike in other lists, a word such as FROM after a comma is a name here.
		for more := true; more; more = p.accept(",") {
			name.Members = append(name.Members, ast.TypeMember{Name: p.anyName("the name of a field"), Type: p.typeName()})
		}
	}
	if p.next().key == "ARRAY" {
		name.Name, members = "ARRAY", func() { name.Members = []ast.TypeMember{{Type: p.typeName()}} }
	}
	if p.sees("(") {
		p.parenthesised(members)
		return name
	}
	p.expect("<")
	members()
	if t := &p.tokens[min(p.at, len(p.tokens)-1)]; t.key == ">>" {
		t.key, t.start = ">", t.start+1 // the second half closes the outer type
	} else {
		p.expect(">")
	}
	return name
}

func (p *parser) scalarType() ast.TypeName {
	first := p.peek()
	switch {
	case unsupportedTypes[first.key]:
		p.fail(errUnsupported(p.pos(), "the type "+first.key).Hintf("use JSON"))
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
