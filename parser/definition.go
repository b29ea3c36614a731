package parser

import (
	"stsql/internal/diag"
	"stsql/parser/ast"
)

// definition is what follows the name in CREATE STREAM and CREATE TABLE.
type definition struct {
	kind       string // "stream" or "table"
	columns    []ast.ColumnDef
	primaryKey []ast.Name
	watermark  *ast.Watermark
	options    []ast.Option
}

func (p *parser) definition(kind string) *definition {
	d := &definition{kind: kind}
	if p.sees("(") {
		p.parenthesised(func() {
			p.list(func() { p.element(d) })
		})
	}
	switch {
	case p.sees("WATERMARK"):
		p.fail(p.errExpected("").Hintf("the WATERMARK goes inside the parentheses, after the columns"))
	case p.sees("PRIMARY", "KEY"):
		p.fail(p.errExpected("").Hintf("the PRIMARY KEY of a table goes inside the parentheses, after the columns"))
	}
	d.options = p.withOptions()
	return d
}

func (p *parser) element(d *definition) {
	p.refuseAny(unsupportedConstraints)
	switch {
	case p.sees("CONSTRAINT") && (p.ahead(3).key == "(" || p.ahead(3).key == "KEY" && p.ahead(4).key == "("):
		p.fail(errUnsupported(p.pos(), "CONSTRAINT").Hintf("a table's PRIMARY KEY (…) is written without a name"))
	case p.sees("PRIMARY", "KEY"):
		p.primaryKey(d, p.columnNames)
	case p.sees("WATERMARK", "LAG"):
		p.fail(diag.At(p.pos(), "a %s's WATERMARK must name its column", d.kind).Hintf("write WATERMARK FOR column LAG 5 SECONDS"))
	case p.ahead(1).key != "FOR":
		p.columnDef(d)
	case d.watermark != nil:
		p.fail(diag.At(p.pos(), "a %s can have only one WATERMARK", d.kind))
	default:
		d.watermark = p.watermark()
	}
}

func (p *parser) columnDef(d *definition) {
	column := ast.ColumnDef{Name: p.name("a column name")}
	if p.accept("AS") {
		start := p.pos()
		column.Computed = p.expression()
		column.ComputedText = p.textSince(start)
	} else {
		column.Type = p.typeName()
	}
	d.columns = append(d.columns, column)
	if p.sees("PRIMARY") {
		p.primaryKey(d, func() []ast.Name {
			if p.sees("(") {
				p.fail(p.errExpected("").Hintf("is a comma missing before PRIMARY KEY?"))
			}
			return []ast.Name{column.Name}
		})
	}
	p.refuseAny(unsupportedColumnOptions)
	if p.peek().isName() && p.ahead(1).kind == wordToken {
		p.fail(p.errExpected(`"," or ")"`).Hintf("is a comma missing before it?"))
	}
}

// primaryKey reads PRIMARY KEY, the key's columns with names, and Flink's optional NOT ENFORCED.
func (p *parser) primaryKey(d *definition, names func() []ast.Name) {
	switch {
	case d.kind == "stream":
		p.fail(diag.At(p.pos(), "a stream cannot have a PRIMARY KEY").
			Hintf("a stream keeps every row; for the current row of each key, use CREATE TABLE"))
	case d.primaryKey != nil:
		p.fail(diag.At(p.pos(), "a table can have only one PRIMARY KEY").Hintf("write a key of several columns as PRIMARY KEY (a, b)"))
	}
	p.expect("PRIMARY", "KEY")
	d.primaryKey = names()
	p.accept("NOT", "ENFORCED")
}
