package parser

import (
	"strings"
	"unicode/utf8"

	"stsql/internal/diag"
	"stsql/parser/ast"
)

// infix is an operator as our tree names it, and a MySQL operator that binds as it does in PostgreSQL.
type infix struct{ op, sql string }

var (
	arithmetic = map[string]infix{
		"+": {"+", "+"}, "-": {"-", "-"}, "*": {"*", "*"}, "/": {"/", "/"},
		"%": {"%", "%"}, "MOD": {"%", "%"}, "DIV": {"DIV", "DIV"},
		// These are looser than + and tighter than a comparison.
		"||": {"||", "|"}, "&": {"&", "|"}, "|": {"|", "|"}, "<<": {"<<", "|"}, ">>": {">>", "|"},
	}
	bitFunctions = map[string]string{"&": "bitand", "|": "bitor", "<<": "shiftleft", ">>": "shiftright"}
	comparisons  = map[string]infix{
		"=": {"=", "="}, "==": {"=", "="}, "<>": {"<>", "<>"}, "!=": {"<>", "<>"},
		"<": {"<", "<"}, "<=": {"<=", "<="}, ">": {">", ">"}, ">=": {">=", ">="},
	}
	connectives = map[string]infix{"AND": {"AND", "AND"}, "OR": {"OR", "OR"}}

	predicateWords = wordSet("IN BETWEEN LIKE ILIKE")
)

func (p *parser) rewriteExpr() {
	for p.rewriteTest(); p.rewriteInfix(connectives); {
		p.rewriteTest()
	}
	p.tried = append(p.tried, "AND", "OR")
}

// rewriteInfix rewrites the next token if it is one of the operators.
func (p *parser) rewriteInfix(operators map[string]infix) bool {
	operator, ok := operators[p.peek().key]
	if ok {
		pos := p.posOf(p.next())
		p.writeOperator(operator.sql, pos, binary(pos, operator.op))
	}
	return ok
}

func binary(pos diag.Pos, op string) builder {
	if name, ok := bitFunctions[op]; ok {
		return func(x []ast.Expr) ast.Expr { return &ast.Call{Pos: pos, Name: name, Args: []ast.Expr{x[0], x[1]}} }
	}
	return func(x []ast.Expr) ast.Expr { return &ast.Binary{Pos: pos, Op: op, Left: x[0], Right: x[1]} }
}

func unary(pos diag.Pos, op string) builder {
	return func(x []ast.Expr) ast.Expr { return &ast.Unary{Pos: pos, Op: op, Operand: x[0]} }
}

// negatedIf puts a NOT at pos around what build makes.
func negatedIf(not bool, pos diag.Pos, build builder) builder {
	if !not {
		return build
	}
	return func(x []ast.Expr) ast.Expr { return &ast.Unary{Pos: pos, Op: "NOT", Operand: build(x)} }
}

// rewriteTest rewrites everything that binds tighter than NOT.
func (p *parser) rewriteTest() {
	p.rewriteComparison()
	for pos := p.pos(); p.accept("IS"); pos = p.pos() {
		not := p.accept("NOT")
		switch what := p.acceptOneOf("NULL", "TRUE", "FALSE", "UNKNOWN", "DISTINCT"); what {
		case "":
			p.unexpected("NULL, TRUE, FALSE or DISTINCT FROM")
		case "DISTINCT":
			p.expect("FROM")
			p.writeOperator("<=>", pos, negatedIf(not, pos, binary(pos, "IS DISTINCT FROM")))
			p.writeGrouped(p.rewriteComparison)
		default:
			if what == "UNKNOWN" {
				what = "NULL"
			}
			// In MySQL only IS NULL can be followed by more operators.
			p.writeOperator("IS NULL", pos, negatedIf(not, pos, func(x []ast.Expr) ast.Expr {
				return &ast.Is{Pos: pos, Operand: x[0], What: what}
			}))
			p.rewriteComparisonTail()
		}
	}
}

func (p *parser) rewriteComparison() {
	p.rewritePredicate()
	p.rewriteComparisonTail()
}

func (p *parser) rewriteComparisonTail() {
	if !p.rewriteInfix(comparisons) {
		return
	}
	p.rewritePredicate()
	if _, chained := comparisons[p.peek().key]; chained {
		p.fail(diag.At(p.pos(), "comparisons cannot be chained").Hintf("join them with AND, or use BETWEEN"))
	}
}

func (p *parser) rewritePredicate() {
	p.rewriteArithmetic()
	notPos := p.pos()
	not := p.sees("NOT") && predicateWords[p.ahead(1).key]
	if not {
		p.next()
	}
	pos := p.pos()
	write := func(sql string, build builder) { p.writeOperator(sql, pos, negatedIf(not, notPos, build)) }
	switch word := p.acceptOneOf("IN", "BETWEEN", "LIKE", "ILIKE"); word {
	case "IN":
		if p.peek().opensQuery {
			p.fail(errUnsupported(p.pos(), "IN with a subquery").Hintf("use a join"))
		}
		write("IN", func(x []ast.Expr) ast.Expr { return &ast.In{Pos: pos, Operand: x[0], List: x[1:]} })
		p.writeGrouped(func() {
			p.parenthesised(func() { p.writeList(p.rewriteExpr) })
		})
	case "BETWEEN":
		if p.sees("SYMMETRIC") && p.ahead(1).key != "AND" {
			p.refuse(pos, "BETWEEN SYMMETRIC")
		}
		write("BETWEEN", func(x []ast.Expr) ast.Expr { return &ast.Between{Pos: pos, Operand: x[0], Low: x[1], High: x[2]} })
		p.rewriteArithmetic()
		p.expect("AND")
		p.write("AND")
		p.rewriteArithmetic()
	case "LIKE", "ILIKE":
		like := &ast.Like{Pos: pos, IgnoreCase: word == "ILIKE"}
		write("LIKE", func(x []ast.Expr) ast.Expr {
			like.Operand, like.Pattern = x[0], x[1]
			return like
		})
		// MySQL's pattern would end at the first operator.
		p.writeGrouped(p.rewriteArithmetic)
		like.Escape = p.escape()
	}
}

func (p *parser) escape() string {
	if !p.accept("ESCAPE") {
		return ""
	}
	escape := p.stringLiteral("a character")
	if utf8.RuneCountInString(escape.Text) != 1 {
		p.fail(diag.At(escape.Pos, "ESCAPE takes exactly one character"))
	}
	return escape.Text
}

func (p *parser) rewriteArithmetic() {
	for more := true; more; more = p.rewriteInfix(arithmetic) {
		p.nested(p.rewriteOperand)
	}
}

func (p *parser) rewriteOperand() {
	pos := p.pos()
	switch t := p.peek(); {
	case t.isSign():
		p.writeOperator(p.next().key, pos, unary(pos, t.key))
		p.nested(p.rewriteOperand)
	case t.key == "NOT":
		// The parentheses allow a = NOT b, which MySQL does not.
		p.writeGrouped(func() {
			p.writeOperator(p.next().key, pos, unary(pos, "NOT"))
			p.rewriteTest()
		})
		// An operator that the test left over would otherwise take the NOT as its operand.
		if key := p.peek().key; arithmetic[key].op != "" || predicateWords[key] {
			p.unexpected("")
		}
	default:
		p.rewritePrimary()
		p.rewriteSuffixes()
	}
}

func (p *parser) rewritePrimary() {
	t, pos := p.peek(), p.pos()
	if t.kind == wordToken {
		p.refuseAny(unsupportedOperands)
	}
	if value := p.constant(); value != nil {
		p.writeValue(value)
		return
	}
	switch {
	case t.opensQuery || t.key == "SELECT" && p.previous().key == "(":
		p.fail(errUnsupported(pos, "a subquery in an expression").Hintf("put it in FROM and join it"))
	case t.key == "(":
		p.writeGrouped(func() {
			p.parenthesised(func() {
				if p.rewriteExpr(); p.sees(",") && t.closer != 0 {
					p.refuse(pos, "a row of values in parentheses")
				}
			})
		})
	case t.key == "[" || p.sees("ARRAY", "["):
		p.rewriteArray()
	case t.key == "{" || p.sees("ROW", "("):
		p.rewriteRow()
	case t.key == "CASE":
		p.rewriteCase()
	case t.key == "CURRENT_TIMESTAMP" || t.key == "CURRENT_DATE":
		if p.ahead(1).key == "(" {
			p.rewriteCall()
		} else {
			p.writeValue(&ast.Call{Pos: pos, Name: strings.ToLower(p.next().key)})
		}
	case p.seesComputedInterval():
		p.rewriteComputedInterval()
	case !t.isName() || clauseWords[t.key] && p.ahead(1).key == "BY":
		p.unexpected("an expression")
	case p.ahead(1).key == "(":
		p.rewriteCall()
	default:
		p.writeValue(p.column())
	}
}

// constant reads a literal, a parameter or a duration. It returns nil if none comes next.
func (p *parser) constant() ast.Expr {
	t, pos := p.peek(), p.pos()
	switch {
	case p.seesAmount(0) || p.seesInterval():
		return p.duration()
	case t.kind == numberToken:
		return &ast.Literal{Pos: pos, Kind: ast.Number, Text: p.text(p.next())}
	case t.kind == stringToken:
		return p.stringLiteral("a string")
	case t.key == "TRUE" || t.key == "FALSE":
		return &ast.Literal{Pos: pos, Kind: ast.Bool, Text: strings.ToLower(p.next().key)}
	case t.key == "NULL":
		p.next()
		return &ast.Literal{Pos: pos, Kind: ast.Null}
	case p.seesParameter():
		return p.parameter()
	case p.seesTypedLiteral():
		return p.typedLiteral()
	}
	return nil
}

// rewriteComputedInterval writes INTERVAL x UNIT as (x * 1 UNIT).
func (p *parser) rewriteComputedInterval() {
	pos := p.posOf(p.next())
	p.writeGrouped(func() {
		p.nested(p.rewritePrimary)
		p.writeOperator("*", pos, binary(pos, "*"))
		p.writeValue(p.interval(p.pos(), "1 "+p.unit()))
	})
}

func (p *parser) rewriteCase() {
	pos := p.posOf(p.next())
	p.writeNoted("CASE", pos, &ast.Case{Pos: pos})
	if !p.sees("WHEN") {
		p.rewriteExpr()
	}
	p.expect("WHEN")
	for more := true; more; more = p.accept("WHEN") {
		p.write("WHEN")
		p.rewriteExpr()
		p.expect("THEN")
		p.write("THEN")
		p.rewriteExpr()
	}
	p.rewriteClause("ELSE")
	p.expect("END")
	p.write("END")
}
