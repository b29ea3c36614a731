package parser

import (
	"strings"

	"stsql/internal/diag"
	"stsql/parser/ast"
)

// seesWindows reports whether a window's table function comes next, bare or inside TABLE(…).
func (p *parser) seesWindows() bool {
	name := 0
	if p.sees("TABLE", "(") {
		name = 2
	}
	return windowFunctions[p.ahead(name).key] && p.ahead(name+1).key == "("
}

// rewriteWindows writes a window's table function as its input, after a note that has all the rest.
func (p *parser) rewriteWindows() {
	windows := &ast.Windows{Pos: p.pos()}
	p.writeNoted("", windows.Pos, windows)
	call := func() {
		windows.Call = &ast.Call{Pos: p.pos(), Name: strings.ToLower(p.next().key)}
		p.parenthesised(func() { p.windowArguments(windows) })
	}
	if p.accept("TABLE") {
		p.parenthesised(call)
	} else {
		call()
	}
	windows.Alias = p.relationAlias()
}

func (p *parser) windowArguments(windows *ast.Windows) {
	call, name := windows.Call, strings.ToUpper(windows.Call.Name)
	p.accept("DATA", "=>")
	if p.sees("TABLE") && p.ahead(1).key != "," && !p.seesWindows() {
		p.next()
	}
	if p.sees("SELECT") || p.ahead(1).key == "=>" || p.sees("(") && !p.peek().opensQuery {
		p.fail(diag.At(p.pos(), "the first argument of %s in FROM must be a name, a path or a query in parentheses", name))
	}
	p.nested(func() { p.rewriteRelation(nil) })
	p.partitionBy(windows)
	p.expect(",")
	p.accept("TIMECOL", "=>")
	switch {
	case p.sees("DESCRIPTOR", "("):
		p.next()
		p.parenthesised(func() { call.Args = []ast.Expr{p.column()} })
	case p.ahead(1).key == "=>" || p.sees("INTERVAL") || p.peek().kind == numberToken:
		p.fail(diag.At(p.pos(), "the second argument of %s in FROM must be its time", name).
			Hintf("write FROM %s(stream, time, …), or move the window to GROUP BY", name))
	default:
		call.Args = []ast.Expr{p.expression()}
	}
	for p.acceptComma() {
		switch {
		case p.ahead(1).key == "=>":
			name := p.anyName("the name of an argument")
			p.expect("=>")
			call.Named = append(call.Named, ast.NamedArg{Name: name, Value: p.expression()})
		case len(call.Named) > 0:
			p.fail(errUnnamedArgument(p.pos()))
		default:
			call.Args = append(call.Args, p.expression())
		}
	}
}

// partitionBy reads PARTITION BY column or PARTITION BY (column, …), if it comes next.
func (p *parser) partitionBy(windows *ast.Windows) {
	pos := p.pos()
	if !p.accept("PARTITION", "BY") {
		return
	}
	if windows.Call.Name != "session" {
		p.fail(diag.At(pos, "only SESSION takes PARTITION BY").Hintf("leave it out: the other windows are the same for every key"))
	}
	add := func() { windows.Partition = append(windows.Partition, p.column()) }
	if p.sees("(") {
		p.parenthesised(func() { p.list(add) })
		return
	}
	add()
	// Further columns need no parentheses if it is plain where the time begins.
	for n := 0; p.ahead(n).key == "," && p.ahead(n+1).isName(); n += 2 {
		if key := p.ahead(n + 1).key; key == "DESCRIPTOR" || key == "TIMECOL" {
			for range n / 2 {
				p.expect(",")
				add()
			}
			return
		}
	}
}
