package planner

import (
	"fmt"
	"slices"

	"stsql/internal/calendar"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/parser/ast"
)

// Last limits a join to the latest partners of each left row.
type Last struct {
	Count int
	// Ties orders the right rows that have one time.
	Ties []SortKey
	// Unbounded lets a partner be any time earlier, whatever the right side's Reach.
	Unbounded bool
	// Deleted is set for FOR SYSTEM_TIME AS OF. The right rows are then versions, of which only the latest is tried.
	Deleted *expr.Column
}

// last binds LAST n and its time bound. It marks the conditions that need no more testing.
func (j *joinBuilder) last(join *ast.Join, on []ast.Expr, taken map[ast.Expr]bool) error {
	n, last := j.node, &Last{Count: join.Last.Count, Ties: j.sides[1].order}
	if err := j.checkPicks("LAST n", join.Last.Pos); err != nil {
		return err
	}
	if n.Last = last; join.Within != nil {
		return j.within(join.Within)
	}
	if err := j.timeSides("LAST n", join.Last.Pos); err != nil {
		return err
	}
	switch bound, isBounded := j.findTimeBound(on); {
	case isBounded && bound.times == [2]*expr.Column{n.Left.Named, n.Right.Named}:
		n.Left.Reach, n.Right.Reach = bound.high, -bound.low
		for _, condition := range bound.conditions {
			taken[condition] = true
		}
	case j.mode != Bounded && j.StateTTL > 0:
		n.Right.Reach, n.ByTTL = j.StateTTL, true
	default:
		last.Unbounded = true
	}
	return nil
}

// checkPicks refuses what a join cannot do in which each left row picks its partners once.
func (j *joinBuilder) checkPicks(what string, pos diag.Pos) error {
	if j.node.Kind.KeepsRight() {
		return diag.At(pos, "a %s JOIN cannot have %s, which picks partners for each left row", j.node.Kind, what).Hintf("use JOIN or LEFT JOIN")
	}
	if Updates(j.sides[0].node) || Updates(j.sides[1].node) {
		return diag.At(pos, "%s in a join of a table or another updating input is not supported yet", what).OfKind(diag.Unsupported).
			Hintf("join streams, or windows that are final")
	}
	return nil
}

// choosesByPair reports whether a condition may turn the latest right rows down in favour of earlier ones.
func (n *Join) choosesByPair() bool {
	return slices.ContainsFunc(n.Conditions, func(c expr.Expr) bool { return !readsOnly(c, n.Left.Columns()) })
}

// IsAsOf reports whether the right side is the versions of a table.
func (n *Join) IsAsOf() bool { return n.Last != nil && n.Last.Deleted != nil }

func (n *Join) describeLast() string {
	if n.IsAsOf() {
		return " as of " + n.Left.Named.String()
	}
	if n.Last.Unbounded {
		return fmt.Sprintf(" last %d by %s at or before %s", n.Last.Count, n.Right.Named, n.Left.Named)
	}
	return fmt.Sprintf("%s last %d", n.describeBound(), n.Last.Count)
}

func (n *Join) lastBound() string {
	text := "keeps left rows " + until(n.Right.EventTime, "is "+calendar.Span(n.Left.Reach)+" past them") + ", and "
	switch {
	case n.IsAsOf():
		text += "each key's last version and those that left rows have yet to reach"
	case n.choosesByPair():
		text += "all right rows"
	default:
		text += "each key's last " + diag.Count(n.Last.Count, "right row") + " and those that left rows have yet to reach"
	}
	if !n.Last.Unbounded {
		text += " " + until(n.Left.EventTime, "is "+calendar.Span(n.Right.Reach)+" past them")
	}
	if n.ByTTL {
		text += " (state_ttl)"
	}
	return text
}

func (b *binder) lastWarning(n *Join) string {
	const advice = "add WITHIN 1 HOUR, or " + ttlAdvice
	switch {
	case !n.Last.Unbounded || n.IsAsOf() || !b.grows(n.Right.Node):
		return ""
	case n.choosesByPair():
		return "the state of LAST n can grow without bound, since any right row may be the last to meet its condition; " + advice
	case len(n.Right.Keys) > 0:
		return "the state of LAST n can grow without bound, since it keeps rows of every key; if new keys keep coming, " + advice
	}
	return ""
}
