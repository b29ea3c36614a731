package flink

import (
	"cmp"
	"slices"
	"strings"

	"stsql/internal/column"
	"stsql/internal/expr"
	"stsql/internal/flink/dialect"
	"stsql/planner"
)

// aggregates has Flink's name of those that translate.
var aggregates = map[string]string{
	"count": "COUNT", "sum": "SUM", "avg": "SUM", "min": "MIN", "max": "MAX", "bool_and": "MIN", "bool_or": "MAX",
	"variance": "VAR_SAMP", "var_samp": "VAR_SAMP", "var_pop": "VAR_POP", "stddev": "STDDEV_SAMP", "stddev_samp": "STDDEV_SAMP", "stddev_pop": "STDDEV_POP",
}

// checkAggregate comes before its argument is asked for, which for those that depend on order has hidden columns.
func checkAggregate(call planner.AggregateCall) error {
	name := strings.ToUpper(call.Name)
	switch {
	case aggregates[call.Name] != "" && (call.Arg == nil || !call.Arg.Type().IsNested() || call.Name == "count" && !call.Distinct):
		return nil
	case call.Name == "approx_count_distinct":
		return dialect.Refuse(name, "use COUNT(DISTINCT …)", name)
	case call.Name == "median" || strings.Contains(call.Name, "percentile"):
		return dialect.Refuse(name, "count the rows in ranges of values with COUNT(*) FILTER (WHERE …)", name)
	}
	return dialect.Refuse(name, "Flink's aggregates see rows as they arrive; use MIN or MAX, or pick a row with QUALIFY ROW_NUMBER() OVER (…) = 1", name)
}

// aggregateSQL writes a call over a block that has its argument. Over may be empty.
func aggregateSQL(b block, call planner.AggregateCall, over string) string {
	if call.Arg == nil {
		return "COUNT(*)" + over
	}
	name, arg := aggregates[call.Name], b.sql[ref{column: call.Arg}]
	switch {
	case name == "SUM" && call.Arg.Type() == column.Int: // Flink's sum has its argument's type
		arg = "CAST(" + arg + " AS BIGINT)"
	case strings.Contains(name, "_"):
		arg = "CAST(" + arg + " AS DOUBLE)"
	}
	if call.Distinct {
		arg = "DISTINCT " + arg
	}
	if call.Name == "avg" { // and so has its mean
		sum, count := "SUM("+arg+")"+over, "NULLIF(COUNT("+arg+")"+over+", 0)"
		if scale := call.Arg.Type().Scale; scale > 0 { // whole numbers divide with one rounding
			unit := "1" + strings.Repeat("0", scale)
			sum, count = sum+" * "+unit, "("+count+" * "+unit+"E0)"
		}
		return "CAST(" + sum + " AS DOUBLE) / " + count
	}
	return name + "(" + arg + ")" + over
}

func (t *translator) aggregate(n *planner.Aggregate, wanted []ref) (b block, err error) {
	w, inputs := n.Window, values(n.Keys...)
	switch {
	case n.TTL > 0:
		return b, refuseTTL()
	case w != nil && w.Lateness == 0 && n.Shows != planner.WhenFinal:
		return b, dialect.Refuse("EMIT CHANGES of a window", "leave it out, so that each window comes when it closes; CUMULATE gives results on the way", "EMIT")
	case w == nil && len(n.Calls) == 0 && len(n.Keys) > 0 && !planner.Updates(n.Input):
		return t.distinct(n, wanted)
	}
	for _, call := range n.Calls {
		if err := checkAggregate(call); err != nil {
			return b, err
		}
		inputs = append(inputs, values(call.Arg)...)
	}
	wanted = slices.Concat(wanted, t.cutRefs(n))
	if w == nil {
		b, err = t.viewOf(n.Input, inputs)
		b.updates, b.isView = true, false
		err = cmp.Or(err, withoutRowtimes(wanted))
	} else if b, err = t.windowInput(n.Input, w, n.Keys, inputs); err == nil {
		b.groupBy, err = []string{"window_start", "window_end"}, t.addWindowTimes(b, w, wanted)
		if slices.ContainsFunc(wanted, func(r ref) bool { return r.isRowtime }) {
			b.groupBy = append(b.groupBy, "window_time")
		}
	}
	if err != nil {
		return b, err
	}
	b.groupBy = append(b.groupBy, b.list(values(n.Keys...))...)
	for _, call := range n.Calls {
		b.sql[ref{column: call.Output}] = aggregateSQL(b, call, "")
	}
	if len(b.groupBy) == 0 && len(wanted) == 0 {
		return b, dialect.Refuse("an aggregate of which no column is used", "select one")
	}
	return t.afterCut(n, t.view(b, wanted))
}

// addWindowTimes is addBounds for a window that may be that of an earlier one, whose rowtime then goes on as it was.
func (t *translator) addWindowTimes(b block, w *planner.Window, wanted []ref) error {
	for _, r := range wanted {
		switch {
		case !r.isRowtime || slices.Contains([]*expr.Column{w.Start, w.End, w.Time}, r.column):
		case isEarlierWindow(w) && r.column == w.Of.Time:
			b.sql[r] = "window_time"
		default:
			return refuseRowtime(r.column)
		}
	}
	return t.addBounds(b, w, wanted)
}

// distinct keeps each key's first row, which unlike GROUP BY Flink knows never to change.
func (t *translator) distinct(n *planner.Aggregate, wanted []ref) (block, error) {
	if err := withoutRowtimes(wanted); err != nil {
		return block{}, err
	}
	b, err := t.viewOf(n.Input, values(n.Keys...))
	if err != nil {
		return b, err
	}
	return t.numbered(b, wanted, ranking{keys: b.list(values(n.Keys...)), order: "PROCTIME() ASC", limit: 1}), nil
}
