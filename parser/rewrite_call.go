package parser

import (
	"slices"
	"strings"

	"stsql/internal/diag"
	"stsql/parser/ast"
)

// callNote is a call whose expressions are in the draft. Special forms, named arguments and
// FILTER all become plain arguments there; slots says where each belongs in the call.
type callNote struct {
	call  *ast.Call
	slots []func(ast.Expr)
}

func (c *callNote) build(operands []ast.Expr) ast.Expr {
	for i, operand := range operands {
		c.slots[i](operand)
	}
	return c.call
}

func (c *callNote) appendArg(arg ast.Expr) { c.call.Args = append(c.call.Args, arg) }

func (c *callNote) prependArg(arg ast.Expr) { c.call.Args = slices.Insert(c.call.Args, 0, arg) }

// rewriteSlot writes one argument with rewrite; store receives it when the call is lowered.
func (p *parser) rewriteSlot(c *callNote, rewrite func(), store func(ast.Expr)) {
	if len(c.slots) > 0 {
		p.write(",")
	}
	c.slots = append(c.slots, store)
	rewrite()
}

func (p *parser) rewriteCall() {
	pos, name := p.pos(), p.next()
	if name.key == "CAST" || name.key == "TRY_CAST" {
		p.rewriteCast(&ast.Cast{Pos: pos, Try: name.key == "TRY_CAST"})
		return
	}
	c := &callNote{call: &ast.Call{Pos: pos, Name: strings.ToLower(p.value(name))}}
	p.writeOperator("f", pos, c.build)
	p.writeGrouped(func() {
		p.parenthesised(func() {
			if !p.sees(")") {
				p.rewriteArguments(c, name.key)
			}
		})
		if p.sees("FILTER", "(") {
			p.next()
			p.parenthesised(func() {
				p.expect("WHERE")
				p.rewriteSlot(c, p.rewriteExpr, func(filter ast.Expr) { c.call.Filter = filter })
			})
		}
		if p.seesOver() {
			p.rewriteOver(c, p.posOf(p.next()))
		}
	})
	if p.sees("WITHIN", "GROUP") {
		p.refuseAny(unsupportedAnywhere)
	}
}

func (p *parser) rewriteCast(cast *ast.Cast) {
	p.writeOperator("f", cast.Pos, func(x []ast.Expr) ast.Expr {
		cast.Operand = x[0]
		return cast
	})
	p.parenthesised(func() {
		p.writeGrouped(p.rewriteExpr)
		p.expect("AS")
		cast.Type = p.typeName()
	})
}

func (p *parser) rewriteArguments(c *callNote, function string) {
	switch function {
	case "EXTRACT":
		c.call.Name = "date_part"
		c.appendArg(p.timePart())
		p.expect("FROM")
		p.rewriteSlot(c, p.rewriteExpr, c.appendArg)
	case "TIMESTAMPDIFF", "TIMESTAMPADD":
		c.appendArg(p.timePart())
		p.rewriteMoreArguments(c)
	case "POSITION":
		c.call.Name = "strpos"
		p.rewriteSlot(c, p.rewriteArithmetic, c.appendArg)
		p.expect("IN")
		p.rewriteSlot(c, p.rewriteExpr, c.prependArg)
	case "SUBSTRING", "SUBSTR":
		p.rewriteSubstring(c)
	case "JSON_OBJECT":
		p.list(func() { p.rewriteMember(c) })
	case "TRIM":
		p.rewriteTrim(c)
	default:
		if c.call.Star = p.accept("*"); !c.call.Star {
			c.call.Distinct = p.acceptOneOf("DISTINCT", "ALL") == "DISTINCT"
			p.list(func() { p.rewriteArgument(c) })
			if p.accept("ORDER", "BY") {
				p.list(func() { p.rewriteCallOrder(c) })
			}
		}
	}
}

// rewriteMember rewrites one argument of JSON_OBJECT, or the two in [KEY] key VALUE value.
func (p *parser) rewriteMember(c *callNote) {
	// A column may be named key too.
	if next := p.ahead(1); p.sees("KEY") && (next.kind == stringToken || next.isName() && next.key != "VALUE" && p.ahead(2).key == "VALUE") {
		p.next()
	}
	if p.rewriteArgument(c); p.accept("VALUE") {
		p.rewriteArgument(c)
	}
}

// orderedAggregates can have an ORDER BY after their arguments.
var orderedAggregates = wordSet("string_agg array_agg first_value last_value")

func (p *parser) rewriteCallOrder(c *callNote) {
	index := len(c.call.OrderBy)
	p.rewriteSlot(c,
		func() { c.call.OrderBy = append(c.call.OrderBy, p.rewriteOrderItem()) },
		func(key ast.Expr) { c.call.OrderBy[index].Expr = key })
}

func (p *parser) rewriteMoreArguments(c *callNote) {
	for p.acceptComma() {
		p.rewriteArgument(c)
	}
}

func (p *parser) rewriteArgument(c *callNote) {
	pos := p.pos()
	switch index := len(c.call.Named); {
	case p.ahead(1).key == "=>":
		c.call.Named = append(c.call.Named, ast.NamedArg{Name: p.anyName("the name of an argument")})
		p.expect("=>")
		p.rewriteSlot(c, p.rewriteExpr, func(value ast.Expr) { c.call.Named[index].Value = value })
	case index > 0:
		p.fail(errUnnamedArgument(pos))
	default:
		p.rewriteSlot(c, p.rewriteExpr, c.appendArg)
	}
	switch {
	case p.accept("ROWS") || p.accept("ROW"):
		last := len(c.slots) - 1
		store := c.slots[last]
		c.slots[last] = func(count ast.Expr) { store(&ast.Rows{Pos: pos, Count: count}) }
	case p.sees("ORDER", "BY") && !orderedAggregates[c.call.Name]:
		p.fail(errUnsupported(p.pos(), "ORDER BY inside this call").Hintf("STRING_AGG, ARRAY_AGG, FIRST_VALUE and LAST_VALUE take one"))
	case p.sees("SEPARATOR"):
		p.fail(errUnsupported(p.pos(), "SEPARATOR").Hintf("write string_agg(value, separator)"))
	case p.sees("TO") && p.ahead(1).isUnit():
		p.fail(errUnsupported(p.pos(), "rounding TO a unit of time").Hintf("use date_trunc"))
	}
}

func errUnnamedArgument(pos diag.Pos) *diag.Error {
	return diag.At(pos, "an argument without a name cannot follow one with a name").Hintf("write name => value, or move it forward")
}

// timePart reads a word such as YEAR or EPOCH, which may be a string already, as a string in lower case.
func (p *parser) timePart() *ast.Literal {
	if t := p.peek(); !t.isName() && t.kind != stringToken {
		p.unexpected("a unit of time")
	}
	return &ast.Literal{Pos: p.pos(), Kind: ast.String, Text: strings.ToLower(p.value(p.next()))}
}

func (p *parser) rewriteSubstring(c *callNote) {
	p.rewriteArgument(c)
	switch pos := p.pos(); {
	case p.accept("FROM"):
		p.rewriteSlot(c, p.rewriteExpr, c.appendArg)
	case p.sees("FOR"):
		p.rewriteSlot(c, func() { p.writeValue(&ast.Literal{Pos: pos, Kind: ast.Number, Text: "1"}) }, c.appendArg)
	default:
		p.rewriteMoreArguments(c)
		return
	}
	if p.accept("FOR") {
		p.rewriteSlot(c, p.rewriteExpr, c.appendArg)
	}
}

var (
	trimSides = map[string]string{"BOTH": "trim", "LEADING": "ltrim", "TRAILING": "rtrim"}
	// After a column that happens to be named like a side.
	afterTrimColumn = wordSet(") , . || ::")
)

func (p *parser) rewriteTrim(c *callNote) {
	if name, ok := trimSides[p.peek().key]; ok && !afterTrimColumn[p.ahead(1).key] {
		p.next()
		c.call.Name = name
	}
	if !p.sees("FROM") {
		p.rewriteArgument(c)
	}
	if p.accept("FROM") {
		p.rewriteSlot(c, p.rewriteExpr, c.prependArg)
	} else {
		p.rewriteMoreArguments(c)
	}
}
