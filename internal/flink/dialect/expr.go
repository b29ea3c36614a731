package dialect

import (
	"fmt"
	"strings"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/decimal"
	"stsql/internal/expr"
)

// Writer writes expressions.
type Writer struct {
	Zone *time.Location
	// Column returns the SQL of one.
	Column func(*expr.Column) (string, error)
}

// Expr returns SQL that can stand as an operand.
func (w Writer) Expr(e expr.Expr) (string, error) {
	switch e := e.(type) {
	case *expr.Column:
		return w.Column(e)
	case *expr.Const:
		return constant(e.Value, 0, w.Zone)
	}
	c := call{Writer: w, Call: e.(*expr.Call)}
	for _, arg := range c.Args {
		sql, err := w.Expr(arg)
		if err != nil {
			return "", err
		}
		c.sql = append(c.sql, sql)
	}
	return c.write()
}

// call is one whose arguments have been written.
type call struct {
	Writer
	*expr.Call
	sql []string
}

// fill puts the arguments in the places of {0}, {1} and so on.
func (c call) fill(template string) string {
	var pairs []string
	for i, sql := range c.sql {
		pairs = append(pairs, fmt.Sprintf("{%d}", i), sql)
	}
	return strings.NewReplacer(pairs...).Replace(template)
}

func (c call) write() (string, error) {
	if d, isShift := c.Fixed.(calendar.Duration); isShift {
		isConstant := len(c.Args) == 1
		if !isConstant {
			d, isConstant = expr.ConstDuration(&expr.Interval{Length: d, Count: c.Args[1]})
		}
		if !isConstant {
			return "", Refuse("a duration that is computed", "add a constant one", "INTERVAL")
		}
		return c.shift(c.sql[0], d)
	}
	switch c.Name {
	case "+", "-", "*", "/", "DIV", "%":
		return c.arithmetic()
	case "=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM":
		if c.Args[0].Type().IsNested() {
			return "", Refuse("a comparison of nested values", "compare their members")
		}
		return c.fill("({0} " + c.Name + " {1})"), nil
	case "AND", "OR", "||":
		return "(" + strings.Join(c.sql, " "+c.Name+" ") + ")", c.refuseNested()
	case "NOT":
		return c.fill("(NOT {0})"), nil
	case "IS":
		return c.fill(fmt.Sprintf("({0} IS %s)", c.Fixed)), nil
	case "IN":
		return c.in()
	case "CASE":
		return c.choice(), nil
	case "LIKE", "ILIKE":
		return c.like()
	case "CAST", "TRY_CAST":
		return c.cast()
	case ".":
		if name, ok := c.Fixed.(string); ok {
			return c.sql[0] + "." + Name(name), nil
		}
	}
	return c.function()
}

func (c call) refuseNested() error {
	if c.Result.IsNested() {
		return Refuse(c.Name+" of arrays", "UNNEST them", c.Name)
	}
	return nil
}

func (c call) arithmetic() (string, error) {
	t := c.Args[0].Type()
	switch {
	case len(c.Args) == 1:
		return c.fill("(- {0})"), nil
	case t == column.Date:
		return c.fill("CAST(TIMESTAMPDIFF(DAY, {1}, {0}) AS BIGINT)"), nil
	case c.Name == "/": // both sides are DOUBLE by now
		return c.fill("({0} / NULLIF({1}, 0))"), nil
	case c.Name == "DIV" && t.IsInteger():
		return c.fill("({0} / NULLIF({1}, 0))"), nil
	case c.Name == "%" && t.IsExact():
		return Cast(c.fill("MOD({0}, NULLIF({1}, 0))"), c.Result)
	case c.Name == "DIV" || c.Name == "%":
		return "", Refuse(c.Name+" of "+t.String(), "CAST both sides to BIGINT, or use floor(a / b)", c.Name, "MOD")
	case c.Result.Kind != column.KindDecimal:
		return c.fill("({0} " + c.Name + " {1})"), nil
	}
	// Where 38 digits might not do, Flink gives up those after the sixth place.
	const placesKept = 6
	if c.Result.Precision == decimal.MaxDigits && c.Result.Scale > placesKept {
		return "", Refuse("arithmetic that gives a "+c.Result.String(), "CAST an operand to fewer digits, or to DOUBLE", c.Name)
	}
	return Cast(c.fill("{0} "+c.Name+" {1}"), c.Result)
}

func (c call) in() (string, error) {
	var list []string
	for _, value := range c.Fixed.([]*expr.Const) {
		sql, err := c.Expr(value)
		if err != nil {
			return "", err
		}
		list = append(list, sql)
	}
	return "(" + c.sql[0] + " IN (" + strings.Join(list, ", ") + "))", nil
}

func (c call) choice() string {
	sql, last := "CASE", len(c.sql)-1
	for i := 0; i < last; i += 2 {
		sql += " WHEN " + c.sql[i] + " THEN " + c.sql[i+1]
	}
	return sql + " ELSE " + c.sql[last] + " END"
}

func (c call) like() (string, error) {
	pattern, isConstant := expr.ConstText(c.Args[1])
	if !isConstant || c.Fixed != "" || strings.Contains(pattern, `\`) {
		return "", Refuse(c.Name+" with a backslash, an ESCAPE or a pattern that varies", "use contains, starts_with or regexp_matches", c.Name)
	}
	if c.Name == "ILIKE" {
		return "(LOWER(" + c.sql[0] + ") LIKE " + Text(strings.ToLower(pattern)) + ")", nil
	}
	return c.fill("({0} LIKE {1})"), nil
}

func (c call) cast() (string, error) {
	from, to, operand := c.Args[0].Type(), c.Result, c.sql[0]
	name, err := Type(to)
	switch {
	case err != nil:
		return "", err
	case from == column.Null:
		return Cast("NULL", to)
	case c.Name == "TRY_CAST" && from == column.Varchar && to.IsInteger(): // Flink would cut a fraction off
		return fmt.Sprintf("TRY_CAST(REGEXP_EXTRACT(%s, '^ *([+-]?[0-9]+)([.]0*)? *$', 1) AS %s)", operand, name), nil
	case c.Name == "TRY_CAST" && from == column.Varchar && to.IsNumber():
		return "TRY_CAST(" + operand + " AS " + name + ")", nil
	case c.Name == "TRY_CAST":
	case from == column.Double && to.IsInteger(): // a half goes to the even number
		return Cast(c.fill("CASE WHEN {0} - FLOOR({0}) = 0.5 THEN 2 * ROUND({0} / 2, 0) ELSE ROUND({0}, 0) END"), to)
	case from.Kind == column.KindDecimal && to.IsInteger(): // Flink would cut the fraction off
		return Cast("ROUND("+operand+", 0)", to)
	case from.IsNumber() && to.IsNumber(), from.IsTime() && to.IsTime(), from == column.Boolean && to.IsInteger():
		return Cast(operand, to)
	case from == column.Varchar && (to.IsNumber() || to == column.Date || to == column.Boolean):
		return Cast(operand, to)
	case to == column.Varchar && (from.IsExact() || from == column.Date):
		return Cast(operand, to)
	case from == column.Boolean && to == column.Varchar:
		return c.fill("LOWER(CAST({0} AS STRING))"), nil
	case from == column.Varchar && to == column.Timestamp:
		return ParseTime(operand, nil, c.Zone), nil
	case from.IsNumber() && to == column.Timestamp:
		return fromEpoch(c.fill("CAST({0} AS DECIMAL(30,6))"), nil), nil
	}
	return "", Refuse(fmt.Sprintf("%s from %s to %s", c.Name, from, to), "write a time with strftime, and a DOUBLE as a DECIMAL first; else convert it before it is stored", c.Name, "::", "||")
}
