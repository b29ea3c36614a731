package planner

import (
	"stsql/internal/calendar"
	"stsql/internal/diag"
	"stsql/internal/expr"
)

// Name says in a word or two what a step does.
func (s Step) Name() string {
	if s.Phase != Main {
		return []string{AssignWindows: "assign windows", Combine: "pre-aggregate", DropBehind: "leave out behind rows"}[s.Phase]
	}
	switch n := s.Node.(type) {
	case Keyed:
		return n.name()
	case *Scan:
		return "scan"
	case *Unnest:
		return "unnest"
	case *Windows:
		return "window rows"
	case *Aggregate:
		if n.Window != nil {
			return "window"
		}
		return "aggregate"
	case *Join:
		if n.Lookup {
			return "lookup"
		}
		return "join"
	case *Sort:
		return "sort"
	case *Top:
		return "top"
	case *Upsert:
		return "upsert"
	case *Changes:
		return "changes"
	case *Limit:
		return "limit"
	case *Filter:
		return "filter"
	}
	return "project"
}

// Detail is the step's line of the logical plan.
func (s Step) Detail() string { return s.Node.describe() }

// Bound says what bounds the step's state. It is empty if there is none.
func (s Step) Bound() string {
	if s.Phase != Main {
		return ""
	}
	switch n := s.Node.(type) {
	case Keyed:
		return n.bound()
	case *Aggregate:
		return n.bound() + n.collected()
	case *Windows:
		return n.bound()
	case *Join:
		return n.bound()
	case *Sort:
		if n.EachStep {
			return "keeps rows only within a step"
		} else if n.Needed > 0 && !Updates(n.Input) {
			return "keeps the first " + diag.Count(n.Needed, "row")
		} else if n.ByTime == nil {
			return "keeps all rows until the input ends"
		}
		return "keeps rows " + until(*n.ByTime, "is past them")
	case *Top:
		if Updates(n.Input) || n.End == unlimited {
			return "keeps each row until it is taken back"
		}
		return "keeps the first " + diag.Count(n.End, "row")
	case *Upsert:
		return "keeps each key's last row until it is deleted"
	case *Changes:
		if n.Every > 0 {
			return "keeps the changes of " + calendar.Span(n.Every)
		}
	}
	return ""
}

func (n *Aggregate) bound() string {
	switch w := n.Window; {
	case w != nil && w.Gap > 0:
		return "keeps each session " + until(w.Of, "is past its end")
	case w != nil && w.Lateness > 0:
		return "keeps each key's panes " + until(w.Of, "is "+calendar.Span(w.Lateness)+" past the end of their last window")
	case w != nil:
		return "keeps each key's panes " + until(w.Of, "reaches the end of their last window")
	case n.TTL > 0:
		return "keeps each key " + until(n.Expiry, "is "+calendar.Span(n.TTL)+" past its last row") + " (state_ttl)"
	case Updates(n.Input):
		return "keeps each key until its last row is taken back"
	}
	return "keeps each key until the input ends"
}

// collected names the aggregates that keep every value of a group.
func (n *Aggregate) collected() string {
	var calls []*expr.Column
	for _, call := range n.Calls {
		if call.Function.Collects {
			calls = append(calls, call.Output)
		}
	}
	if len(calls) == 0 {
		return ""
	}
	return ", with every value for " + list(calls)
}

func (n *Join) bound() string {
	if n.InWindow {
		return "keeps each side's rows until the other side has closed their window"
	}
	if n.Lookup {
		return "keeps the rows of the right side, and none of the left"
	}
	if n.Last != nil {
		return n.lastBound()
	}
	if n.Left.Time == nil {
		return "keeps each side's rows until the other side ends (no time bound)"
	}
	text := "keeps left rows " + until(n.Right.EventTime, "is "+calendar.Span(n.Left.Reach)+" past them") +
		", and right rows " + until(n.Left.EventTime, "is "+calendar.Span(n.Right.Reach)+" past them")
	if n.ByTTL {
		text += " (state_ttl)"
	}
	return text
}

func until(t EventTime, event string) string {
	switch {
	case !t.Watermarked:
		return "until the input ends (no watermark)"
	case t.ByClock:
		return "until the clock " + event
	}
	return "until the watermark of " + t.Named.String() + " " + event
}
