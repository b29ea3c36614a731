package planner

import (
	"fmt"
	"slices"

	"stsql/internal/column"
	"stsql/internal/expr"
	"stsql/internal/function"
	"stsql/parser"
)

// Keyed is a node of one input whose operator keeps state by key. The rewrites, the stages and EXPLAIN
// need to know no more of it than this. No filter is moved below it, unless it is a Fetch.
type Keyed interface {
	Node
	// keys bring the rows that belong together to one partition.
	keys() []*expr.Column
	// clock turns the input's watermark, unless the input is a Sort by key that waits for the watermark, which does that.
	clock() Clock
	withInput(input Node) Node
	// pruned returns the node for when only some of its columns are needed. It prunes its input with prune,
	// which puts nothing between it and a Sort by key.
	pruned(needed columnSet) Node
	updates() bool
	// name and bound are those of its Step.
	name() string
	bound() string
}

// turns is the rows of a relation in the order in which a Keyed node is to see those of each key.
type turns struct {
	node Node
	// time has each row's turn, and is what timeouts count: its event time if there is a watermark, else the clock's.
	time EventTime
	// order is that of the rows, and times their event times once they have waited for their turn.
	order []SortKey
	times []EventTime
	// isResequenced says that the rows come from a RESEQUENCE of the same keys or fewer, and so need no sort.
	isResequenced bool
}

// inTurn orders the rows of each key: by event time and then the relation's order, each once the watermark
// is past it. A behind row is left out as late if dropsBehind is set, and else takes its turn at its
// arrival watermark. With no watermark, rows come as they arrive.
func (b *binder) inTurn(r *relation, keys []*expr.Column, dropsBehind bool) (turns, error) {
	if n := r.resequenced(); n != nil {
		return b.inTurnAfter(n, r, keys), nil
	}
	var x extension
	if !r.hasWatermark() {
		result := turns{time: byClock(x.column("$turn", expr.ProcessingTime(b.Expr))), order: r.arrivalOrder()}
		if result.node = x.over(r.node); r.flow > sorted && len(r.order) > 0 {
			result.node = &Sort{Input: result.node, Keys: r.order, ByKey: true, Within: keys, EachStep: b.isEndless(r.node)}
		}
		return result, nil
	}
	t := r.times[0]
	if !dropsBehind {
		var err error
		if t, err = b.turnOf(t, &x); err != nil {
			return turns{}, err
		}
	}
	order := r.tieBroken([]SortKey{{Column: t.Time}})
	sort := &Sort{Input: x.over(r.node), Keys: order, ByTime: &t, ByKey: true, Within: keys}
	return turns{node: sort, time: t, order: order, times: rebase(r.times, r.times[0], 0, 0)}, nil
}

// warnOfClock warns of a span that counts the clock in a query that ends, although the rows have a time.
// Stored rows are all read at about one instant, so that is seldom what was meant.
func (b *binder) warnOfClock(what string, span int64, r *relation, t turns) {
	columns := r.visibleBindings()
	i := slices.IndexFunc(columns, func(n binding) bool { return n.column.Type() == column.Timestamp })
	if span > 0 && b.mode == Bounded && t.time.ByClock && i >= 0 {
		b.warnings = append(b.warnings, fmt.Sprintf("%s counts the clock, since its input has no watermark; to count event time, add WATERMARK FOR %s LAG 5 SECONDS",
			what, parser.QuoteName(columns[i].name)))
	}
}

// turnOf returns t with each behind row at its arrival watermark, so that none is behind.
func (b *binder) turnOf(t EventTime, x *extension) (EventTime, error) {
	if t.Arrival == nil {
		return t, nil
	}
	turn, err := function.Bind(b.Expr, "greatest", []expr.Expr{t.Time, t.Arrival})
	if err == nil {
		t.Time, t.Arrival, t.Record = x.column("$turn", turn), nil, nil
	}
	return t, err
}

func (s *stager) keyed(n Keyed) []*Stage {
	input := n.inputs()[0]
	exchanges := []*Exchange{byKeys(n.keys(), input.Columns())}
	switch sort, ok := input.(*Sort); {
	case !ok || !sort.ByKey:
		return extend(s.reading(exchanges, turn(s.open(input), n.clock())), n, Main)
	case sort.EachStep:
		return extend(extend(s.reading(exchanges, turn(s.open(sort.Input), n.clock())), sort, Main), n, Main)
	}
	return extend(s.open(input), n, Main)
}
