package planner

import (
	"slices"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/expr"
)

// aggregated completes an aggregate of input, by when the query's mode shows results, and returns its relation.
func (b *binder) aggregated(input *relation, node *Aggregate) *relation {
	r := &relation{node: node, flow: grouped, key: keyOf(node.Keys)}
	if w := node.Window; w != nil {
		r.order, r.key, r.times = []SortKey{{Column: w.Time}}, append(uniqueKey{w.identity()}, r.key...), w.times()
		if b.mode == Early {
			node.Shows = AtOnce
		} else if b.mode == Prompt && w.Lateness > 0 {
			node.Shows = AtEnd
		}
	} else if !b.groupByEarlierWindow(input, node, r) && b.mode != Bounded {
		b.showTotal(input, node, r)
	}
	for _, key := range node.Keys {
		r.order = append(r.order, SortKey{Column: key})
	}
	return r
}

// groupByEarlierWindow gives an aggregate a window of one instant if one of its keys is a bound
// of an earlier window. The groups are then final, and freed, along with that window.
func (b *binder) groupByEarlierWindow(input *relation, node *Aggregate, r *relation) bool {
	times := slices.DeleteFunc(slices.Clone(input.times), func(t EventTime) bool { return !t.punctual || !slices.Contains(node.Keys, t.Named) })
	if len(times) == 0 {
		return false
	}
	node.Window = newWindow()
	node.Window.Text, node.Window.Of = "each "+times[0].Named.String(), times[0]
	node.Window.Grid = calendar.Grid{Slide: 1, Size: 1, Zone: time.UTC}
	if b.mode == Early || b.mode == Prompt && Updates(node.Input) {
		node.Shows = AtOnce
	}
	r.times = rebase(times, times[0], 0, 0)
	for i := range r.times {
		r.times[i].Arrival, r.times[i].Record = nil, nil
	}
	return true
}

func (b *binder) showTotal(input *relation, node *Aggregate, r *relation) {
	// A row of SELECT DISTINCT is final as soon as it has come.
	isFinalAtOnce := len(node.Calls) == 0 && len(node.Keys) > 0 && !Updates(node.Input)
	if !b.mode.corrects() && !isFinalAtOnce {
		return
	}
	node.Shows, r.flow = AtOnce, unordered
	if b.StateTTL > 0 && len(node.Keys) > 0 && !Updates(node.Input) {
		var x extension
		node.TTL, node.Expiry = b.StateTTL, b.timeForTTL(input, &x)
		node.Input = x.over(node.Input)
	}
}

// timeForTTL returns the time that state_ttl counts: event time if there is a watermark, else the clock's.
func (b *binder) timeForTTL(r *relation, x *extension) EventTime {
	if !r.hasWatermark() {
		return byClock(x.column("$time", expr.ProcessingTime(b.Expr)))
	}
	return r.times[0]
}

func (r *relation) hasWatermark() bool {
	return len(r.times) > 0 && r.times[0].Watermarked && !r.times[0].ByClock && !r.times[0].mayBeNull
}

// distinct groups r by all its visible columns.
func (b *binder) distinct(r *relation) *relation {
	result := b.aggregated(r, &Aggregate{Input: r.node, Keys: expr.Columns(asExprs(r.visible())...)})
	result.scope = r.scope
	return result
}
