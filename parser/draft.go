package parser

import (
	"strings"

	tidb "github.com/pingcap/tidb/pkg/parser"
	mysql "github.com/pingcap/tidb/pkg/parser/ast"
	_ "github.com/pingcap/tidb/pkg/parser/test_driver" // TiDB needs a driver for values, though a draft has none

	"stsql/internal/diag"
	"stsql/parser/ast"
)

// draft is a query rewritten for TiDB. None of the user's text is in it: v stands for any column
// or constant, f for any function and t for any relation, so MySQL's keywords, escapes and
// literals cannot change a meaning. For example,
//
//	SELECT key || 'x', SUM(n::INT) FROM a FULL JOIN b WITHIN 1 HOUR ON a.id = b.id
//
// becomes
//
//	SELECT v | v , f ( v COLLATE binary ) FROM t JOIN t ON v = v
//
// Each placeholder, operator and block has one note, in the order of the text.
type draft struct {
	sql   strings.Builder
	notes []note
}

// note says what a piece of a draft stands for: a builder, or a node of our tree that still lacks
// the parts that TiDB parses.
type note struct {
	pos   diag.Pos
	value any
}

// builder makes the expression for an operator or a function once its operands are known.
type builder func(operands []ast.Expr) ast.Expr

func (p *parser) write(sql string) {
	p.draft.sql.WriteString(sql)
	p.draft.sql.WriteByte(' ')
}

// writeNoted writes sql, which stands for value.
func (p *parser) writeNoted(sql string, pos diag.Pos, value any) {
	if len(p.draft.notes) == maxNotes {
		p.fail(errTooLarge(pos, "has more than %d names, constants and operators in one query", maxNotes))
	}
	p.write(sql)
	p.draft.notes = append(p.draft.notes, note{pos, value})
}

func (p *parser) writeOperator(sql string, pos diag.Pos, build builder) {
	p.writeNoted(sql, pos, build)
}

func (p *parser) writeValue(value ast.Expr) { p.writeNoted("v", value.Position(), value) }

// writeList rewrites one item or more, with commas between them.
func (p *parser) writeList(item func()) {
	for item(); p.acceptComma(); item() {
		p.write(",")
	}
}

// writeGrouped puts parentheses around what inside writes.
func (p *parser) writeGrouped(inside func()) {
	p.write("(")
	inside()
	p.write(")")
}

// query parses a whole query.
func (p *parser) query() *ast.Query {
	return lowerDraft(p, p.newDraft(func() { p.rewriteQuery() }), (*lowerer).query)
}

// expression parses an expression that is not part of a query's draft.
func (p *parser) expression() ast.Expr { return p.separately(p.rewriteExpr) }

// separately parses what rewrite writes as a draft of its own.
func (p *parser) separately(rewrite func()) ast.Expr {
	d := p.newDraft(func() {
		p.write("SELECT")
		rewrite()
	})
	// Most values of a long INSERT are lone constants, which leave TiDB nothing to do.
	if len(d.notes) == 1 {
		if value, ok := d.notes[0].value.(ast.Expr); ok {
			return value
		}
	}
	return lowerDraft(p, d, (*lowerer).onlyField)
}

func (p *parser) newDraft(rewrite func()) *draft {
	outer, d := p.draft, &draft{}
	p.draft = d
	rewrite()
	p.draft = outer
	return d
}

// lowerDraft has TiDB parse d and turns the result into our tree.
func lowerDraft[T ast.Node](p *parser, d *draft, lower func(*lowerer, mysql.Node) T) (node T) {
	if p.err != nil {
		return node
	}
	if p.tidb == nil {
		p.tidb = tidb.New()
	}
	l := &lowerer{notes: d.notes}
	if parsed, err := p.tidb.ParseOneStmt(d.sql.String(), "", ""); err != nil {
		l.unknown() // TiDB's message would quote the draft, which the user never saw.
	} else if node = lower(l, parsed); l.next != len(l.notes) {
		l.unknown()
	}
	if l.err == nil {
		l.err = checkDepth(node, maxDepth)
	}
	if l.err != nil {
		p.fail(l.err)
	}
	return node
}
