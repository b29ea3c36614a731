package parser

import (
	"strings"

	"stsql/internal/diag"
	"stsql/parser/ast"
)

// copy reads what follows COPY.
func (p *parser) copy(pos diag.Pos) ast.Statement {
	statement := &ast.Copy{Pos: pos}
	if p.sees("(") {
		p.parenthesised(func() { statement.Query = p.query() })
	} else {
		table, columns := p.table(), p.optionalColumnNames()
		if from := p.pos(); p.accept("FROM") {
			if !p.accept("STDIN") || table.IsPath {
				p.fail(errUnsupported(from, "COPY FROM a file").Hintf("write INSERT INTO name SELECT * FROM 'file'"))
			}
			return &ast.CopyFrom{Pos: pos, Target: ast.Name{Pos: table.Pos, Text: table.Name}, Columns: columns, Options: p.copyOptions()}
		}
		statement.Query = selectColumns(table, columns)
	}
	if p.expect("TO"); !p.accept("STDOUT") {
		statement.Path = p.stringLiteral("a path")
	}
	statement.Options = p.copyOptions()
	return statement
}

// selectColumns returns the query of some columns of a table or, given none, of all.
func selectColumns(table *ast.Table, columns []ast.Name) *ast.Query {
	block := &ast.Select{Pos: table.Pos, From: table}
	for _, name := range columns {
		block.Items = append(block.Items, ast.SelectItem{Pos: name.Pos, Expr: &ast.Column{Pos: name.Pos, Name: name.Text}})
	}
	if columns == nil {
		block.Items = []ast.SelectItem{{Pos: table.Pos}}
	}
	return &ast.Query{Pos: table.Pos, Body: block}
}

// copyOptions also takes PostgreSQL's older form with no parentheses, as in CSV HEADER.
func (p *parser) copyOptions() (options []ast.Option) {
	if p.accept("WITH"); p.sees("(") {
		return p.options(p.copyOption)
	}
	for {
		pos := p.pos()
		word := strings.ToLower(p.acceptOneOf("CSV", "BINARY", "HEADER", "DELIMITER", "NULL"))
		option := ast.Option{Name: ast.Name{Pos: pos, Text: word}, Value: "true", ValuePos: pos}
		switch word {
		case "":
			return options
		case "csv", "binary":
			option.Name.Text, option.Value = "format", word
		case "delimiter", "null":
			p.accept("AS")
			option.Value = p.stringLiteral("a text").Text
		}
		options = append(options, option)
	}
}
