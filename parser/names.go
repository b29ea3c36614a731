package parser

import (
	"strings"

	"stsql/internal/diag"
	"stsql/parser/ast"
)

var (
	// reserved words are names only in quotes, after a dot or after AS.
	reserved = wordSet(`ALL AND AS BETWEEN CASE CURRENT_DATE CURRENT_TIMESTAMP DISTINCT ELSE EXCEPT FALSE FROM HAVING
		IN INTERSECT IS JOIN LIKE NOT NULL ON OR SELECT THEN TRUE UNION USING WHEN WHERE WITH`)

	// These are ordinary names, except where an alias without AS could stand.
	clauseWords = wordSet("ALLOWED EMIT FETCH FOR GROUP LIMIT OFFSET ORDER QUALIFY WATERMARK")
	joinWords   = wordSet("CROSS FULL INNER LEFT OUTER RIGHT WITHIN")

	// No clause starts with a word and then one of these, so such a word is an alias after all.
	afterItemAlias     = wordSet(", FROM")
	afterRelationAlias = wordSet(", WHERE ON USING")

	listEnds = wordSet(") FROM WHERE HAVING UNION")
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// QuoteName writes a name as SQL, in quotes only if it needs them.
func QuoteName(name string) string {
	lex := lexer{text: name}
	if t := lex.next(); t.kind == wordToken && t.end-t.start == len(name) && !reserved[t.key] {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// QuoteString writes s as an SQL string.
func QuoteString(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

func (t token) isWordOrQuoted() bool { return t.kind == wordToken || t.kind == quotedToken }

func (t token) isName() bool { return t.isWordOrQuoted() && !reserved[t.key] }

// name reads a name that is not a reserved word. what describes it for the error.
func (p *parser) name(what string) ast.Name {
	if t := p.peek(); reserved[t.key] {
		p.fail(p.errExpected(what).Hintf(`%s is a reserved word; as a name it is written "%s"`, t.key, p.text(t)))
	}
	return p.anyName(what)
}

// anyName reads a name where even a reserved word can be nothing else.
func (p *parser) anyName(what string) ast.Name {
	switch t := p.peek(); {
	case t.kind == stringToken:
		p.fail(p.errExpected(what).Hintf("single quotes make a string; a name takes double quotes"))
	case !t.isWordOrQuoted():
		p.unexpected(what)
	}
	return ast.Name{Pos: p.pos(), Text: p.value(p.next())}
}

const systemPrefix = "sys."

// objectName reads the name of something that a user makes. kind says what that is, for the error.
func (p *parser) objectName(kind string) ast.Name {
	name := p.name("the name of a " + kind)
	switch lower := strings.ToLower(name.Text); {
	case lower == "sys" && p.sees("."), strings.HasPrefix(lower, systemPrefix):
		p.fail(diag.At(name.Pos, "names that start with sys. belong to the system tables").Hintf("those can only be read, with SELECT or DESCRIBE"))
	case p.sees("."):
		p.refuse(name.Pos, "a name with a schema")
	}
	return name
}

// relationName reads an object's name or a system table's.
func (p *parser) relationName() string {
	if t := p.peek(); t.isWordOrQuoted() && strings.EqualFold(p.value(t), "sys") && p.ahead(1).key == "." {
		p.skip(2)
		return systemPrefix + strings.ToLower(p.anyName("the name of a system table").Text)
	}
	return p.objectName("stream, table or view").Text
}

// columnNames reads (a, b, …).
func (p *parser) columnNames() []ast.Name {
	var names []ast.Name
	p.parenthesised(func() {
		p.list(func() { names = append(names, p.name("a column name")) })
	})
	return names
}

func (p *parser) optionalColumnNames() []ast.Name {
	if !p.sees("(") || p.peek().opensQuery {
		return nil
	}
	return p.columnNames()
}

func (p *parser) column() *ast.Column {
	first := p.name("a column name")
	column := &ast.Column{Pos: first.Pos, Name: first.Text}
	if p.accept(".") {
		column.Relation, column.Name = first.Text, p.anyName("a column name").Text
		if p.sees("(") {
			p.refuse(first.Pos, "a function name with a dot")
		}
	}
	return column
}

func (p *parser) itemAlias() ast.Name {
	if p.sees("ISNULL") || p.sees("NOTNULL") {
		return ast.Name{} // operators in PostgreSQL, though they look like aliases
	}
	startsClause := clauseWords[p.peek().key] || p.unsupportedHere() != nil
	return p.alias(!startsClause || afterItemAlias[p.ahead(1).key])
}

func (p *parser) relationAlias() ast.Alias {
	key := p.peek().key
	startsClause := clauseWords[key] || joinWords[key] || p.unsupportedHere() != nil || p.seesLastN()
	if p.sees("PARTITION", "BY") {
		return ast.Alias{}
	}
	name := p.alias(!startsClause || afterRelationAlias[p.ahead(1).key] && key != "WITHIN")
	if name.Text == "" {
		return ast.Alias{}
	}
	return ast.Alias{Name: name, Columns: p.optionalColumnNames()}
}

// alias reads AS name or, if mayBeBare, a name alone. It returns the zero Name if there is neither.
func (p *parser) alias(mayBeBare bool) ast.Name {
	switch {
	case p.accept("AS"):
		if p.sees("FROM") && p.ahead(1).isName() && !clauseWords[p.ahead(1).key] {
			p.fail(diag.At(p.pos(), "expected an alias between AS and FROM"))
		}
		return p.anyName("an alias")
	case mayBeBare && p.peek().isName():
		p.bareAlias = p.at
		return p.anyName("an alias")
	}
	return ast.Name{}
}
