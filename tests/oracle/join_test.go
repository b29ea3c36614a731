package oracle

import (
	"fmt"
	"slices"
)

type joinKind string

const (
	innerJoin joinKind = "INNER JOIN"
	leftJoin  joinKind = "LEFT JOIN"
	rightJoin joinKind = "RIGHT JOIN"
	fullJoin  joinKind = "FULL JOIN"
)

func (k joinKind) keepsLeft() bool { return k == leftJoin || k == fullJoin }

func (k joinKind) keepsRight() bool { return k == rightJoin || k == fullJoin }

// join pairs rows whose right time is from before ahead of the left time to after past it.
type join struct {
	kind          joinKind
	left, right   side
	before, after int64
	asBetween     bool
	// boundless says that the SQL has no time bound. The sides then have one constant time, or the bound is state_ttl.
	boundless bool
	// inWindow says that ON equates the sides' times, which are those of windows.
	inWindow bool
	on       []expr // over the left columns followed by the right ones
}

type side struct {
	source source
	width  int
	time   expr // over this side's columns
}

func (j *join) from(p *printer) string { return j.spelled(p, "") }

// spelled writes the join with a clause before its condition.
func (j *join) spelled(p *printer, clause string) string {
	sql := fmt.Sprintf("%s\n%s %s", j.left.source.from(p), j.kind, j.right.source.from(p))
	before, after := durationSQL(j.before), durationSQL(j.after)
	on := j.on
	switch {
	case j.boundless || j.inWindow:
	case j.asBetween:
		bounds := fmt.Sprintf("%s BETWEEN %s - INTERVAL %s AND %[2]s + INTERVAL %[4]s",
			j.right.time.sql, j.left.time.sql, before, after)
		on = slices.Concat(on, []expr{{sql: bounds}})
	case before == after:
		sql += " WITHIN " + before
	default:
		sql += " WITHIN (" + before + ", " + after + ")"
	}
	if sql += clause; len(on) == 0 {
		return sql + " ON TRUE"
	}
	return sql + " ON " + listSQL(on, " AND ")
}

func (j *join) eval(t *tally) []row {
	left, right := j.left.candidates(t), j.right.candidates(t)
	on := and(j.on...)
	var rows []row
	for _, a := range left {
		for _, b := range right {
			if !j.canMeet(a.time, b.time) {
				continue
			}
			if pair := slices.Concat(a.values, b.values); on.holds(pair) {
				rows = append(rows, pair)
				a.matched, b.matched = true, true
			}
		}
		if len(rows) > maxRows {
			t.tooLarge = true
			return nil
		}
	}
	for _, r := range unmatched(left, j.kind.keepsLeft(), t) {
		rows = append(rows, slices.Concat(r, make(row, j.right.width)))
	}
	for _, r := range unmatched(right, j.kind.keepsRight(), t) {
		rows = append(rows, slices.Concat(make(row, j.left.width), r))
	}
	return rows
}

// canMeet reports whether two rows are in range, and neither had expired when the other came.
func (j *join) canMeet(a, b stamp) bool {
	boundA, boundB := a.at+j.after, b.at+j.before
	return b.at <= boundA && a.at <= boundB && boundA >= b.watermark && boundB >= a.watermark
}

type candidate struct {
	values  row
	time    stamp
	matched bool
}

func (s side) candidates(t *tally) []*candidate {
	return each(s.source.eval(t), func(r row) *candidate {
		return &candidate{values: r, time: s.time.eval(r).(stamp)}
	})
}

// unmatched counts the late rows of a side and returns those that an outer join adds.
func unmatched(candidates []*candidate, kept bool, t *tally) []row {
	var rows []row
	for _, c := range candidates {
		switch {
		case c.matched:
		case c.time.behind():
			t.lateInJoins++
		case kept:
			rows = append(rows, c.values)
		}
	}
	return rows
}
