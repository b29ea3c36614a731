package planner

import (
	"fmt"
	"slices"
)

// unboundedState warns of each operator that would hold ever more rows, or hold its result for ever.
func (b *binder) unboundedState(node Node) (warnings []string) {
	for _, input := range node.inputs() {
		warnings = append(warnings, b.unboundedState(input)...)
	}
	if warning := b.warningOf(node); warning != "" && !slices.Contains(warnings, warning) {
		warnings = append(warnings, warning)
	}
	return warnings
}

const ttlAdvice = "SET state_ttl = '1 hour'"

func (b *binder) warningOf(node Node) string {
	switch n := node.(type) {
	case *Aggregate:
		return b.aggregateWarning(n)
	case *Dedup:
		return b.dedupWarning(n)
	case *Resequence:
		return b.resequenceWarning(n)
	case *CountWindows:
		return b.countWarning(n)
	case *Join:
		if n.Last != nil {
			return b.lastWarning(n)
		}
		left, right := n.Left.Node, n.Right.Node
		if n.Lookup || n.Left.Watermarked && n.Right.Watermarked || !b.isEndless(left) || !b.isEndless(right) || !b.grows(left) && !b.grows(right) {
			return ""
		}
		if Updates(left) || Updates(right) {
			return "the state of a join with no time bound can grow without bound, since it keeps both sides; to look rows up in an updating result, make that a materialized view"
		}
		return "the state of a join with no time bound can grow without bound, since it keeps both sides; add WITHIN 1 HOUR, or " + ttlAdvice
	case *Sort:
		if n.ByTime == nil && !n.EachStep && b.isEndless(n.Input) && !waitsForEnd(n.Input) {
			return "these rows are final only when their input ends, so none comes until then and the state can grow without bound; " +
				"use EMIT CHANGES, or ORDER BY an event time that has a watermark"
		}
	case *Over:
		return b.overWarning(n)
	case *Rank:
		return b.rankWarning(n)
	case *Top:
		if (Updates(n.Input) || n.End == unlimited) && b.grows(n.Input) {
			return "the state of LIMIT over an updating result can grow without bound, since any row may move up; apply it when you query a materialized view of the result"
		}
	}
	return ""
}

func (b *binder) aggregateWarning(n *Aggregate) string {
	switch {
	case n.Window != nil || !b.isEndless(n.Input):
		return ""
	case n.Shows == WhenFinal:
		return "with EMIT FINAL, an aggregate with no window gives nothing until its input ends, and its state can grow without bound; use EMIT CHANGES, or add a window"
	case !b.grows(n.Input):
		return ""
	case len(n.Keys) > 0 && n.TTL == 0:
		what, advice := "GROUP BY", "add a window, or drop quiet keys from the result with "+ttlAdvice
		if len(n.Calls) == 0 {
			what, advice = "DISTINCT", "add a window, or forget quiet ones with "+ttlAdvice
		}
		if Updates(n.Input) {
			advice = "add a window"
		}
		return fmt.Sprintf("the state of %s %s can grow without bound, since it keeps every key; if new keys keep coming, %s", what, list(n.Keys), advice)
	}
	for _, call := range n.Calls {
		if call.Function.Collects {
			return fmt.Sprintf("the state of %s can grow without bound, since it keeps every value; add a window", call.Output.Name)
		}
	}
	return ""
}

// grows reports whether a node's rows add up to ever more, and no warning has said so yet.
func (b *binder) grows(node Node) bool {
	switch n := node.(type) {
	case *Scan:
		return b.isEndless(n) && !n.IsTable
	case *Aggregate:
		return n.Window != nil && b.isEndless(n)
	case *Top:
		return false
	case *Rank:
		return n.Closes && b.isEndless(n)
	}
	return b.isEndless(node) && slices.ContainsFunc(node.inputs(), b.grows)
}

// waitsForEnd reports whether a node is already known to give nothing until its input ends.
func waitsForEnd(node Node) bool {
	if n, ok := node.(*Aggregate); ok && n.Window == nil && n.Shows == WhenFinal {
		return true
	}
	return slices.ContainsFunc(node.inputs(), waitsForEnd)
}
