package oracle

import (
	"fmt"
	"slices"
)

// over adds a column for each of its calls, which share a PARTITION BY and an ORDER BY of one key.
type over struct {
	kind      overKind
	partition []expr
	order     expr
	// ties puts the input's rows in their own order. Without it no call tells peers apart.
	ties                   []expr
	descending, nullsFirst bool
	calls                  []overCall
	expiry                 *expiry
}

type overKind string

const (
	byValue  overKind = "OVER by value"
	inWindow overKind = "OVER within a window"
	inTime   overKind = "OVER in time"
	// keepFirst is for jobs, where a behind row does not displace one that has been given.
	keepFirst overKind = "keep-first"
)

type overCall struct {
	function, frame string
	kind            kind
	// of returns the result for row i of a partition.
	of func(rows []row, i int) any
}

// maxOverRows is small, since each row looks at all the others.
const maxOverRows = 400

// columns returns those that the calls add to so many.
func (o *over) columns(width int) (columns []expr) {
	sql := "ORDER BY " + o.order.sql + map[bool]string{true: " DESC"}[o.descending]
	if o.order.kind != timestamp {
		sql += map[bool]string{true: " NULLS FIRST", false: " NULLS LAST"}[o.nullsFirst]
	}
	if len(o.partition) > 0 {
		sql = "PARTITION BY " + listSQL(o.partition, ", ") + " " + sql
	}
	for i, call := range o.calls {
		columns = append(columns, cell(fmt.Sprintf("%s OVER (%s%s)", call.function, sql, call.frame), call.kind, width+i))
	}
	return columns
}

func (o *over) eval(rows []row, t *tally) (out []row) {
	if len(rows) > maxOverRows {
		t.tooLarge = true
		return nil
	}
	if o.kind == inTime {
		rows = onTimeRows(rows, o.order, t)
	}
	for _, partition := range byKey(sortedByAll(rows, o.ties), o.partition) {
		if o.expiry != nil {
			partition = o.expiry.ranked(partition)
		}
		slices.SortStableFunc(partition, o.compare)
		for i, r := range partition {
			out = append(out, slices.Concat(r, each(o.calls, func(call overCall) any { return call.of(partition, i) })))
		}
	}
	return out
}

func (o *over) compare(a, b row) int {
	x, y := o.order.eval(a), o.order.eval(b)
	if o.kind == keepFirst {
		if byTurn := compare(x.(stamp).orWatermark(), y.(stamp).orWatermark()); byTurn != 0 {
			return byTurn
		}
	}
	if hasNull := x == nil || y == nil; hasNull && o.nullsFirst || !hasNull && o.descending {
		return compare(y, x)
	}
	return compare(x, y)
}

func (o *over) ranking(function string) overCall {
	return overCall{function: function + "()", kind: integer, of: func(rows []row, i int) any {
		before := keep(rows, func(r row) bool { return o.compare(r, rows[i]) < 0 })
		values := unique(each(before, o.order.eval), show)
		return int64(1 + map[string]int{"ROW_NUMBER": i, "RANK": len(before), "DENSE_RANK": len(values)}[function])
	}}
}

// offset is LAG if by is negative, and else LEAD.
func offset(x expr, by int, otherwise expr) overCall {
	function := fmt.Sprintf("%s(%s, %d, %s)", map[bool]string{true: "LEAD", false: "LAG"}[by > 0], x.sql, max(by, -by), otherwise.sql)
	return overCall{function: function, kind: x.kind, of: func(rows []row, i int) any {
		if i+by < 0 || i+by >= len(rows) {
			return otherwise.eval(nil)
		}
		return x.eval(rows[i+by])
	}}
}

type frame struct {
	sql string
	// has reports whether row j is in the frame of row i.
	has func(rows []row, i, j int) bool
}

func (f frame) of(a aggregate) overCall {
	return overCall{a.sql(), f.sql, a.kind(), func(rows []row, i int) any {
		var members []row
		for j, r := range rows {
			if f.has(rows, i, j) {
				members = append(members, r)
			}
		}
		return a.eval(members)
	}}
}

func rowFrames(n int) []frame {
	return []frame{
		{" ROWS UNBOUNDED PRECEDING", func(_ []row, i, j int) bool { return j <= i }},
		{fmt.Sprintf(" ROWS %d PRECEDING", n), func(_ []row, i, j int) bool { return i-n <= j && j <= i }},
	}
}

// rangeFrames has one that reaches back, if the order is by a time or a whole number.
func (o *over) rangeFrames(reach int64) []frame {
	frames := []frame{
		{"", func(rows []row, i, j int) bool { return o.compare(rows[j], rows[i]) <= 0 }},
		{" RANGE CURRENT ROW", func(rows []row, i, j int) bool { return o.compare(rows[j], rows[i]) == 0 }},
	}
	text, place := show(reach), func(v any) int64 { return v.(int64) }
	if o.order.kind == timestamp {
		text, place = durationSQL(reach), func(v any) int64 { return v.(stamp).at }
	} else if o.order.kind != integer {
		return frames
	}
	return append(frames, frame{" RANGE " + text + " PRECEDING", func(rows []row, i, j int) bool {
		x, y := o.order.eval(rows[i]), o.order.eval(rows[j])
		if x == nil || y == nil {
			return x == y
		}
		return o.compare(rows[j], rows[i]) <= 0 && max(place(x)-place(y), place(y)-place(x)) <= reach
	}})
}
