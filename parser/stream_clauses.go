package parser

import (
	"strings"

	"stsql/internal/diag"
	"stsql/parser/ast"
)

// timeClauses reads a SELECT's WATERMARK and ALLOWED LATENESS, in either order.
func (p *parser) timeClauses(block *ast.Select) {
	for {
		switch pos := p.pos(); {
		case p.sees("WATERMARK"):
			if block.Watermark != nil {
				p.fail(diag.At(pos, "a SELECT can have only one WATERMARK"))
			}
			block.Watermark = p.watermark()
		case p.accept("ALLOWED"):
			if block.Lateness != nil {
				p.fail(diag.At(pos, "a SELECT can have only one ALLOWED LATENESS"))
			}
			p.expect("LATENESS")
			block.Lateness = p.duration()
		default:
			p.tried = append(p.tried, "WATERMARK")
			return
		}
	}
}

// seesStreamClause reports whether ALLOWED LATENESS or a kind of EMIT comes next.
func (p *parser) seesStreamClause() bool {
	return p.sees("ALLOWED", "LATENESS") || p.sees("EMIT", "FINAL") || p.sees("EMIT", "CHANGES")
}

// emit reads EMIT FINAL or EMIT CHANGES [EVERY d], if it comes next.
func (p *parser) emit(query *ast.Query) {
	for pos := p.pos(); p.accept("EMIT"); pos = p.pos() {
		if query.Emit != nil {
			p.fail(diag.At(pos, "a query can have only one EMIT"))
		}
		kind := p.acceptOneOf("FINAL", "CHANGES")
		if kind == "" {
			p.unexpected("FINAL or CHANGES")
		}
		query.Emit = &ast.Emit{Pos: pos, Changes: kind == "CHANGES"}
		if every := p.pos(); p.accept("EVERY") {
			if !query.Emit.Changes {
				p.fail(diag.At(every, "EMIT FINAL cannot have EVERY").Hintf("to see results early, write EMIT CHANGES EVERY"))
			}
			query.Emit.Every = p.duration()
		}
	}
}

func errInnerEmit(emit *ast.Emit) *diag.Error {
	return diag.At(emit.Pos, "EMIT can stand only at the end of the outermost query").
		Hintf("move it there; it applies to the whole statement")
}

// watermark reads WATERMARK [FOR column] LAG d, or Flink's WATERMARK FOR column AS column [- d].
func (p *parser) watermark() *ast.Watermark {
	watermark := &ast.Watermark{Pos: p.pos()}
	p.expect("WATERMARK")
	if p.accept("FOR") {
		watermark.Column = p.column()
		if p.accept("AS") {
			watermark.Lag = p.lagBehind(watermark.Column)
			return watermark
		}
	}
	p.expect("LAG")
	watermark.Lag = p.duration()
	return watermark
}

func (p *parser) lagBehind(column *ast.Column) *ast.Interval {
	pos := p.pos()
	base, lag := p.expression(), &ast.Interval{Pos: pos}
	if difference, ok := base.(*ast.Binary); ok && difference.Op == "-" {
		if interval, ok := difference.Right.(*ast.Interval); ok {
			base, lag = difference.Left, interval
		}
	}
	if same, ok := base.(*ast.Column); !ok || !strings.EqualFold(same.Name, column.Name) {
		p.fail(diag.At(pos, "a watermark must be its own column minus a duration").
			Hintf("write WATERMARK FOR %s LAG 5 SECONDS", QuoteName(column.Name)))
	}
	return lag
}
