package planner

import (
	"cmp"
	"fmt"
	"slices"

	"stsql/internal/calendar"
	"stsql/internal/expr"
)

// Resequence gives each key's rows in the order of their sequence numbers. It holds the watermark back at the earliest row that waits.
type Resequence struct {
	Turns
	Seq     *expr.Column
	SeqText string
	First   int64
	// Timeout and TTL are 0 if there is none.
	Timeout, TTL int64
	// Place is a row's turn or, with no watermark, its position. It may be nil. Reached is the greatest Place
	// among the key's rows up to this one. So it grows along the sequence, and orders the rows of all keys.
	Place, Reached *expr.Column
	Gap            *expr.Column
}

// Columns returns the input's columns, Gap and Reached.
func (n *Resequence) Columns() []*expr.Column {
	return append(slices.Clip(n.Input.Columns()), n.Gap, n.Reached)
}

// Patience is the longest that a row waits, or 0 if that has no bound.
func (n *Resequence) Patience() int64 { return cmp.Or(n.Timeout, n.TTL) }

func (n *Resequence) withInput(input Node) Node {
	resequence := *n
	resequence.Input = input
	return &resequence
}

func (n *Resequence) pruned(needed columnSet) Node {
	return n.withInput(n.prunedInput(needed.with(n.Seq, n.Place)))
}

func (n *Resequence) name() string { return "resequence" }

func (n *Resequence) describe() string {
	text := fmt.Sprintf("Resequence by %s on %s from %d", list(n.Keys), n.SeqText, n.First)
	if n.Timeout > 0 {
		text += " timeout " + calendar.Span(n.Timeout)
	}
	return text
}

func (n *Resequence) bound() string {
	rows, keys := "until the numbers before them come", "until the input ends"
	if n.Patience() > 0 {
		rows = "at most " + until(n.Turn, "is "+calendar.Span(n.Patience())+" past them")
	}
	if n.TTL > 0 {
		keys = "for " + calendar.Span(n.TTL) + " after its last row (state_ttl)"
	}
	return "keeps rows " + rows + ", and each key's number " + keys
}

func (b *binder) resequenceWarning(n *Resequence) string {
	if n.TTL > 0 || !b.grows(n.Input) {
		return ""
	}
	kept, advice := "every key's number", "if new keys keep coming, forget quiet ones with "+ttlAdvice
	if n.Timeout == 0 {
		kept, advice = kept+", and all rows after a missing one", "add timeout => 1 MINUTE and, "+advice
	}
	return fmt.Sprintf("the state of RESEQUENCE by %s can grow without bound, since it keeps %s; %s", list(n.Keys), kept, advice)
}

// resequenced returns the RESEQUENCE whose order is still that of r, or nil.
func (r *relation) resequenced() *Resequence {
	ifInForce := func(n *Resequence) *Resequence {
		if n == nil || n.Reached != r.order[0].Column {
			return nil
		}
		return n
	}
	for node := r.node; len(r.order) > 0; node = node.inputs()[0] {
		switch n := node.(type) {
		case *Resequence:
			return ifInForce(n)
		case *Scan:
			return ifInForce(n.sequence)
		case *Join:
			if !n.Lookup {
				return nil
			}
		case *Project, *Filter, *Unnest, *Sort, Keyed:
		default:
			return nil
		}
	}
	return nil
}

// inSequence returns the RESEQUENCE whose rows still come out of node key by key as it gave them, or nil.
func inSequence(node Node) *Resequence {
	switch n := node.(type) {
	case *Resequence:
		return n
	case *Project, *Filter, *Unnest:
		return inSequence(n.inputs()[0])
	case *Rank:
		return nil // it has an order of its own
	case Keyed:
		if found := inSequence(n.inputs()[0]); found != nil && len(setOf(found.Keys...).among(n.keys())) == len(n.keys()) {
			return found
		}
	}
	return nil
}

// hasWatermark reports whether Reached is a time that the watermark speaks of.
func (n *Resequence) hasWatermark() bool { return n.Turn.Watermarked && !n.Turn.ByClock }

// turn returns Reached as the time at which a row takes its turn later on.
func (n *Resequence) turn() EventTime {
	return EventTime{Named: n.Turn.Named, Time: n.Reached, Watermarked: true, Stream: n.Turn.Stream, Lag: n.Turn.Lag}
}

// delayed returns event times as they are once the rows have waited for that turn, which may be long after their own.
func (n *Resequence) delayed(times []EventTime) []EventTime {
	if n.Patience() == 0 {
		return nil
	}
	times = slices.Clone(times)
	for i := range times {
		times[i].Low -= n.Patience()
	}
	return times
}

// inTurnAfter is inTurn for the rows of a RESEQUENCE, which keep their order and are never behind.
func (b *binder) inTurnAfter(n *Resequence, r *relation, keys []*expr.Column) turns {
	t := turns{node: r.node, time: n.turn(), order: r.order, times: n.delayed(r.times)}
	sort := &Sort{Keys: r.order, ByTime: new(n.turn()), ByKey: true, Within: keys}
	if !n.hasWatermark() {
		var x extension
		t.time = byClock(x.column("$turn", expr.ProcessingTime(b.Expr)))
		t.node, sort.ByTime, sort.EachStep = x.over(r.node), nil, b.isEndless(r.node)
	}
	t.isResequenced = inSequence(r.node) == n && len(setOf(keys...).among(n.Keys)) == len(n.Keys)
	if !t.isResequenced {
		sort.Input, t.node = t.node, sort
	}
	return t
}

// settled is settle for the rows of a RESEQUENCE that has a watermark.
func (n *Resequence) settled(r *relation) *relation {
	sort := &Sort{Input: r.node, Keys: r.order, ByTime: new(n.turn())}
	return &relation{node: sort, scope: r.scope, times: n.delayed(r.times), order: r.order, flow: sorted, key: r.key}
}
