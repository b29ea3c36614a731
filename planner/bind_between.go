package planner

import (
	"math"
	"slices"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/expr"
	"stsql/parser/ast"
)

// timeRange says that a right time minus a left time is from low to high.
type timeRange struct {
	times     [2]*expr.Column
	low, high int64
	// conditions are those that say just this. One in months says more, and must still be tested.
	conditions []ast.Expr
	loose      bool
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
		if !r.loose {
			r.conditions = []ast.Expr{condition}
		}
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
			side.input.EventTime = EventTime{Named: r.times[i], Time: r.times[i], mayBeNull: true}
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
	return timeRange{r.times, max(r.low, other.low), min(r.high, other.high), append(r.conditions, other.conditions...), r.loose || other.loose}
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
	a, b := j.shiftedTime(lesser), j.shiftedTime(greater)
	if a.column == nil || b.column == nil || j.sideOf(a.column) == j.sideOf(b.column) {
		return timeRange{}, false
	}
	least := a.least + gap - b.most // of b - a
	loose := a.least != a.most || b.least != b.most
	if j.sideOf(a.column) == 0 {
		return timeRange{times: [2]*expr.Column{a.column, b.column}, low: least, high: math.MaxInt64, loose: loose}, true
	}
	return timeRange{times: [2]*expr.Column{b.column, a.column}, low: math.MinInt64, high: -least, loose: loose}, true
}

// shifted is a column plus an amount from least to most.
type shifted struct {
	column      *expr.Column
	least, most int64
}

// shiftedTime reads a TIMESTAMP column plus or minus constant durations. For any other expression
// the column is nil.
func (j *joinBuilder) shiftedTime(e ast.Expr) shifted {
	switch e := e.(type) {
	case *ast.Column:
		if c, err := j.scope.resolve(e); err == nil && c.Type() == column.Timestamp {
			return shifted{column: c}
		}
	case *ast.Binary:
		s := j.shiftedTime(e.Left)
		if s.column == nil || e.Op != "+" && e.Op != "-" {
			break
		}
		amount, _ := j.in("ON", nil).bind(e.Right)
		d, isDuration := expr.ConstDuration(amount)
		if e.Op == "-" {
			d = d.Negate()
		}
		least, most := d.Range(j.Expr.Zone)
		if s.least, s.most = s.least+least, s.most+most; isDuration && max(-s.least, s.most) <= calendar.MaxSpan {
			return s
		}
	}
	return shifted{}
}
