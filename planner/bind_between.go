package planner

import (
	"math"
	"slices"
	"time"

	"stsql/internal/column"
	"stsql/internal/expr"
	"stsql/parser/ast"
)

// timeRange says that a right time minus a left time is from low to high.
type timeRange struct {
	times     [2]*expr.Column
	low, high int64
	// conditions are those that say just this.
	conditions []ast.Expr
}

// findTimeBound makes the join a WITHIN join if some conditions bound the difference of two times
// from both sides, as b.ts BETWEEN a.ts AND a.ts + 1 MINUTE does. It returns those conditions.
func (j *joinBuilder) findTimeBound(conditions []ast.Expr) []ast.Expr {
	var ranges []timeRange
	for _, condition := range conditions {
		r, ok := j.rangeOf(condition)
		if !ok {
			continue
		}
		r.conditions = []ast.Expr{condition}
		if i := slices.IndexFunc(ranges, func(other timeRange) bool { return other.times == r.times }); i >= 0 {
			ranges[i] = ranges[i].and(r)
		} else {
			ranges = append(ranges, r)
		}
	}
	for _, r := range ranges {
		if r.low == math.MinInt64 || r.high == math.MaxInt64 {
			continue
		}
		j.node.Left.Reach, j.node.Right.Reach = r.high, -r.low
		for i, side := range j.sides {
			side.input.EventTime = EventTime{Named: r.times[i], Time: r.times[i]}
			for _, t := range side.times {
				if t.Named == r.times[i] && t.Watermarked && !t.borrowed {
					side.input.EventTime = t
				}
			}
		}
		return r.conditions
	}
	return nil
}

func (r timeRange) and(other timeRange) timeRange {
	return timeRange{r.times, max(r.low, other.low), min(r.high, other.high), append(r.conditions, other.conditions...)}
}

func (j *joinBuilder) rangeOf(condition ast.Expr) (timeRange, bool) {
	switch e := condition.(type) {
	case *ast.Between:
		above, isAbove := j.atMost(e.Low, e.Operand, 0)
		below, isBelow := j.atMost(e.Operand, e.High, 0)
		return above.and(below), isAbove && isBelow && above.times == below.times
	case *ast.Binary:
		switch e.Op {
		case "<=":
			return j.atMost(e.Left, e.Right, 0)
		case "<":
			return j.atMost(e.Left, e.Right, 1)
		case ">=":
			return j.atMost(e.Right, e.Left, 0)
		case ">":
			return j.atMost(e.Right, e.Left, 1)
		}
	}
	return timeRange{}, false
}

// atMost reads lesser + gap <= greater, if those are shifted times of the two sides.
func (j *joinBuilder) atMost(lesser, greater ast.Expr, gap int64) (timeRange, bool) {
	a, aShift := j.shiftedTime(lesser)
	b, bShift := j.shiftedTime(greater)
	if a == nil || b == nil || j.sideOf(a) == j.sideOf(b) {
		return timeRange{}, false
	}
	least := aShift + gap - bShift // of b - a
	if j.sideOf(a) == 0 {
		return timeRange{times: [2]*expr.Column{a, b}, low: least, high: math.MaxInt64}, true
	}
	return timeRange{times: [2]*expr.Column{b, a}, low: math.MinInt64, high: -least}, true
}

// shiftedTime reads a TIMESTAMP column plus or minus durations of a fixed length.
// It returns nil for any other expression.
func (j *joinBuilder) shiftedTime(e ast.Expr) (*expr.Column, int64) {
	switch e := e.(type) {
	case *ast.Column:
		if c, err := j.scope.resolve(e); err == nil && c.Type() == column.Timestamp {
			return c, 0
		}
	case *ast.Binary:
		c, shift := j.shiftedTime(e.Left)
		if c == nil || e.Op != "+" && e.Op != "-" {
			break
		}
		amount, _ := j.in("ON", nil).bind(e.Right)
		d, isDuration := expr.ConstDuration(amount)
		if e.Op == "-" {
			d = d.Negate()
		}
		if micros, fixed := d.Fixed(); isDuration && fixed && (d.Days == 0 || j.Expr.Zone == time.UTC) {
			return c, shift + micros
		}
	}
	return nil, 0
}
