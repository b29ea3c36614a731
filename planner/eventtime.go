package planner

import (
	"cmp"

	"stsql/internal/calendar"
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
	// ByClock says that Time was read from the clock in this step, so that the clock is its watermark.
	ByClock bool
	// Arrival has each row's arrival watermark. It is nil if no row can be behind. It is an
	// ordinary column, so it travels through any operator and is pruned when nothing needs it.
	Arrival *expr.Column
	// Record tells where each behind row came from, for sys.rejected. It may be nil.
	Record *expr.Column
	// Low and High bound Time minus the time that the watermark speaks of.
	Low, High int64
	// Stream and Lag are for telling users about late rows.
	Stream string
	Lag    int64

	// punctual says that Named is a bound of an earlier window, so that no row is behind.
	punctual bool
	// startOf is set if Time is always the start of one of a grid's windows.
	startOf *calendar.Grid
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
	// Processing puts the time of the step in the watermark's place.
	Processing bool
	// UpTo, if set, rounds the result up to the start of a window, as no row can lie between two.
	UpTo *calendar.Grid
}

// Apply returns the turned watermark at a step's time.
func (c Clock) Apply(watermark, now int64) int64 {
	switch {
	case watermark == operator.End:
	case c.Stopped:
		watermark = operator.Start
	case c.Processing:
		watermark = now
	}
	watermark = operator.Shift(watermark, c.Offset)
	if c.UpTo != nil && watermark != operator.Start && watermark != operator.End {
		return c.UpTo.Start(c.UpTo.Last(watermark-1) + 1)
	}
	return watermark
}

func (c Clock) then(next Clock) Clock {
	if next.Processing {
		return next
	}
	return Clock{c.Offset + next.Offset, c.Stopped || next.Stopped, c.Processing, next.UpTo}
}

func (t EventTime) clock() Clock { return Clock{t.Low, !t.Watermarked, t.ByClock, t.startOf} }

func byClock(c *expr.Column) EventTime {
	return EventTime{Named: c, Time: c, Watermarked: true, ByClock: true}
}

// clockTimes returns the event times among the computed columns: those that are PROCTIME().
func (x *extension) clockTimes() (times []EventTime) {
	for i, e := range x.exprs {
		if expr.IsProcessingTime(e) {
			times = append(times, byClock(x.columns[i]))
		}
	}
	return times
}

// columns returns those that an operator needs to follow t.
func (t EventTime) columns() []*expr.Column {
	var columns []*expr.Column
	for _, c := range []*expr.Column{t.Time, t.Arrival, t.Record} {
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

func (t EventTime) record() expr.Expr {
	if t.Record == nil {
		return expr.Null(column.Varchar)
	}
	return t.Record
}

// rebase expresses the event times of a node relative to one of them, base, and then widens
// their ranges by that of base around a new time.
func rebase(times []EventTime, base EventTime, low, high int64) []EventTime {
	// The others lie around the first even if that has no watermark, as after a join with such a stream.
	if isFirst := len(times) > 1 && times[0].Named == base.Named && times[0].Low == 0 && times[0].High == 0; !base.Watermarked && !isFirst {
		return []EventTime{base}
	}
	var rebased []EventTime
	for _, t := range times {
		switch {
		case t.Named == base.Named:
			t = base
			t.Low, t.High, t.ByClock = low, high, false
		case t.ByClock || base.ByClock:
			continue // the clock and event time say nothing of each other
		default:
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
	if expr.IsProcessingTime(e) {
		return byClock(x.column("$time", e)), nil
	}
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
