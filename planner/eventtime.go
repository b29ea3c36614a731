package planner

import (
	"cmp"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/internal/operator"
	"stsql/internal/source"
)

// EventTime is a column of a node that windows, joins and sorts can follow.
//
// A node has one watermark but may have several event times: after a join, that of each side.
// Each lies in a known range around the time that the watermark speaks of.
type EventTime struct {
	// Named is the column as a query names it. Time has the values, as timestamps.
	Named, Time *expr.Column
	// Watermarked is false if the node's watermark says nothing of Time before the input ends.
	Watermarked bool
	// Arrival has each row's arrival watermark. It is nil if no row can be behind. It is an
	// ordinary column, so it travels through any operator and is pruned when nothing needs it.
	Arrival *expr.Column
	// Low and High bound Time minus the time that the watermark speaks of.
	Low, High int64
	// Stream and Lag are for telling users about late rows.
	Stream string
	Lag    int64

	// borrowed says that Time is another stream's in rows where Named is NULL.
	borrowed bool
	// spelledOut is then how a query can compute Time itself, or nil.
	spelledOut expr.Expr
	// mayBeNull says that some rows come from an input that has no watermark, and may lack a time.
	mayBeNull bool
}

// Clock turns a node's watermark into that of one of its event times.
type Clock struct {
	Offset int64
	// Stopped holds the watermark at operator.Start until the input ends.
	Stopped bool
}

// Apply returns the turned watermark.
func (c Clock) Apply(watermark int64) int64 {
	if c.Stopped && watermark != operator.End {
		return operator.Start
	}
	return operator.Shift(watermark, c.Offset)
}

func (c Clock) then(next Clock) Clock {
	return Clock{c.Offset + next.Offset, c.Stopped || next.Stopped}
}

func (t EventTime) clock() Clock { return Clock{Offset: t.Low, Stopped: !t.Watermarked} }

// columns returns those that an operator needs to follow t.
func (t EventTime) columns() []*expr.Column {
	var columns []*expr.Column
	for _, c := range []*expr.Column{t.Time, t.Arrival} {
		if c != nil {
			columns = append(columns, c)
		}
	}
	return columns
}

// neverBehind is the arrival watermark of a row that has none.
var neverBehind = expr.Integer(column.Timestamp, operator.Start)

func (t EventTime) arrival() expr.Expr {
	if t.Arrival == nil {
		return neverBehind
	}
	return t.Arrival
}

// rebase expresses the event times of a node relative to one of them, base, and then widens
// their ranges by that of base around a new time.
func rebase(times []EventTime, base EventTime, low, high int64) []EventTime {
	if !base.Watermarked {
		return []EventTime{base}
	}
	var rebased []EventTime
	for _, t := range times {
		if t.Named == base.Named {
			t = base
			t.Low, t.High = low, high
		} else {
			t.Low, t.High = t.Low-base.High+low, t.High-base.Low+high
		}
		rebased = append(rebased, t)
	}
	return rebased
}

// asInstant converts an expression that is used as an event time. A number is an epoch.
func (b *binder) asInstant(e expr.Expr) (expr.Expr, error) {
	if !e.Type().IsTime() && !e.Type().IsNumber() {
		return nil, diag.Errorf("an event time must be a TIMESTAMP, not %s", expr.Describe(e)).
			Hintf("convert it with CAST(… AS TIMESTAMP) or strptime(…, format), or declare the column as TIMESTAMP in CREATE STREAM")
	}
	return expr.Cast(b.Expr, e, column.Timestamp)
}

// followed returns the event time that e names in r, if operators have more to follow in it than e.
func (r *relation) followed(e expr.Expr) (EventTime, bool) {
	for _, t := range r.times {
		if (e == t.Named || e == t.Time) && (t.Watermarked || t.borrowed) {
			return t, true
		}
	}
	return EventTime{}, false
}

// eventTime returns the time by which a window or a WITHIN goes when it is given e. If that may be
// NULL, it is computed by x so that a NULL is a bad row.
func (b *binder) eventTime(r *relation, e expr.Expr, x *extension) (EventTime, error) {
	t, isFollowed := r.followed(e)
	if isFollowed && !t.mayBeNull {
		return t, nil
	}
	missing := source.NoTime(e.String())
	if isFollowed {
		e = t.Time
	} else if len(r.times) > 0 && r.times[0].Watermarked {
		missing.Hint = "use " + r.times[0].Named.String() + ", the event time that every row has"
	}
	instant, err := b.asInstant(e)
	if err == nil {
		instant, err = expr.Required(instant, missing)
	}
	if err != nil {
		return EventTime{}, err
	}
	t.Time, t.mayBeNull = x.column("$time", instant), false
	if !isFollowed {
		named, _ := e.(*expr.Column)
		t.Named = cmp.Or(named, t.Time)
	}
	return t, nil
}
