package parser

import (
	"stsql/internal/diag"
	"stsql/parser/ast"
)

// innerQuery is the note of a SELECT that only wraps a query in parentheses.
type innerQuery struct{}

// noRelation is the note of the FROM given to a SELECT that has none.
type noRelation struct{}

// rewriteQuery returns the query's note, which has all that stays out of the draft.
func (p *parser) rewriteQuery() *ast.Query {
	query := &ast.Query{Pos: p.pos()}
	p.nested(func() {
		p.writeNoted("", query.Pos, query)
		if p.accept("WITH") {
			p.rewriteWith(query)
		}
		p.rewriteUnion()
		p.emit(query)
		if p.accept("ORDER") {
			p.expect("BY")
			p.write("ORDER BY")
			p.writeList(func() { query.OrderBy = append(query.OrderBy, p.rewriteOrderItem()) })
		}
		p.emit(query)
		p.limitAndOffset(query)
		p.emit(query)
		switch {
		case !p.sees("UNION"):
		case query.Emit != nil:
			p.fail(errInnerEmit(query.Emit))
		default:
			p.fail(diag.At(p.pos(), "UNION cannot follow ORDER BY, LIMIT or OFFSET").Hintf("put the query before it in parentheses"))
		}
	})
	return query
}

func (p *parser) rewriteSubquery() {
	p.writeGrouped(func() {
		p.parenthesised(func() {
			if emit := p.rewriteQuery().Emit; emit != nil {
				p.fail(errInnerEmit(emit))
			}
		})
	})
}

func (p *parser) rewriteWith(query *ast.Query) {
	if p.sees("RECURSIVE") && p.ahead(1).isName() {
		p.refuse(query.Pos, "WITH RECURSIVE")
	}
	p.write("WITH")
	p.writeList(func() {
		query.With = append(query.With, ast.CommonTable{Name: p.name("a name for the query"), Columns: p.optionalColumnNames()})
		p.expect("AS")
		if p.sees("MATERIALIZED") || p.sees("NOT", "MATERIALIZED") {
			p.refuse(p.pos(), "MATERIALIZED in WITH")
		}
		p.write("t AS")
		p.rewriteSubquery()
	})
}

func (p *parser) rewriteUnion() {
	p.rewriteBranch()
	for pos := p.pos(); p.accept("UNION"); pos = p.pos() {
		union := &ast.Union{Pos: pos, Distinct: p.acceptOneOf("ALL", "DISTINCT") != "ALL"}
		if p.sees("BY", "NAME") {
			p.refuse(pos, "UNION BY NAME")
		}
		p.writeNoted("UNION", pos, union)
		p.rewriteBranch()
	}
}

func (p *parser) rewriteBranch() {
	pos := p.pos()
	switch {
	case p.accept("SELECT"):
		p.rewriteSelect(pos)
	case p.accept("VALUES"):
		p.writeNoted("VALUES ROW()", pos, p.values(pos))
	case p.sees("("):
		// As a bare branch, TiDB would merge the query's WITH and ORDER BY with the outer ones.
		p.writeNoted("SELECT * FROM", pos, innerQuery{})
		p.rewriteSubquery()
		p.write("AS t")
	default:
		p.unexpected("a query")
	}
}

// values parses each value by itself, so that TiDB's large nodes never exist for all rows at once.
func (p *parser) values(pos diag.Pos) *ast.Values {
	values := &ast.Values{Pos: pos}
	p.list(func() {
		rowPos := p.pos()
		var row []ast.Expr
		p.parenthesised(func() {
			p.list(func() {
				if p.sees("DEFAULT") {
					p.refuse(p.pos(), "DEFAULT")
				}
				row = append(row, p.expression())
			})
		})
		values.Rows = append(values.Rows, row)
		if width := len(values.Rows[0]); len(row) != width {
			p.fail(diag.At(rowPos, "this row has %s, but the first row has %d", diag.Count(len(row), "value"), width))
		}
	})
	if p.sees("(") {
		p.fail(p.errExpected("").Hintf("put a comma between the rows"))
	}
	return values
}

func (p *parser) rewriteSelect(pos diag.Pos) {
	block := &ast.Select{Pos: pos}
	p.writeNoted("SELECT", pos, block)
	switch {
	case p.sees("DISTINCT", "ON"):
		p.refuse(p.pos(), "DISTINCT ON")
	case p.sees("TOP") && p.ahead(1).kind == numberToken:
		p.fail(errUnsupported(p.pos(), "TOP").Hintf("end the query with LIMIT"))
	}
	block.Distinct = p.acceptOneOf("DISTINCT", "ALL") == "DISTINCT"
	p.writeList(func() { block.Items = append(block.Items, p.rewriteSelectItem()) })

	p.write("FROM")
	if p.accept("FROM") {
		p.rewriteJoins()
	} else {
		// Without FROM, TiDB takes the other clauses in a different order.
		p.writeNoted("t", pos, noRelation{})
	}
	p.rewriteClause("WHERE")
	if p.accept("GROUP") {
		p.expect("BY")
		p.write("GROUP BY")
		p.writeList(func() {
			p.refuseAny(unsupportedGroupings)
			p.rewriteExpr()
		})
	}
	p.timeClauses(block)
	p.rewriteClause("HAVING")
	p.timeClauses(block)
	if p.accept("QUALIFY") {
		block.Qualify = p.expression() // MySQL has no such clause
		p.timeClauses(block)
	}
}

// rewriteClause rewrites the keyword and its expression if they come next.
func (p *parser) rewriteClause(keyword string) {
	if p.accept(keyword) {
		p.write(keyword)
		p.rewriteExpr()
	}
}

var starModifiers = wordSet("EXCLUDE EXCEPT REPLACE RENAME")

func (p *parser) rewriteSelectItem() ast.SelectItem {
	item := ast.SelectItem{Pos: p.pos()}
	if p.peek().isName() && p.ahead(1).key == "." && p.ahead(2).key == "*" {
		item.Relation = p.value(p.next())
		p.expect(".")
	}
	if p.accept("*") {
		if key := p.peek().key; starModifiers[key] {
			p.refuse(p.pos(), "* "+key)
		}
		p.write("*")
		return item
	}
	first := p.at
	p.rewriteExpr()
	item.Text = p.lineSince(first)
	item.Alias = p.itemAlias().Text
	return item
}

func (p *parser) rewriteOrderItem() ast.OrderItem {
	if p.sees("ALL") {
		p.refuse(p.pos(), "ORDER BY ALL")
	}
	p.rewriteExpr()
	descending := p.acceptOneOf("ASC", "DESC") == "DESC"
	item := ast.OrderItem{Descending: descending, NullsFirst: descending}
	if p.accept("NULLS") {
		place := p.acceptOneOf("FIRST", "LAST")
		if place == "" {
			p.unexpected("FIRST or LAST")
		}
		item.NullsFirst = place == "FIRST"
	}
	return item
}

// limitAndOffset reads the two in either order. Both are plain numbers, so they stay out of the draft.
func (p *parser) limitAndOffset(query *ast.Query) {
	offsetFirst := p.offset(query)
	switch p.acceptOneOf("LIMIT", "FETCH") {
	case "LIMIT":
		if !p.accept("ALL") {
			query.Limit = new(p.rowCount())
		}
		if p.sees(",") {
			p.fail(errUnsupported(p.pos(), "LIMIT with two numbers").Hintf("write LIMIT count OFFSET skipped"))
		}
	case "FETCH":
		query.Limit = new(p.fetchCount())
	}
	if !offsetFirst {
		p.offset(query)
	}
}

func (p *parser) offset(query *ast.Query) bool {
	if !p.accept("OFFSET") {
		return false
	}
	query.Offset = p.rowCount()
	p.acceptOneOf("ROWS", "ROW")
	return true
}

func (p *parser) fetchCount() int64 {
	if p.acceptOneOf("FIRST", "NEXT") == "" {
		p.unexpected("FIRST or NEXT")
	}
	count := int64(1)
	if p.peek().kind != wordToken {
		count = p.rowCount()
	}
	if p.acceptOneOf("ROWS", "ROW") == "" {
		p.unexpected("ROWS")
	}
	p.expect("ONLY")
	return count
}
