package source

import (
	"math"
	"strings"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/expr"
)

// mirrored turns "constant op column" into "column op constant".
var mirrored = map[string]string{"=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

// rangesOf returns what conditions say about the values of hidden columns.
func rangesOf(conditions []expr.Expr) map[string]connector.Range {
	ranges := map[string]connector.Range{}
	for _, condition := range conditions {
		name, op, value, ok := comparison(condition)
		if !ok || !strings.HasPrefix(name, "_") || value == math.MinInt64 || value == math.MaxInt64 {
			continue
		}
		r, known := ranges[name]
		if !known {
			r = connector.Range{Low: math.MinInt64, High: math.MaxInt64}
		}
		switch op {
		case "=":
			r.Low, r.High = max(r.Low, value), min(r.High, value)
		case "<":
			r.High = min(r.High, value-1)
		case "<=":
			r.High = min(r.High, value)
		case ">":
			r.Low = max(r.Low, value+1)
		case ">=":
			r.Low = max(r.Low, value)
		}
		ranges[name] = r
	}
	return ranges
}

// comparison reads a condition that compares a column of whole numbers or times with a constant.
func comparison(condition expr.Expr) (name, op string, value int64, ok bool) {
	call, isCall := condition.(*expr.Call)
	if !isCall || mirrored[call.Name] == "" {
		return "", "", 0, false
	}
	op, left, right := call.Name, call.Args[0], call.Args[1]
	if _, isConst := left.(*expr.Const); isConst {
		op, left, right = mirrored[op], right, left
	}
	c, isColumn := left.(*expr.Column)
	constant, isConst := right.(*expr.Const)
	if !isColumn || !isConst || constant.IsNull() || c.Type() != constant.Type() {
		return "", "", 0, false
	}
	if t := c.Type(); t != column.Int && t != column.BigInt && t != column.Timestamp {
		return "", "", 0, false
	}
	return strings.ToLower(c.Name), op, constant.Value.Ints[0], true
}
