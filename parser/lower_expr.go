package parser

import (
	"slices"

	mysql "github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/opcode"

	"stsql/parser/ast"
)

// onlyField lowers the draft of a lone expression, which is SELECT and that expression.
func (l *lowerer) onlyField(node mysql.Node) ast.Expr {
	block, ok := node.(*mysql.SelectStmt)
	if !ok || len(block.Fields.Fields) != 1 {
		l.unknown()
		return nil
	}
	return l.expr(block.Fields.Fields[0].Expr)
}

// expr returns nil for nil, which is how both trees leave out an optional expression.
func (l *lowerer) expr(node mysql.ExprNode) ast.Expr {
	if group, ok := node.(*mysql.ParenthesesExpr); ok {
		return l.expr(group.Expr)
	}
	if node == nil || !l.enter() {
		return nil
	}
	defer l.leave()
	switch node := node.(type) {
	case *mysql.ColumnNameExpr:
		value, _ := take[ast.Expr](l)
		return value
	case *mysql.UnaryOperationExpr:
		return l.operation(nil, node.V)
	case *mysql.FuncCallExpr:
		return l.operation(nil, node.Args...)
	case *mysql.BinaryOperationExpr:
		if node.Op == opcode.LogicAnd || node.Op == opcode.LogicOr {
			return l.chain(node)
		}
		return l.operation(node.L, node.R)
	case *mysql.SetCollationExpr:
		return l.operation(node.Expr)
	case *mysql.IsNullExpr:
		return l.operation(node.Expr)
	case *mysql.PatternInExpr:
		return l.operation(node.Expr, node.List...)
	case *mysql.BetweenExpr:
		return l.operation(node.Expr, node.Left, node.Right)
	case *mysql.PatternLikeOrIlikeExpr:
		return l.operation(node.Expr, node.Pattern)
	case *mysql.CaseExpr:
		return l.caseExpr(node)
	}
	l.unknown()
	return nil
}

// operation lowers an operator or a function, given the operand before it, if any, and those after it.
func (l *lowerer) operation(before mysql.ExprNode, after ...mysql.ExprNode) ast.Expr {
	operands := make([]ast.Expr, 0, 1+len(after))
	if before != nil {
		operands = append(operands, l.expr(before))
	}
	build, ok := take[builder](l)
	if !ok {
		return nil
	}
	for _, operand := range after {
		operands = append(operands, l.expr(operand))
	}
	return build(operands)
}

// chain lowers a run of ANDs or of ORs as a balanced tree, so that its length is not its depth.
func (l *lowerer) chain(last *mysql.BinaryOperationExpr) ast.Expr {
	var first mysql.ExprNode
	var rest []mysql.ExprNode
	for link, ok := last, true; ok && link.Op == last.Op; link, ok = first.(*mysql.BinaryOperationExpr) {
		first, rest = link.L, append(rest, link.R)
	}
	terms := []ast.Expr{l.expr(first)}
	var operators []builder
	for _, term := range slices.Backward(rest) {
		operator, ok := take[builder](l)
		if !ok {
			return nil
		}
		operators, terms = append(operators, operator), append(terms, l.expr(term))
	}
	return balance(terms, operators)
}

// balance joins terms in their order. operators[i] stands between terms[i] and terms[i+1].
func balance(terms []ast.Expr, operators []builder) ast.Expr {
	if len(terms) == 1 {
		return terms[0]
	}
	middle := len(operators) / 2
	left, right := balance(terms[:middle+1], operators[:middle]), balance(terms[middle+1:], operators[middle+1:])
	return operators[middle]([]ast.Expr{left, right})
}

func (l *lowerer) caseExpr(node *mysql.CaseExpr) ast.Expr {
	result, ok := take[*ast.Case](l)
	if !ok {
		return nil
	}
	result.Operand = l.expr(node.Value)
	for _, when := range node.WhenClauses {
		result.Whens = append(result.Whens, ast.When{Condition: l.expr(when.Expr), Result: l.expr(when.Result)})
	}
	result.Else = l.expr(node.ElseClause)
	return result
}
