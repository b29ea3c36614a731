package planner

import (
	"math"
	"slices"

	"stsql/internal/diag"
	"stsql/parser/ast"
)

// unlimited is the End of an OFFSET with no LIMIT.
const unlimited = math.MaxInt64

// arrange applies the keys of a query's ORDER BY, and its LIMIT.
func (b *binder) arrange(r *relation, keys []SortKey, query *ast.Query) (*relation, error) {
	var limit *Limit
	if query.Limit != nil || query.Offset > 0 {
		limit = &Limit{Start: query.Offset, End: unlimited}
		if query.Limit != nil {
			limit.End = query.Offset + min(*query.Limit, unlimited-query.Offset)
		}
	}
	byTime := r.timeOrder(keys)
	if b.mode.corrects() && (Updates(r.node) || len(keys) > 0 && byTime == nil && b.isEndless(r.node)) {
		return b.arrangeChanging(r, keys, limit, query)
	}
	if byTime != nil {
		keys[0].Column = byTime.Time
	}
	if len(keys) > 0 {
		r = newSort(r, keys, byTime)
	}
	if limit == nil {
		return r, nil
	}
	r, err := b.settle(r)
	if err != nil {
		return nil, err
	}
	limit.Input = r.node
	if sort, ok := r.node.(*Sort); ok && limit.End < math.MaxInt32 {
		top := *sort
		top.Needed, limit.Input = int(max(limit.End, 1)), &top
	}
	return &relation{node: limit, scope: r.scope, order: r.order, flow: sorted, key: r.key}, nil
}

// arrangeChanging is arrange for rows whose place in the order may change at any time.
func (b *binder) arrangeChanging(r *relation, keys []SortKey, limit *Limit, query *ast.Query) (*relation, error) {
	isShown := query == b.outermost && !b.IsJob
	if isShown {
		b.shown = keys
	}
	switch {
	case isShown && len(keys) == 0:
		b.cut = limit
	case limit != nil:
		top := &Top{Input: r.node, Keys: r.tieBroken(keys), Start: limit.Start, End: limit.End}
		return &relation{node: top, scope: r.scope, order: top.Keys, flow: unordered, key: r.key}, nil
	case len(keys) > 0 && query == b.outermost && b.IsJob:
		return nil, diag.At(query.OrderBy[0].Expr.Position(), "a job cannot keep this result in order, since later rows may belong anywhere in it").
			Hintf("add a LIMIT to keep the first rows, or leave ORDER BY to the queries that read the result")
	}
	r.order = r.tieBroken(keys)
	return r, nil
}

// timeOrder returns the event time that keys start with, if a sort can follow its watermark.
func (r *relation) timeOrder(keys []SortKey) *EventTime {
	for _, t := range r.times {
		if len(keys) > 0 && t.Named == keys[0].Column && t.Watermarked && !t.borrowed && !t.mayBeNull && !keys[0].Descending {
			return &t
		}
	}
	return nil
}

// tieBroken adds the relation's order to keys, so that the result never varies.
func (r *relation) tieBroken(keys []SortKey) []SortKey { return thenBy(keys, r.order) }

// thenBy adds to keys those of ties that they lack.
func thenBy(keys, ties []SortKey) []SortKey {
	for _, tie := range ties {
		if !slices.ContainsFunc(keys, func(k SortKey) bool { return k.Column == tie.Column }) {
			keys = append(slices.Clip(keys), tie)
		}
	}
	return keys
}

func newSort(r *relation, keys []SortKey, byTime *EventTime) *relation {
	result := &relation{node: r.node, scope: r.scope, order: r.tieBroken(keys), flow: sorted, key: r.key}
	// Sorting is stable, so rows that come in order need no more keys. Following a watermark
	// interleaves the splits, though.
	if !r.comesInOrder() || byTime != nil {
		keys = result.order
	}
	if len(keys) > 0 || Updates(r.node) {
		result.node = &Sort{Input: r.node, Keys: keys, ByTime: byTime}
	}
	if byTime != nil {
		base, _ := r.followed(byTime.Named)
		result.times = rebase(r.times, base, 0, 0)
	}
	return result
}

// settle puts rows into the relation's order, by event time first if they have a watermark,
// so that they need not wait for the end of input. It also waits until they are final.
func (b *binder) settle(r *relation) (*relation, error) {
	updates := Updates(r.node)
	if r.flow <= sorted && !updates {
		return r, nil
	}
	if n := r.resequenced(); n != nil && n.hasWatermark() {
		return n.settled(r), nil
	}
	if len(r.times) == 0 || !r.times[0].Watermarked || r.times[0].mayBeNull {
		if !updates && b.isEndless(r.node) && !waitsForEnd(r.node) {
			return r, nil // with no time to go by, they come as they arrive
		}
		return newSort(r, nil, nil), nil
	}
	var x extension
	t, err := b.turnOf(r.times[0], &x)
	if err != nil {
		return nil, err
	}
	r.node = x.over(r.node)
	return newSort(r, []SortKey{{Column: t.Time}}, &t), nil
}
