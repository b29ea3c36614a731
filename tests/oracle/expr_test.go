package oracle

import (
	"fmt"
	"slices"
	"strings"
)

// expr is an expression in both of its forms.
type expr struct {
	sql  string
	kind kind
	eval func(row) any
}

func (e expr) holds(r row) bool { return e.eval(r) == true }

func listSQL(exprs []expr, separator string) string {
	return strings.Join(each(exprs, func(e expr) string { return e.sql }), separator)
}

func evalAll(exprs []expr, r row) row {
	return each(exprs, func(e expr) any { return e.eval(r) })
}

func cell(sql string, k kind, index int) expr {
	return expr{sql, k, func(r row) any { return r[index] }}
}

func constant(k kind, v any) expr {
	return expr{literalSQL(v), k, func(row) any { return v }}
}

// strict makes an operator that gives NULL if either operand is NULL.
func strict(a expr, op string, b expr, result kind, f func(x, y any) any) expr {
	return expr{fmt.Sprintf("(%s %s %s)", a.sql, op, b.sql), result, func(r row) any {
		x, y := a.eval(r), b.eval(r)
		if x == nil || y == nil {
			return nil
		}
		return f(x, y)
	}}
}

func plus(a, b expr) expr { return strict(a, "+", b, a.kind, add) }

func minus(a, b expr) expr {
	return strict(a, "-", b, a.kind, func(x, y any) any { return add(x, multiply(y, -1)) })
}

func times(a expr, n int64) expr {
	return strict(a, "*", constant(integer, n), a.kind, func(x, _ any) any { return multiply(x, n) })
}

func modulo(a expr, n int64) expr {
	return strict(a, "%", constant(integer, n), integer, func(x, _ any) any { return x.(int64) % n })
}

func divide(a, b expr) expr {
	return strict(a, "/", b, quotient, func(x, y any) any {
		if toFloat(y) == 0 {
			return nil
		}
		return toFloat(x) / toFloat(y)
	})
}

func comparison(a expr, op string, b expr) expr {
	// Each character of an operator admits one outcome.
	return strict(a, op, b, boolean, func(x, y any) any {
		return strings.IndexByte(op, "<=>"[compare(x, y)+1]) >= 0
	})
}

func and(terms ...expr) expr { return connective(" AND ", false, terms) }

func or(terms ...expr) expr { return connective(" OR ", true, terms) }

// connective is three-valued logic, in which one decisive term outweighs any NULL.
func connective(op string, decisive bool, terms []expr) expr {
	return expr{"(" + listSQL(terms, op) + ")", boolean, func(r row) any {
		var result any = !decisive
		for _, term := range terms {
			switch term.eval(r) {
			case decisive:
				return decisive
			case nil:
				result = nil
			}
		}
		return result
	}}
}

func not(a expr) expr {
	return expr{"(NOT " + a.sql + ")", boolean, func(r row) any {
		if b, known := a.eval(r).(bool); known {
			return !b
		}
		return nil
	}}
}

// predicate spells a test that has a form with NOT in its middle.
func predicate(before, after string, negated bool, meaning expr) expr {
	if negated {
		return expr{"(" + before + " NOT " + after + ")", boolean, not(meaning).eval}
	}
	return expr{"(" + before + " " + after + ")", boolean, meaning.eval}
}

func isNull(a expr, negated bool) expr {
	return predicate(a.sql+" IS", "NULL", negated, expr{eval: func(r row) any { return a.eval(r) == nil }})
}

func in(a expr, list []expr, negated bool) expr {
	equalities := each(list, func(item expr) expr { return comparison(a, "=", item) })
	return predicate(a.sql, "IN ("+listSQL(list, ", ")+")", negated, or(equalities...))
}

func between(a, low, high expr, negated bool) expr {
	meaning := and(comparison(a, ">=", low), comparison(a, "<=", high))
	return predicate(a.sql, "BETWEEN "+low.sql+" AND "+high.sql, negated, meaning)
}

func coalesce(a, b expr) expr {
	return expr{"COALESCE(" + a.sql + ", " + b.sql + ")", a.kind, func(r row) any {
		if v := a.eval(r); v != nil {
			return v
		}
		return b.eval(r)
	}}
}

func caseWhen(condition, then, otherwise expr) expr {
	sql := "CASE WHEN " + condition.sql + " THEN " + then.sql
	if otherwise.sql != "NULL" {
		sql += " ELSE " + otherwise.sql
	}
	return expr{sql + " END", then.kind, func(r row) any {
		if condition.holds(r) {
			return then.eval(r)
		}
		return otherwise.eval(r)
	}}
}

// sortedBy is stable.
func sortedBy(rows []row, key expr, descending bool) []row {
	return slices.SortedStableFunc(slices.Values(rows), func(a, b row) int {
		if descending {
			a, b = b, a
		}
		return compare(key.eval(a), key.eval(b))
	})
}

func sortedByAll(rows []row, keys []expr) []row {
	for _, key := range slices.Backward(keys) {
		rows = sortedBy(rows, key, false)
	}
	return rows
}
