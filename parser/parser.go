// Package parser turns stsql's SQL into the syntax tree of package ast. It is not part of the public API.
//
// Statements and stream clauses are read by hand. Queries and expressions are parsed by the TiDB
// parser, which knows only MySQL, so they take three steps:
//
//  1. The rewrite methods walk the tokens and write a draft: the query in a small part of MySQL,
//     with a placeholder for every name and constant. What MySQL cannot say, and every position,
//     goes into the draft's notes. Syntax errors are found here, where the user's text is at hand.
//  2. TiDB parses the draft, which settles how operators, joins and clauses nest.
//  3. The lowerer walks TiDB's tree from left to right and joins it with the notes.
//
// To add syntax, remove its entry from unsupported.go, write it into the draft and lower it.
package parser

import (
	"stsql/internal/diag"
	"stsql/parser/ast"
)

// Parse parses one statement, in which $1, $2 and so on stand for the arguments. Every error is a *diag.Error.
func Parse(t Text, arguments ...*ast.Argument) (statement ast.Statement, err error) {
	defer diag.Recover(&err)
	tokens, err := tokenize(t)
	if err != nil {
		return nil, diag.Classify(err, diag.Syntax)
	}
	p := &parser{source: t.Source, tokens: tokens, bareAlias: noAlias, arguments: arguments}
	parsed := p.statement()
	if p.peek().kind != endToken {
		p.unexpected("")
	}
	if p.err != nil {
		return nil, diag.Classify(p.err, diag.Syntax)
	}
	return parsed, nil
}
