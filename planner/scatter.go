package planner

import "slices"

// beforeLookups returns the node whose rows reach node through filters, projections, UNNEST and lookups alone,
// and whether there is a lookup among those. That shares rows out by its own key, and so loses their order.
func beforeLookups(node Node) (source Node, isScattered bool) {
	for {
		switch n := node.(type) {
		case *Join:
			if !n.Lookup {
				return node, isScattered
			}
			isScattered = true
		case *Fetch:
			isScattered = true
		case *Project, *Filter, *Unnest:
		default:
			return node, isScattered
		}
		node = node.inputs()[0]
	}
}

// comesInTurn reports whether the rows of a node have an order for each key that is to be kept.
func comesInTurn(node Node) bool {
	source, _ := beforeLookups(node)
	switch source.(type) {
	case *Dedup, *Resequence, *CountWindows, *Over:
		return !Updates(source)
	}
	return false
}

// unscatter puts the rows of a continuous result back in order, if their partitions have changed since they had one,
// and reports whether it has. It needs no watermark, which there may not be, or which one key may hold back.
func (b *binder) unscatter(r *relation) bool {
	source, isScattered := beforeLookups(r.node)
	wasInOrder := isScattered && flowsInOrder(source) || r.flow == grouped && comesInTurn(source) && b.isEndless(source)
	if !wasInOrder || b.mode == Bounded || Updates(r.node) {
		return false
	}
	keys, own := r.order, setOf(source.Columns()...)
	if over, ok := source.(*Over); ok && len(over.Order) > 0 {
		keys = over.Sequence
	}
	scan, isScan := source.(*Scan) // whose rows are to stay as they are read
	keys = slices.DeleteFunc(slices.Clone(keys), func(key SortKey) bool { return !own[key.Column] || isScan && key.Column == scan.Tie })
	r.node = &Sort{Input: r.node, Keys: keys, EachStep: true}
	return true
}

// flowsInOrder reports whether a node gives all its rows in one order, as its input goes by.
func flowsInOrder(node Node) bool {
	sort, isSort := node.(*Sort)
	_, isScan := node.(*Scan)
	return isScan || isSort && sort.ByTime != nil
}
