package parser

import (
	"strings"

	"stsql/internal/diag"
	"stsql/parser/ast"
)

// rewriteOrderCall writes DEDUP or RESEQUENCE as its input, after a note that has all the rest.
func (p *parser) rewriteOrderCall() {
	call := &ast.OrderCall{Pos: p.pos(), Name: p.next().key}
	p.writeNoted("", call.Pos, call)
	p.parenthesised(func() {
		if p.sees("TABLE") && p.ahead(1).isName() {
			p.next()
		}
		if p.sees("SELECT") || p.ahead(1).key == "=>" || p.sees("(") && !p.peek().opensQuery {
			p.fail(diag.At(p.pos(), "the first argument of %s must be a name, a path or a query in parentheses", call.Name).
				Hintf("write %s((SELECT …), key => column)", call.Name))
		}
		p.nested(func() { p.rewriteRelation(nil) })
		for p.acceptComma() {
			p.orderArgument(call)
		}
	})
	call.Alias = p.relationAlias()
}

func (p *parser) orderArgument(call *ast.OrderCall) {
	if p.ahead(1).key != "=>" {
		p.fail(diag.At(p.pos(), "this argument of %s needs a name", call.Name).Hintf("write key => column, or key => (column, column) for several"))
	}
	name := p.anyName("the name of an argument")
	p.expect("=>")
	addKey := func() { call.Keys = append(call.Keys, p.expression()) }
	switch {
	case !strings.EqualFold(name.Text, "key"):
		call.Named = append(call.Named, ast.NamedArg{Name: name, Value: p.expression()})
	case call.Keys != nil:
		p.fail(diag.At(name.Pos, "%s has two values for its key", call.Name).Hintf("write key => (column, column)"))
	case p.seesWholeList():
		p.parenthesised(func() { p.list(addKey) })
	default:
		addKey()
	}
}

// seesWholeList reports whether the next argument is all in one pair of parentheses.
func (p *parser) seesWholeList() bool {
	t := p.peek()
	if t.key != "(" || t.opensQuery || t.closer == 0 {
		return false
	}
	after := p.tokens[t.closer+1].key
	return after == "," || after == ")"
}
