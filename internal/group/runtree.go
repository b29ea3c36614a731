package group

import "stsql/internal/state"

// The runs of a key form a treap, ordered by time, so that a row finds its run quickly however far
// out of order it comes. A tree is named by its root, and run 0 is the empty one.

func priority(id int32) uint64 { return state.Mix(0, uint64(id)) }

// split divides a tree into the runs whose last turn is before cutoff, and the others.
func (r *runs) split(tree int32, cutoff int64) (before, rest int32) {
	if tree == 0 {
		return 0, 0
	}
	root := &r.all[tree]
	if root.last < cutoff {
		root.later, rest = r.split(root.later, cutoff)
		return tree, rest
	}
	before, root.earlier = r.split(root.earlier, cutoff)
	return before, tree
}

// concat makes one tree of two, of which the first has the earlier runs.
func (r *runs) concat(earlier, later int32) int32 {
	switch {
	case earlier == 0 || later == 0:
		return earlier + later
	case priority(earlier) > priority(later):
		r.all[earlier].later = r.concat(r.all[earlier].later, later)
		return earlier
	}
	r.all[later].earlier = r.concat(earlier, r.all[later].earlier)
	return later
}

// firstFrom returns the earliest run of a tree whose last turn is at or after turn, or 0.
func (r *runs) firstFrom(tree int32, turn int64) (found int32) {
	for tree != 0 {
		if r.all[tree].last < turn {
			tree = r.all[tree].later
		} else {
			found, tree = tree, r.all[tree].earlier
		}
	}
	return found
}

// appendNear appends a key's runs that its turns from first to last would become part of, in order.
func (r *runs) appendNear(ids []int32, key int32, first, last int64) []int32 {
	for from := first - r.spec.TTL; ; {
		id := r.firstFrom(r.trees[key], from)
		if id == 0 || r.all[id].first-last > r.spec.TTL {
			return ids
		}
		ids, from = append(ids, id), r.all[id].last+1
	}
}
