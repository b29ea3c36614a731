package parser

import (
	"stsql/internal/diag"
	"stsql/parser/ast"
)

// rewriteOver reads what follows OVER. Its expressions become further arguments of the call in the draft.
func (p *parser) rewriteOver(c *callNote, pos diag.Pos) {
	over := &ast.Over{Pos: pos}
	c.call.Over = over
	p.parenthesised(func() {
		if p.accept("PARTITION") {
			p.expect("BY")
			p.list(func() {
				p.rewriteSlot(c, p.rewriteExpr, func(key ast.Expr) { over.PartitionBy = append(over.PartitionBy, key) })
			})
		}
		if p.accept("ORDER") {
			p.expect("BY")
			p.list(func() {
				i := len(over.OrderBy)
				p.rewriteSlot(c, func() { over.OrderBy = append(over.OrderBy, p.rewriteOrderItem()) }, func(key ast.Expr) { over.OrderBy[i].Expr = key })
			})
		}
		over.Frame = p.frame()
	})
}

// seesOver tells OVER from an alias of that name, and refuses the name of a window after it.
func (p *parser) seesOver() bool {
	if next := p.ahead(1); p.sees("OVER") && next.isName() && !clauseWords[next.key] {
		p.fail(errUnsupported(p.pos(), "OVER with the name of a window").Hintf("write OVER (PARTITION BY … ORDER BY …) at each call"))
	}
	return p.sees("OVER", "(")
}

// frame reads ROWS or RANGE and its bounds. It returns nil if neither comes next.
func (p *parser) frame() *ast.Frame {
	if p.sees("GROUPS") {
		p.fail(errUnsupported(p.pos(), "a frame of GROUPS").Hintf("use ROWS or RANGE"))
	}
	frame := &ast.Frame{Pos: p.pos()}
	unit := p.acceptOneOf("ROWS", "RANGE")
	if unit == "" {
		return nil
	}
	frame.Range = unit == "RANGE"
	hasEnd := p.accept("BETWEEN")
	frame.Unbounded, frame.Preceding = p.frameBound()
	if hasEnd {
		p.expect("AND")
		pos := p.pos()
		if unbounded, preceding := p.frameBound(); unbounded || preceding != nil {
			p.fail(errUnsupported(pos, "a frame that ends at PRECEDING").Hintf("end it with AND CURRENT ROW; LAG gives an earlier row's value"))
		}
	}
	if p.sees("EXCLUDE") {
		p.refuse(p.pos(), "EXCLUDE in a frame")
	}
	return frame
}

// frameBound reads UNBOUNDED PRECEDING, a constant and PRECEDING, or CURRENT ROW.
func (p *parser) frameBound() (unbounded bool, preceding ast.Expr) {
	if p.accept("CURRENT") {
		p.expect("ROW")
		return false, nil
	}
	if unbounded = p.accept("UNBOUNDED"); !unbounded {
		if preceding = p.constant(); preceding == nil {
			p.unexpected("a number, a duration, UNBOUNDED or CURRENT ROW")
		}
	}
	if p.sees("FOLLOWING") {
		p.fail(errUnsupported(p.pos(), "FOLLOWING").Hintf("end the frame with AND CURRENT ROW; for a value over the whole partition, leave out ORDER BY and the frame"))
	}
	p.expect("PRECEDING")
	return unbounded, preceding
}
