package dialect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"stsql/internal/column"
	"stsql/internal/expr"
)

// templates has the functions that only need spelling, by name and number of arguments.
var templates = map[string]string{
	"not_null/1": "{0}", "proctime/0": "CURRENT_ROW_TIMESTAMP()",
	"lower/1": "LOWER({0})", "upper/1": "UPPER({0})", "reverse/1": "REVERSE({0})", "md5/1": "MD5({0})", "sha256/1": "SHA256({0})",
	"length/1": "CHAR_LENGTH({0})", "trim/1": "TRIM({0})", "trim/2": "BTRIM({0}, {1})", "ltrim/1": "LTRIM({0})", "rtrim/1": "RTRIM({0})",
	"replace/3": "CASE WHEN {1} = '' AND {2} IS NOT NULL THEN {0} ELSE REPLACE({0}, {1}, {2}) END", "split_index/3": "SPLIT_INDEX({0}, {1}, CAST({2} AS INT))",
	"strpos/2": "POSITION({1} IN {0})", "contains/2": "(POSITION({1} IN {0}) > 0)", "starts_with/2": "STARTSWITH({0}, {1})", "ends_with/2": "ENDSWITH({0}, {1})",
	"regexp_matches/2": "REGEXP({0}, {1})",
	"abs/1":            "ABS({0})", "sign/1": "SIGN({0})", "floor/1": "FLOOR({0})", "ceil/1": "CEIL({0})", "round/1": "ROUND({0}, 0)",
	"power/2": "POWER({0}, {1})", "sqrt/1": "SQRT({0})", "exp/1": "EXP({0})", "ln/1": "LN({0})", "log/1": "LOG10({0})", "log10/1": "LOG10({0})", "log2/1": "LOG2({0})",
	"sin/1": "SIN({0})", "cos/1": "COS({0})", "tan/1": "TAN({0})", "atan2/2": "ATAN2({0}, {1})", "degrees/1": "DEGREES({0})", "radians/1": "RADIANS({0})",
	"year/1": "EXTRACT(YEAR FROM {0})", "quarter/1": "EXTRACT(QUARTER FROM {0})", "month/1": "EXTRACT(MONTH FROM {0})", "day/1": "EXTRACT(DAY FROM {0})",
	"hour/1": "EXTRACT(HOUR FROM {0})", "minute/1": "EXTRACT(MINUTE FROM {0})", "second/1": "EXTRACT(SECOND FROM {0})",
}

// special has those whose arguments decide. Each returns a template, or "" if it has none for this call.
var special = map[string]func(call) string{
	"coalesce":       func(c call) string { return "COALESCE(" + c.each("%s") + ")" },
	"concat":         func(c call) string { return "CONCAT(" + c.each("COALESCE(%s, '')") + ")" },
	"concat_ws":      func(c call) string { return "CONCAT_WS(" + c.each("%s") + ")" },
	"greatest":       extreme,
	"least":          extreme,
	"round":          func(c call) string { return c.withCounts("ROUND({0}, %d)", 0) },
	"left":           func(c call) string { return c.withCounts("SUBSTRING({0}, 1, %d)", 0) },
	"right":          func(c call) string { return c.withCounts("RIGHT({0}, %d)", 1) },
	"substring":      func(c call) string { return c.withCounts("SUBSTRING({0}"+strings.Repeat(", %d", len(c.Args)-1)+")", 1) },
	"list_extract":   func(c call) string { return c.withCounts("{0}[%d]", 1) },
	"regexp_extract": regexpExtract,
	"date_trunc":     truncateTime,
	"strftime":       formatTime,
}

// Functions names all those that have a translation.
func Functions() []string {
	names := slices.Collect(maps.Keys(special))
	for key := range templates {
		name, _, _ := strings.Cut(key, "/")
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "not_null" })
}

func (c call) function() (string, error) {
	template := templates[fmt.Sprintf("%s/%d", c.Name, len(c.Args))]
	if write := special[c.Name]; template == "" && write != nil {
		template = write(c)
	} else if len(c.Args) > 0 && c.Args[0].Type().IsArray() && c.Name == "length" {
		template = "CARDINALITY({0})"
	} else if len(c.Args) > 0 && (c.Args[0].Type().IsNested() || c.Args[0].Type() == column.Bytes) {
		template = ""
	}
	switch name := strings.ToUpper(c.Name); {
	case template != "" && (c.Result.IsExact() || c.Result == column.Timestamp) && template != "{0}":
		return Cast(c.fill(template), c.Result)
	case template != "":
		return c.fill(template), nil
	case slices.Contains(Functions(), c.Name):
		return "", Refuse("this call of "+c.Name, "give it constant arguments that are not negative, and no options; docs/scaling.md has the forms that translate", name)
	default:
		return "", Refuse("the function "+c.Name, "use those that docs/scaling.md lists, or compute the value in an earlier job that stays in stsql", name)
	}
}

// each lists the places of all arguments, each in a format.
func (c call) each(format string) string {
	var all []string
	for i := range c.Args {
		all = append(all, fmt.Sprintf(format, fmt.Sprintf("{%d}", i)))
	}
	return strings.Join(all, ", ")
}

// withCounts fills a format with the arguments after the first, if those are constants of at least some size.
func (c call) withCounts(format string, least int64) string {
	var counts []any
	for _, arg := range c.Args[1:] {
		n, ok := arg.(*expr.Const)
		if !ok || n.IsNull() || !n.Type().IsInteger() || n.Value.Ints[0] < least || n.Value.Ints[0] > 1<<30 {
			return ""
		}
		counts = append(counts, n.Value.Ints[0])
	}
	return fmt.Sprintf(format, counts...)
}

// extreme leaves NULLs out, where Flink would give NULL.
func extreme(c call) string {
	return strings.ToUpper(c.Name) + "(" + c.each("COALESCE(%s, "+c.each("%s")+")") + ")"
}

// regexpExtract gives an empty text for no match, where Flink would give NULL.
func regexpExtract(c call) string {
	group := "0"
	if len(c.Args) == 3 && c.Args[2].Type().IsInteger() {
		group = "CAST({2} AS INT)"
	} else if len(c.Args) != 2 {
		return ""
	}
	return "CASE WHEN {0} IS NOT NULL AND {1} IS NOT NULL THEN COALESCE(REGEXP_EXTRACT({0}, {1}, " + group + "), '') END"
}

func truncateTime(c call) string {
	unit, _ := expr.ConstText(c.Args[0])
	_, isFixed := HasFixedOffset(c.Zone)
	switch unit = strings.ToUpper(unit); {
	case unit == "DAY" || unit == "MONTH" || unit == "YEAR", isFixed && (unit == "SECOND" || unit == "MINUTE" || unit == "HOUR"):
		return "FLOOR(CAST({1} AS TIMESTAMP(3)) TO " + unit + ")" // on the wall clock, whose offset may have changed since
	}
	return ""
}

func formatTime(c call) string {
	format, _ := expr.ConstText(c.Args[1])
	if pattern, ok := javaPattern(format); ok && format != "" {
		return "DATE_FORMAT({0}, " + Text(pattern) + ")"
	}
	return ""
}
