package parser

import (
	"stsql/internal/diag"
	"stsql/parser/ast"
)

var jsonOperators = map[string]string{"->": "json_extract", "->>": "json_extract_string"}

// rewriteSuffixes writes ::, dots, subscripts, arrows and AT TIME ZONE as COLLATE, the MySQL suffix that binds tighter than a sign.
func (p *parser) rewriteSuffixes() {
	for {
		pos := p.pos()
		var build func(operand ast.Expr) ast.Expr
		switch key := p.acceptOneOf("::", ".", "[", "->", "->>"); key {
		case "":
			if !p.sees("AT", "TIME", "ZONE") {
				return
			}
			p.expect("AT", "TIME", "ZONE")
			zone := p.separately(func() { p.nested(p.rewritePrimary) })
			build = func(operand ast.Expr) ast.Expr {
				return &ast.Call{Pos: pos, Name: "timezone", Args: []ast.Expr{zone, operand}}
			}
		case "::":
			name := p.typeName()
			build = func(operand ast.Expr) ast.Expr { return &ast.Cast{Pos: pos, Operand: operand, Type: name} }
		case ".":
			name := p.anyName("the name of a field")
			build = func(operand ast.Expr) ast.Expr { return &ast.Field{Pos: name.Pos, Operand: operand, Name: name.Text} }
		case "[":
			build = p.subscript(pos)
		default:
			path := p.separately(p.rewriteSignedPrimary)
			build = func(operand ast.Expr) ast.Expr {
				return &ast.Call{Pos: pos, Name: jsonOperators[key], Args: []ast.Expr{operand, path}}
			}
		}
		p.writeOperator("COLLATE binary", pos, func(x []ast.Expr) ast.Expr { return build(x[0]) })
	}
}

func (p *parser) rewriteSignedPrimary() {
	if t, pos := p.peek(), p.pos(); t.isSign() {
		p.writeOperator(p.next().key, pos, unary(pos, t.key))
	}
	p.nested(p.rewritePrimary)
}

// subscript reads index] or first:last], of which either bound may be left out.
func (p *parser) subscript(pos diag.Pos) func(operand ast.Expr) ast.Expr {
	bound := func(end, fallback string) ast.Expr {
		if p.sees(end) {
			return &ast.Literal{Pos: pos, Kind: ast.Number, Text: fallback}
		}
		return p.expression()
	}
	defer p.expect("]")
	first := bound(":", "1")
	if !p.accept(":") {
		return func(operand ast.Expr) ast.Expr { return &ast.Subscript{Pos: pos, Operand: operand, Index: first} }
	}
	last := bound("]", "-1")
	return func(operand ast.Expr) ast.Expr {
		return &ast.Call{Pos: pos, Name: "list_slice", Args: []ast.Expr{operand, first, last}}
	}
}

// rewriteArray rewrites [a, b] or ARRAY[a, b].
func (p *parser) rewriteArray() {
	pos := p.pos()
	p.accept("ARRAY")
	p.writeOperator("f", pos, func(x []ast.Expr) ast.Expr { return &ast.Call{Pos: pos, Name: "list_value", Args: x} })
	p.expect("[")
	p.writeGrouped(func() {
		if !p.sees("]") {
			p.writeList(p.rewriteExpr)
		}
	})
	p.expect("]")
}

// rewriteRow rewrites ROW(a, b) or {'name': a, other: b}.
func (p *parser) rewriteRow() {
	row := &ast.Row{Pos: p.pos()}
	p.writeOperator("f", row.Pos, func(x []ast.Expr) ast.Expr {
		row.Values = x
		return row
	})
	if p.accept("ROW") {
		p.writeGrouped(func() { p.parenthesised(func() { p.writeList(p.rewriteExpr) }) })
		return
	}
	p.expect("{")
	p.writeGrouped(func() {
		p.writeList(func() {
			if t := p.peek(); t.kind != stringToken && !t.isWordOrQuoted() || p.value(t) == "" {
				p.unexpected("the name of a field")
			}
			row.Names = append(row.Names, p.value(p.next()))
			p.expect(":")
			p.rewriteExpr()
		})
	})
	p.expect("}")
}

// unnest reads UNNEST(array) [WITH ORDINALITY] [alias] in FROM.
func (p *parser) unnest() *ast.Unnest {
	unnest := &ast.Unnest{Pos: p.posOf(p.next())}
	p.parenthesised(func() {
		if unnest.Array = p.expression(); p.sees(",") {
			p.fail(errUnsupported(p.pos(), "UNNEST of several arrays").Hintf("take one WITH ORDINALITY, and subscript the others with that"))
		}
	})
	unnest.Ordinality = p.accept("WITH", "ORDINALITY")
	unnest.Alias = p.relationAlias()
	return unnest
}
