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

// findTimeBound looks for conditions that bound the difference of two times from both sides,
// as b.ts BETWEEN a.ts AND a.ts + 1 MINUTE does.
func (j *joinBuilder) findTimeBound(conditions []ast.Expr) (timeRange, bool) {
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
		if r.low != math.MinInt64 && r.high != math.MaxInt64 {
			return r, true
		}
	}
	return timeRange{}, false
}

// timeIn returns the event time that a column of a time bound is in r.
func (r *relation) timeIn(c *expr.Column) EventTime {
	for _, t := range slices.Backward(r.times) {
		if t.Named == c && t.Watermarked && !t.borrowed {
			return t
		}
	}
	return EventTime{Named: c, Time: c, mayBeNull: true}
}

// chooseKind settles whether a join with no WITHIN is a WITHIN join all the same, a lookup or neither.
// It marks the conditions that need no more testing.
func (j *joinBuilder) chooseKind(conditions []ast.Expr, taken map[ast.Expr]bool) {
	bound, isBounded := j.findTimeBound(conditions)
	left, right := j.sides[0].timeIn(bound.times[0]), j.sides[1].timeIn(bound.times[1])
	// A bound between two watermarks means just what WITHIN does, whatever the sides are.
	if !left.Watermarked || !right.Watermarked {
		j.chooseLookup()
	}
	if !isBounded || j.node.Lookup {
		return
	}
	j.node.Left.EventTime, j.node.Left.Reach = left, bound.high
	j.node.Right.EventTime, j.node.Right.Reach = right, -bound.low
	for _, condition := range bound.conditions {
		taken[condition] = true
	}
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
