package parser

import (
	"strings"

	"stsql/internal/diag"
	"stsql/parser/ast"
)

func (p *parser) statement() ast.Statement {
	p.refuseAny(unsupportedStatements)
	pos := p.pos()
	switch verb := p.acceptOneOf("CREATE", "DROP", "INSERT", "DELETE", "COPY", "EXPLAIN", "SET", "SHOW", "DESCRIBE", "DESC",
		"PAUSE", "RESUME", "WAIT", "ADVANCE", "SOURCE", "HELP", "RESTART"); verb {
	case "CREATE":
		return p.create(pos)
	case "DROP":
		return p.drop(pos)
	case "INSERT":
		return p.insert(pos)
	case "DELETE":
		return p.delete(pos)
	case "COPY":
		return p.copy(pos)
	case "EXPLAIN":
		return p.explain(pos)
	case "PAUSE", "RESUME":
		return p.jobCommand(pos, verb, "JOB")
	case "WAIT":
		return p.jobCommand(pos, verb, "FOR", "JOB")
	case "ADVANCE":
		return p.advance(pos)
	case "RESTART":
		return &ast.Restart{Pos: pos}
	case "SOURCE":
		return &ast.Source{Pos: pos, Path: p.stringLiteral("a path")}
	case "HELP":
		return &ast.Help{Pos: pos, Topic: p.helpTopic()}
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

// objectKind reads what ast.Drop calls a kind, in the statement that starts with verb.
func (p *parser) objectKind(pos diag.Pos, verb string) string {
	if object := p.match(unsupportedObjects); object != nil {
		p.refuse(pos, verb+" "+object.name)
	}
	kind := p.acceptOneOf("STREAM", "TABLE", "VIEW", "JOB", "MATERIALIZED")
	switch kind {
	case "":
		p.unexpected("STREAM, TABLE, VIEW, MATERIALIZED VIEW or JOB")
	case "MATERIALIZED":
		p.expect("VIEW")
		return "MATERIALIZED VIEW"
	}
	return kind
}

// skipObjectKind passes an optional kind, unless that is the object's own name.
func (p *parser) skipObjectKind() {
	if p.ahead(1).isWordOrQuoted() && !p.accept("MATERIALIZED", "VIEW") {
		p.acceptOneOf("STREAM", "TABLE", "VIEW", "JOB")
	}
}

func (p *parser) drop(pos diag.Pos) *ast.Drop {
	drop := &ast.Drop{Pos: pos, Kind: p.objectKind(pos, "DROP")}
	if p.sees("IF") && p.ahead(1).kind == wordToken {
		p.expect("IF", "EXISTS")
		drop.IfExists = true
	}
	drop.Name = p.objectName(strings.ToLower(drop.Kind))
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
		return &ast.ShowCreate{Pos: pos, Name: p.objectName("stream, table, view or job")}
	}
	if p.accept("TOPICS") {
		show := &ast.ShowTopics{Pos: pos}
		if p.accept("FROM") {
			show.From = p.table()
		}
		return show
	}
	what := p.acceptOneOf("STREAMS", "TABLES", "VIEWS", "JOBS", "MATERIALIZED", "FUNCTIONS", "SETTINGS")
	switch what {
	case "":
		p.unexpected("STREAMS, TABLES, VIEWS, MATERIALIZED VIEWS, JOBS, FUNCTIONS, SETTINGS, TOPICS or CREATE")
	case "MATERIALIZED":
		p.expect("VIEWS")
		what = "MATERIALIZED VIEWS"
	}
	return &ast.Show{Pos: pos, What: what}
}

// insert reads what follows INSERT.
func (p *parser) insert(pos diag.Pos) *ast.Insert {
	p.expect("INTO")
	return &ast.Insert{Pos: pos, Target: p.objectName("stream or table"), Columns: p.optionalColumnNames(), Query: p.query()}
}

func (p *parser) delete(pos diag.Pos) *ast.Delete {
	p.expect("FROM")
	statement := &ast.Delete{Pos: pos, Target: p.objectName("table")}
	if p.accept("WHERE") {
		statement.Where = p.expression()
	}
	return statement
}

func (p *parser) explain(pos diag.Pos) ast.Statement {
	if p.accept("JOB") {
		return p.jobCommand(pos, "EXPLAIN")
	}
	analyze := p.accept("ANALYZE")
	switch key := p.peek().key; key {
	case "JOB":
		p.fail(p.errExpected("a query").Hintf("leave ANALYZE out: EXPLAIN JOB shows what the job has done so far"))
	case "INSERT", "CREATE", "COPY", "DELETE":
		p.fail(errUnsupported(pos, "EXPLAIN "+key).Hintf("EXPLAIN takes a query, or JOB and a name"))
	}
	return &ast.Explain{Pos: pos, Analyze: analyze, Query: p.query()}
}

// jobCommand reads the keywords that follow the verb, and then the job's name.
func (p *parser) jobCommand(pos diag.Pos, verb string, keywords ...string) *ast.JobCommand {
	if !p.accept(keywords...) {
		form := strings.Join(keywords, " ")
		p.fail(p.errExpected(form).Hintf("write %s %s name; a materialized view is a job too", verb, form))
	}
	return &ast.JobCommand{Pos: pos, Verb: verb, Name: p.objectName("job")}
}

func (p *parser) advance(pos diag.Pos) ast.Statement {
	if p.accept("CLOCK") {
		p.expect("BY")
		return &ast.AdvanceClock{Pos: pos, By: p.duration()}
	}
	if !p.accept("WATERMARK") {
		p.unexpected("WATERMARK or CLOCK")
	}
	p.expect("FOR")
	stream := p.objectName("stream")
	p.expect("TO")
	return &ast.AdvanceWatermark{Pos: pos, Stream: stream, To: p.expression()}
}

// helpTopic reads the rest of the statement, whatever it is. A topic may be in quotes.
func (p *parser) helpTopic() string {
	first := p.at
	for p.peek().kind != endToken && p.peek().kind != invalidToken {
		p.next()
	}
	topic := p.lineSince(first)
	if p.at == first+1 {
		topic = p.value(p.previous())
	}
	return strings.Join(strings.Fields(strings.ToLower(topic)), " ")
}
