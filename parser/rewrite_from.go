package parser

import (
	"strings"
	"unicode"

	"stsql/internal/diag"
	"stsql/parser/ast"
)

var outerJoins = map[string]ast.JoinKind{"LEFT": ast.Left, "RIGHT": ast.Right, "FULL": ast.Full}

// rewriteJoins writes every kind of join as a plain JOIN; the kind is in the note.
func (p *parser) rewriteJoins() {
	p.rewriteRelation(nil)
	for afterComma := false; ; {
		join := &ast.Join{Pos: p.pos()}
		needsCondition := false
		switch {
		case p.acceptComma():
			afterComma = true
		case p.accept("CROSS"):
			p.expect("JOIN")
		case p.joinKind(join):
			needsCondition = true
		default:
			return
		}
		if afterComma && join.Kind.KeepsRight() {
			// Standard SQL applies the comma last, which for these joins gives other rows.
			p.fail(diag.At(join.Pos, "a %s JOIN after a comma is ambiguous", join.Kind).
				Hintf("write CROSS JOIN for the comma, or put this join in parentheses"))
		}
		p.writeNoted("JOIN", join.Pos, join)
		p.rewriteRelation(join)
		p.rewriteJoinCondition(join, needsCondition)
		if join.AsOf != nil && (join.Within != nil || join.Last != nil) {
			p.fail(diag.At(join.Pos, "a join with FOR SYSTEM_TIME AS OF cannot have WITHIN or LAST"))
		}
	}
}

// joinKind reads the keywords of a join that takes a condition, and reports whether there is one.
func (p *parser) joinKind(join *ast.Join) bool {
	if p.sees("OUTER", "JOIN") {
		p.fail(diag.At(p.pos(), "OUTER JOIN does not say which side to keep").Hintf("write LEFT, RIGHT or FULL before it"))
	}
	switch word := p.acceptOneOf("JOIN", "INNER", "LEFT", "RIGHT", "FULL"); word {
	case "":
		return false
	case "JOIN":
	case "INNER":
		p.expect("JOIN")
	default:
		join.Kind = outerJoins[word]
		p.accept("OUTER")
		p.expect("JOIN")
	}
	return true
}

func (p *parser) rewriteJoinCondition(join *ast.Join, needed bool) {
	p.joinBounds(join)
	switch {
	case !needed:
	case p.accept("ON"):
		p.write("ON")
		p.rewriteExpr()
		p.joinBounds(join)
		return
	case p.accept("USING"):
		join.Using = p.columnNames()
		p.joinBounds(join)
	default:
		p.unexpected("ON or USING")
	}
	// TiDB regroups joins that have no condition, so each gets one.
	p.write("USING (v)")
}

func (p *parser) joinBounds(join *ast.Join) {
	if pos := p.pos(); p.accept("WITHIN") {
		if join.Within != nil {
			p.fail(diag.At(pos, "a join can have only one WITHIN"))
		}
		join.Within = p.within(pos)
	}
	if pos := p.pos(); p.seesLastN() {
		if join.Last != nil {
			p.fail(diag.At(pos, "a join can have only one LAST"))
		}
		p.next()
		join.Last = &ast.Last{Pos: pos, Count: int(p.wholeNumber(32))}
		if join.Last.Count == 0 {
			p.fail(diag.At(pos, "LAST 0 would give no row a partner").Hintf("write LAST 1 for the latest one"))
		}
		p.joinBounds(join) // WITHIN may also follow
	}
}

func (p *parser) within(pos diag.Pos) *ast.Within {
	within := &ast.Within{Pos: pos}
	if !p.sees("(") {
		within.Before = p.duration()
		within.After = new(*within.Before)
		return within
	}
	p.parenthesised(func() {
		within.Before = p.duration()
		p.expect(",")
		within.After = p.duration()
	})
	return within
}

// rewriteRelation reads the right side of join or, if that is nil, the first relation.
func (p *parser) rewriteRelation(join *ast.Join) {
	pos := p.pos()
	switch t := p.peek(); {
	case t.opensQuery:
		subquery := &ast.Subquery{Pos: pos}
		p.writeNoted("", pos, subquery)
		p.rewriteSubquery()
		p.write("AS t")
		subquery.Alias = p.relationAlias()
	case p.sees("("):
		p.nested(func() {
			p.writeGrouped(func() { p.parenthesised(p.rewriteJoins) })
		})
		if alias := p.relationAlias(); alias.Name.Text != "" {
			p.refuse(alias.Name.Pos, "an alias for a join in parentheses")
		}
	case p.seesWindows():
		p.rewriteWindows()
	case p.accept("BEHIND", "("):
		behind := &ast.Behind{Pos: pos, Stream: p.table()}
		p.expect(")")
		behind.Alias = p.relationAlias()
		p.writeNoted("t", pos, behind)
	case p.accept("REJECTED", "("):
		rejected := &ast.Rejected{Pos: pos, Stream: p.table()}
		p.expect(")")
		rejected.Alias = p.relationAlias()
		p.writeNoted("t", pos, rejected)
	case p.sees("DEDUP", "(") || p.sees("RESEQUENCE", "("):
		p.rewriteOrderCall()
	case p.sees("UNNEST", "(") || p.sees("LATERAL", "UNNEST", "("):
		p.accept("LATERAL")
		p.writeNoted("t", pos, p.unnest())
	case p.sees("LATERAL") && (p.ahead(1).key == "(" || p.ahead(2).key == "("):
		p.refuse(pos, "LATERAL")
	case t.kind == wordToken && t.isName() && p.ahead(1).key == "(":
		p.fail(errTableFunction(pos, t.key))
	default:
		table := p.table()
		p.asOf(join)
		table.Alias = p.relationAlias()
		p.asOf(join)
		if short, ok := strings.CutPrefix(table.Name, systemPrefix); ok && !table.IsPath && table.Alias.Name.Text == "" {
			table.Alias.Name = ast.Name{Pos: pos, Text: short} // so that jobs.name is a column of sys.jobs
		}
		p.writeNoted("t", pos, table)
	}
	if p.sees("FOR", "SYSTEM_TIME") {
		p.fail(diag.At(p.pos(), "FOR SYSTEM_TIME can stand only once, after the name of a table that is joined").
			Hintf("write orders o JOIN rates FOR SYSTEM_TIME AS OF o.ts AS r ON …"))
	}
}

func (p *parser) asOf(join *ast.Join) {
	if join != nil && join.AsOf == nil && p.accept("FOR", "SYSTEM_TIME") {
		p.expect("AS")
		p.expect("OF")
		join.AsOf = p.expression()
	}
}

func errTableFunction(pos diag.Pos, name string) *diag.Error {
	if name == "VALUES" {
		return diag.At(pos, "VALUES in FROM needs parentheses").Hintf("write (VALUES (…), …) AS name (columns)")
	}
	err := errUnsupported(pos, "the table function "+name)
	if name == "TABLE" {
		return diag.At(pos, "TABLE(…) can hold only TUMBLE, HOP, CUMULATE or SESSION").
			Hintf("write TABLE(TUMBLE(TABLE stream, DESCRIPTOR(ts), INTERVAL '1' MINUTE))")
	}
	return err.Suggest(name, []string{"BEHIND", "REJECTED", "DEDUP", "RESEQUENCE", "UNNEST"})
}

// table reads a name or a quoted path.
func (p *parser) table() *ast.Table {
	pos := p.pos()
	if p.peek().kind == stringToken {
		return &ast.Table{Pos: pos, Name: p.value(p.next()), IsPath: true}
	}
	if path := p.unquotedPath(); path != "" {
		p.fail(diag.At(pos, "a path needs single quotes").Hintf("write %s", diag.Quote(path)))
	}
	return &ast.Table{Pos: pos, Name: p.relationName()}
}

var fileSuffixes = wordSet("JSON JSONL NDJSON CSV TSV TXT LOG AVRO PARQUET GZ ZST")

// unquotedPath returns the text up to the next space if that looks like a file or an address.
func (p *parser) unquotedPath() string {
	t, after := p.peek(), p.ahead(1)
	joined := after.start == t.end && after.kind != endToken && after.key != "," && after.key != ")"
	if t.kind == endToken || t.kind == quotedToken || !joined {
		return ""
	}
	const longestPath = 4096
	path := p.source.Text[t.start:min(t.start+longestPath, p.tokens[len(p.tokens)-1].start)]
	if end := strings.IndexFunc(path, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;()'\"`", r) }); end >= 0 {
		path = path[:end]
	}
	dot := strings.LastIndexByte(path, '.')
	if dot >= 0 && fileSuffixes[upperASCII(path[dot+1:])] {
		return path
	}
	// A slash may also start a comment.
	if before, _, _ := strings.Cut(path, "/*"); strings.Contains(before, "/") && !strings.Contains(before, "--") {
		return path
	}
	return ""
}
