package parser

import (
	"strings"

	"stsql/internal/diag"
	"stsql/parser/ast"
)

func (p *parser) create(pos diag.Pos) ast.Statement {
	creation := ast.Creation{Pos: pos}
	if p.accept("OR") {
		p.expect("REPLACE")
		creation.OrReplace = true
	}
	kind := p.objectKind(pos, "CREATE")
	if p.sees("IF", "NOT") || p.sees("IF", "EXISTS") {
		if creation.OrReplace {
			p.fail(diag.At(p.pos(), "OR REPLACE and IF NOT EXISTS contradict each other").Hintf("keep one of them"))
		}
		p.expect("IF", "NOT", "EXISTS")
		creation.IfNotExists = true
	}
	creation.Name = p.objectName()
	if kind == "VIEW" {
		return p.createView(creation)
	}
	return p.createStream(creation)
}

func (p *parser) createView(creation ast.Creation) *ast.CreateView {
	view := &ast.CreateView{Creation: creation, Columns: p.optionalColumnNames()}
	p.expect("AS")
	start := p.pos()
	view.Query = p.query()
	view.QueryText = p.textSince(start)
	return view
}

func (p *parser) createStream(creation ast.Creation) *ast.CreateStream {
	stream := &ast.CreateStream{Creation: creation}
	if p.sees("(") {
		p.parenthesised(func() {
			p.list(func() { p.streamElement(stream) })
		})
	}
	if p.sees("WATERMARK") {
		p.fail(p.errExpected("").Hintf("the WATERMARK goes inside the parentheses, after the columns"))
	}
	if p.accept("WITH") {
		stream.Options = p.options(p.option)
	}
	if p.sees("AS") {
		p.fail(errUnsupported(p.pos(), "CREATE STREAM AS").Hintf("CREATE VIEW gives a query a name"))
	}
	return stream
}

func (p *parser) streamElement(stream *ast.CreateStream) {
	p.refuseAny(unsupportedConstraints)
	switch {
	case p.sees("CONSTRAINT") && (p.ahead(2).key == "PRIMARY" || p.ahead(3).key == "("):
		p.refuse(p.pos(), "CONSTRAINT")
	case p.sees("WATERMARK", "LAG"):
		p.fail(diag.At(p.pos(), "a stream's WATERMARK must name its column").Hintf("write WATERMARK FOR column LAG 5 SECONDS"))
	case p.ahead(1).key != "FOR":
		stream.Columns = append(stream.Columns, p.columnDef())
	case stream.Watermark != nil:
		p.fail(diag.At(p.pos(), "a stream can have only one WATERMARK"))
	default:
		stream.Watermark = p.watermark()
	}
}

func (p *parser) columnDef() ast.ColumnDef {
	column := ast.ColumnDef{Name: p.name("a column name")}
	if p.accept("AS") {
		start := p.pos()
		column.Computed = p.expression()
		column.ComputedText = p.textSince(start)
	} else {
		column.Type = p.typeName()
	}
	p.refuseAny(unsupportedColumnOptions)
	if p.peek().isName() && p.ahead(1).kind == wordToken {
		p.fail(p.errExpected(`"," or ")"`).Hintf("is a comma missing before it?"))
	}
	return column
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
