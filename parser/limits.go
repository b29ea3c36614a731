package parser

import (
	"fmt"

	"stsql/internal/diag"
	"stsql/parser/ast"
)

const (
	maxStatementBytes = 64 << 20
	maxTokens         = 16_000_000
	// maxNotes bounds the memory of TiDB's tree, and the stack that TiDB needs to walk it.
	// The rows of VALUES do not count, because each value has a draft of its own.
	maxNotes = 500_000
	// maxDepth lets all code that walks a syntax tree be recursive.
	maxDepth = 1000
)

func errTooLarge(pos diag.Pos, format string, limit int) *diag.Error {
	return diag.At(pos, "the statement %s", fmt.Sprintf(format, limit)).
		Hintf("split it, or read the data from a file")
}

func errTooDeep(pos diag.Pos) *diag.Error {
	return diag.At(pos, "the statement is nested more than %d levels deep", maxDepth).
		Hintf("each parenthesis, operator, join and subquery adds a level; simplify the statement")
}

// checkDepth measures the finished tree, in which a chain of operators or joins is as deep as
// it is long. room is the number of levels that node may have.
func checkDepth(node ast.Node, room int) *diag.Error {
	switch node.(type) {
	case ast.Expr, *ast.Query, *ast.Union, *ast.Join:
		if room--; room < 0 {
			return errTooDeep(node.Position())
		}
	}
	for _, child := range children(node) {
		if err := checkDepth(child, room); err != nil {
			return err
		}
	}
	return nil
}

func children(node ast.Node) []ast.Node {
	var all []ast.Node
	switch node := node.(type) {
	case ast.Expr:
		all = appendNodes(all, ast.Operands(node)...)
	case *ast.Query:
		for _, table := range node.With {
			all = append(all, table.Query)
		}
		all = append(all, node.Body)
		for _, item := range node.OrderBy {
			all = append(all, item.Expr)
		}
	case *ast.Select:
		for _, item := range node.Items {
			all = append(all, item.Expr)
		}
		all = appendNodes(append(all, node.From, node.Where, node.Having, node.Qualify), node.GroupBy...)
	case *ast.Union:
		all = appendNodes(all, node.Branches...)
	case *ast.Values:
		for _, row := range node.Rows {
			all = appendNodes(all, row...)
		}
	case *ast.Windows:
		all = append(all, node.Input, node.Call)
	case *ast.Subquery:
		all = append(all, node.Query)
	case *ast.OrderCall:
		all = append(all, node.Input) // each argument was measured on its own
	case *ast.Join:
		all = append(all, node.Left, node.Right, node.On)
	}
	return all
}

func appendNodes[T ast.Node](all []ast.Node, nodes ...T) []ast.Node {
	for _, node := range nodes {
		all = append(all, node)
	}
	return all
}
