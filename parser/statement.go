package parser

import (
	"stsql/internal/diag"
	"stsql/parser/ast"
)

func (p *parser) statement() ast.Statement {
	p.refuseAny(unsupportedStatements)
	pos := p.pos()
	switch p.acceptOneOf("CREATE", "DROP", "INSERT", "COPY", "EXPLAIN", "SET", "SHOW", "DESCRIBE", "DESC") {
	case "CREATE":
		return p.create(pos)
	case "DROP":
		return p.drop(pos)
	case "INSERT":
		p.expect("INTO")
		return &ast.Insert{Pos: pos, Target: p.objectName(), Columns: p.optionalColumnNames(), Query: p.query()}
	case "COPY":
		return p.copy(pos)
	case "EXPLAIN":
		return &ast.Explain{Pos: pos, Query: p.query()}
	case "SET":
		return &ast.Set{Pos: pos, Option: p.setting()}
	case "SHOW":
		return p.show(pos)
	case "DESCRIBE", "DESC":
		if p.seesQuery() {
			p.refuse(pos, "DESCRIBE of a query")
		}
		p.skipObjectKind()
		return &ast.Describe{Pos: pos, Table: p.table()}
	}
	if p.sees("FROM") {
		p.fail(diag.At(pos, "a query cannot start with FROM").Hintf("write SELECT * before it"))
	}
	if !p.seesQuery() {
		p.tried = append([]string{"SELECT", "WITH", "VALUES"}, p.tried...)
		p.unexpected("a statement")
	}
	return p.query()
}

func (p *parser) seesQuery() bool {
	return p.sees("SELECT") || p.sees("WITH") || p.sees("(") || p.sees("VALUES") && p.ahead(1).kind != endToken
}

// objectKind reads STREAM or VIEW in the statement that starts with verb.
func (p *parser) objectKind(pos diag.Pos, verb string) string {
	if object := p.match(unsupportedObjects); object != nil {
		p.refuse(pos, verb+" "+object.name)
	}
	kind := p.acceptOneOf("STREAM", "VIEW")
	if kind == "" {
		p.unexpected("STREAM or VIEW")
	}
	return kind
}

// skipObjectKind passes an optional STREAM or VIEW, unless that is the object's own name.
func (p *parser) skipObjectKind() {
	if p.ahead(1).isWordOrQuoted() {
		p.acceptOneOf("STREAM", "VIEW")
	}
}

func (p *parser) drop(pos diag.Pos) *ast.Drop {
	drop := &ast.Drop{Pos: pos, Kind: p.objectKind(pos, "DROP")}
	if p.sees("IF") && p.ahead(1).kind == wordToken {
		p.expect("IF", "EXISTS")
		drop.IfExists = true
	}
	drop.Name = p.objectName()
	if p.sees("CASCADE") {
		p.refuse(p.pos(), "CASCADE")
	}
	return drop
}

func (p *parser) show(pos diag.Pos) ast.Statement {
	if p.accept("CREATE") {
		if p.ahead(1).isWordOrQuoted() {
			p.objectKind(pos, "SHOW CREATE")
		}
		return &ast.ShowCreate{Pos: pos, Name: p.objectName()}
	}
	what := p.acceptOneOf("STREAMS", "VIEWS", "FUNCTIONS", "SETTINGS")
	if what == "" {
		p.unexpected("STREAMS, VIEWS, FUNCTIONS, SETTINGS or CREATE")
	}
	return &ast.Show{Pos: pos, What: what}
}

func (p *parser) copy(pos diag.Pos) *ast.Copy {
	statement := &ast.Copy{Pos: pos}
	if p.sees("(") {
		p.parenthesised(func() { statement.Query = p.query() })
	} else {
		table := p.table()
		everything := &ast.Select{Pos: table.Pos, Items: []ast.SelectItem{{Pos: table.Pos}}, From: table}
		statement.Query = &ast.Query{Pos: table.Pos, Body: everything}
	}
	if p.sees("FROM") {
		p.fail(errUnsupported(p.pos(), "COPY FROM").Hintf("write INSERT INTO name SELECT * FROM 'file'"))
	}
	p.expect("TO")
	statement.Path = p.stringLiteral("a path")
	if p.accept("WITH") || p.sees("(") {
		statement.Options = p.options(p.copyOption)
	}
	return statement
}
