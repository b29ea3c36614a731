package planner

import (
	"cmp"
	"slices"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
)

// applyOver computes what a clause's calls need from each row of r, and adds their results.
func (b *binder) applyOver(r *relation, g *grouping, c *overClause) (*relation, error) {
	var x extension
	input := *r
	n := Over{}
	if err := b.partition(&n.Partitions, &input, g, c); err != nil {
		return nil, err
	}
	for _, call := range c.calls {
		planned, err := b.overCall(&n.Partitions, &input, g, call, &x)
		if err != nil {
			return nil, diag.Locate(err, call.pos)
		}
		n.Calls = append(n.Calls, planned)
	}
	input.node = x.over(input.node)
	if n.Input = input.node; len(n.Calls) > 1 || !c.onlyRanks() {
		return b.planOver(&input, n, c.onlyRanks())
	}
	replan := func(limit int64) (*relation, error) { return b.planRank(&input, n, limit) }
	result, err := replan(unlimited)
	if err == nil {
		result.ranking = &ranking{node: result.node, rank: n.Calls[0].Output, limit: unlimited, replan: replan}
	}
	return result, err
}

// partition gives p the keys and the order of a clause, and computes them in r.
func (b *binder) partition(p *Partitions, r *relation, g *grouping, c *overClause) error {
	var x extension
	for i, e := range slices.Concat(c.keys, c.order) {
		e, err := g.afterGrouping(e, nil)
		if err != nil {
			return err
		}
		if key := x.column("", e); i >= len(c.keys) {
			direction := c.directions[i-len(c.keys)]
			p.Order = append(p.Order, SortKey{key, direction.Descending, direction.NullsFirst})
		} else if !slices.Contains(p.Keys, key) {
			p.Keys = append(p.Keys, key)
		}
	}
	r.node, r.times = x.over(r.node), append(slices.Clip(r.times), x.clockTimes()...)
	ties := r.rowOrder()
	if len(p.Order) > 0 && slices.ContainsFunc(r.times, func(t EventTime) bool { return t.ByClock && t.Named == p.Order[0].Column }) {
		// The rows of a step share a time, and came one after another.
		if ties = r.arrivalOrder(); p.Order[0].Descending {
			ties = backwards(ties)
		}
	}
	p.Sequence = thenBy(p.Order, ties)
	if c.backwards {
		p.Order, p.Sequence = backwards(p.Order), backwards(p.Sequence)
	}
	if i := slices.IndexFunc(r.times, func(t EventTime) bool { return t.punctual && slices.Contains(p.Keys, t.Named) }); i >= 0 {
		p.Time, p.Closes = r.times[i], true
	}
	return nil
}

func backwards(keys []SortKey) (turned []SortKey) {
	for _, key := range keys {
		turned = append(turned, SortKey{key.Column, !key.Descending, !key.NullsFirst})
	}
	return turned
}

func (b *binder) overCall(p *Partitions, r *relation, g *grouping, call *overCall, x *extension) (OverCall, error) {
	planned := call.OverCall
	bound, err := call.bindArg(p.Sequence)
	if err != nil {
		return planned, err
	}
	if planned.Function = bound.function; bound.arg != nil {
		arg, err := g.afterGrouping(bound.arg, r.node.Columns())
		if err != nil {
			return planned, err
		}
		planned.Arg = x.column("", arg)
	}
	if call.preceding != nil {
		of, edge, err := b.edge(r, p.Order[0], call.preceding)
		if err != nil {
			return planned, err
		}
		planned.Frame.Of = p.Order[0]
		planned.Frame.Of.Column, planned.Frame.Edge = x.column("", of), x.column("$edge", edge)
	}
	return planned, nil
}

// showsEarly reports whether a node over r has to show its results before they are final.
func (b *binder) showsEarly(r *relation, p *Partitions) bool {
	if p.Closes {
		return b.mode == Early || b.mode == Prompt && Updates(r.node)
	}
	return b.mode.corrects()
}

// planOver chooses how a node gets each key's rows in order.
func (b *binder) planOver(r *relation, n Over, onlyRanks bool) (*relation, error) {
	sort := &Sort{Input: r.node, Keys: n.Sequence, ByKey: true, Within: n.Keys}
	switch {
	case n.Closes:
		sort.Keys, sort.ByTime = thenBy([]SortKey{{Column: n.Time.Time}}, n.Sequence), new(n.Time)
	case b.followsStream(r, &n) && (b.mode != Bounded || !onlyRanks):
		return b.overInTurn(r, n, true)
	case !onlyRanks && len(n.Order) > 0 && n.Order[0].Column.Type() == column.Timestamp && !n.Order[0].Descending && !Updates(r.node):
		if err := b.requireWatermark("OVER", r, EventTime{Named: n.Order[0].Column}); err != nil {
			return nil, err
		}
	}
	// A job that is sure to end can wait for that, and so write to a stream.
	canWait := b.mode == Prompt && !onlyRanks && !Updates(r.node) && !b.isEndless(r.node)
	if n.Updates = b.showsEarly(r, &n.Partitions) && !canWait; !n.Updates {
		n.Input = sort
	}
	result := n.result(&n, r)
	b.keepStream(result, r, &n)
	return result, nil
}

// keepStream gives ranks in event-time order, in a query that ends, the times and the order that they
// have in a job, so that what follows gives the same answer. It reports whether n is such a node.
func (b *binder) keepStream(result, input *relation, n *Over) bool {
	if b.mode != Bounded || n.Closes || !input.hasWatermark() || !b.followsStream(input, n) {
		return false
	}
	base := cmp.Or(input.timeOrder(n.Order), &input.times[0])
	if base.ByClock {
		return false
	}
	result.order, result.times = input.order, rebase(input.times, *base, 0, 0)
	return true
}

// followsStream reports whether a node's order is the one in which r can give its rows as time goes by.
func (b *binder) followsStream(r *relation, n *Over) bool {
	if len(n.Order) > 0 {
		return r.timeOrder(n.Order) != nil
	}
	looksAhead := !slices.Equal(n.Sequence, r.rowOrder()) || slices.ContainsFunc(n.Calls, func(call OverCall) bool { return call.Frame.Range })
	return !looksAhead && (r.hasWatermark() || !Updates(r.node))
}

// overInTurn plans a node that followsStream. A behind row is left out, or takes its turn at its arrival watermark.
func (b *binder) overInTurn(r *relation, n Over, dropsBehind bool) (*relation, error) {
	input := *r
	byTime := r.timeOrder(n.Order)
	if n.ByArrival = byTime != nil && byTime.ByClock; n.ByArrival {
		input.times = nil
	} else if byTime != nil {
		input.times, input.order = []EventTime{*byTime}, n.Sequence
	}
	turns, err := b.inTurn(&input, n.Keys, dropsBehind)
	if err != nil {
		return nil, err
	}
	result := &relation{node: &n, scope: r.scope, order: turns.order, flow: unordered, key: r.key, times: turns.times}
	if n.Input, n.Time = turns.node, turns.time; n.ByArrival {
		n.Time = *byTime
	}
	if byTime != nil {
		result.order, result.times = r.order, rebase(r.times, *byTime, 0, 0)
	}
	_, forgets := n.Memory()
	if !forgets && b.mode != Bounded && len(n.Keys) > 0 {
		n.TTL = b.StateTTL
	}
	if n.Time.ByClock && !n.ByArrival && n.TTL == 0 {
		n.Time = EventTime{} // the job need not tick
	}
	return result, nil
}

// result returns the relation of a node over input whose rows do not come in the stream's order.
func (p *Partitions) result(node Node, input *relation) *relation {
	r := &relation{node: node, scope: input.scope, order: input.order, flow: unordered, key: input.key}
	if r.key != nil && p.Updates && Updates(input.node) {
		// A row that moves to another key may come there before it has left.
		r.key = p.keyParts(input.key, input.key)
	}
	if p.Closes {
		r.times = rebase(input.times, p.Time, 0, 0)
		return r
	}
	// The watermark ends here, but peers in a later call still go by event time.
	if r.order = input.rowOrder(); len(input.times) > 0 && !p.Updates && !input.times[0].borrowed {
		r.times = []EventTime{{Named: input.times[0].Named, Time: input.times[0].Time}}
	}
	return r
}

// keyParts adds the keys to those of a unique key. Each is a part, with what the input's key has beside it.
func (p *Partitions) keyParts(key, inputKey uniqueKey) uniqueKey {
	key = append(uniqueKey{}, key...)
	for _, c := range p.Keys {
		has := func(part []*expr.Column) bool { return slices.Contains(part, c) }
		if slices.ContainsFunc(key, has) {
			continue
		}
		if i := slices.IndexFunc(inputKey, has); i >= 0 {
			key = append(key, inputKey[i])
		} else {
			key = append(key, []*expr.Column{c})
		}
	}
	return key
}
