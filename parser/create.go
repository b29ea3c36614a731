package parser

import (
	"strings"

	"stsql/internal/diag"
	"stsql/parser/ast"
)

func (p *parser) create(pos diag.Pos) ast.Statement {
	creation := ast.Creation{Pos: pos}
	p.isStored = true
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
	creation.Name = p.objectName(strings.ToLower(kind))
	switch kind {
	case "VIEW":
		return p.createView(creation)
	case "MATERIALIZED VIEW":
		return p.createMaterializedView(creation)
	case "JOB":
		return p.createJob(creation)
	case "TABLE":
		return p.createTable(creation)
	}
	return p.createStream(creation)
}

func (p *parser) createView(creation ast.Creation) *ast.CreateView {
	view := &ast.CreateView{Creation: creation, Columns: p.optionalColumnNames()}
	p.viewQuery(view)
	if p.err == nil && view.Query.Emit != nil {
		p.fail(diag.At(view.Query.Emit.Pos, "a view cannot have EMIT").
			Hintf("put EMIT on the query that reads the view, or keep it running with CREATE MATERIALIZED VIEW"))
	}
	return view
}

func (p *parser) createMaterializedView(creation ast.Creation) *ast.CreateMaterializedView {
	view := &ast.CreateMaterializedView{CreateView: ast.CreateView{Creation: creation, Columns: p.optionalColumnNames()}}
	view.Options = p.withOptions()
	p.viewQuery(&view.CreateView)
	return view
}

func (p *parser) viewQuery(view *ast.CreateView) {
	p.expect("AS")
	start := p.pos()
	view.Query = p.query()
	view.QueryText = p.textSince(start)
}

func (p *parser) createJob(creation ast.Creation) *ast.CreateJob {
	job := &ast.CreateJob{Creation: creation, Options: p.withOptions()}
	p.expect("AS")
	if p.seesQuery() {
		p.fail(p.errExpected("INSERT INTO").Hintf("a job writes to a stream or table; to keep a query's own result, use CREATE MATERIALIZED VIEW"))
	}
	p.refuseAny(unsupportedStatements)
	start := p.pos()
	p.expect("INSERT")
	job.Insert = p.insert(start)
	job.InsertText = p.textSince(start)
	return job
}

func (p *parser) createTable(creation ast.Creation) *ast.CreateTable {
	d := p.definition("table")
	if p.sees("AS") {
		p.fail(errUnsupported(p.pos(), "CREATE TABLE AS").Hintf("CREATE MATERIALIZED VIEW keeps a query's result"))
	}
	return &ast.CreateTable{Creation: creation, Columns: d.columns, PrimaryKey: d.primaryKey, Watermark: d.watermark, Options: d.options}
}

func (p *parser) createStream(creation ast.Creation) *ast.CreateStream {
	d := p.definition("stream")
	if p.sees("AS") {
		p.fail(errUnsupported(p.pos(), "CREATE STREAM AS").Hintf("CREATE VIEW gives a query a name"))
	}
	return &ast.CreateStream{Creation: creation, Columns: d.columns, Watermark: d.watermark, Options: d.options}
}
