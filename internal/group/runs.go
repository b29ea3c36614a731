package group

import (
	"cmp"
	"container/heap"
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/state"
	"stsql/internal/stats"
)

// runs is the groups of an aggregation with a TTL. A key's rows form runs, in which successive
// turns are at most TTL apart. A key can have several at once, since until the watermark has passed
// the gap between two, a row may still join them. As Results, its groups are the keys, each with
// the result of its latest run.
type runs struct {
	spec, shape Spec // the second is that of the partial results
	keys        *state.KeyTable
	trees       []int32 // each key's runs
	latest      []int32 // each key's latest run
	all         []run   // run 0 is empty, and stands for none
	states      accumulators
	deadlines   state.Deadlines

	live, compactBytes int
	partials           *column.Batch
	picked, near       []int32
}

type run struct {
	first, last    int64 // turns
	key            int32
	earlier, later int32 // the subtrees
	joined         int32 // the run that took this one in, or 0
	dead           bool
}

func newRuns(spec Spec) *runs {
	shape := spec.withTurns()
	r := &runs{
		spec: spec, shape: shape, keys: state.NewKeyTable(spec.Keys), all: []run{{dead: true}},
		states: newAccumulators(spec), partials: shape.NewPartials(),
	}
	r.states.grow(1)
	return r
}

// insert returns the number of each row's key, which is borrowed until the next call.
func (r *runs) insert(partials *column.Batch) []int32 {
	keys := r.keys.Insert(partials.Columns[:len(r.spec.Keys)], partials.Rows)
	r.trees, r.latest = column.Extend(r.trees, r.keys.Len()), column.Extend(r.latest, r.keys.Len())
	return keys
}

// turnsOf returns the columns of partials that have the least and the greatest turn.
func turnsOf(partials *column.Batch) (firsts, lasts *column.Vector) {
	n := len(partials.Columns)
	return partials.Columns[n-2], partials.Columns[n-1]
}

// merge adds partial results whose keys have been inserted. It appends to fresh the keys that had no run.
func (r *runs) merge(keys []int32, partials *column.Batch, fresh []int32) []int32 {
	firsts, lasts := turnsOf(partials)
	r.picked = r.picked[:0]
	for row, key := range keys {
		if r.latest[key] == 0 {
			fresh = append(fresh, key)
		}
		r.picked = append(r.picked, r.place(key, firsts.Ints[row], lasts.Ints[row]))
	}
	for row, id := range r.picked {
		for r.all[id].joined != 0 {
			id = r.all[id].joined
		}
		r.picked[row] = id
	}
	r.states.grow(len(r.all))
	r.states.merge(r.picked, partials, r.shape)
	return fresh
}

// place returns the run of a key's turns from first to last, after making, extending or joining runs.
func (r *runs) place(key int32, first, last int64) int32 {
	if id := r.latest[key]; id != 0 && first >= r.all[id].first && first-r.all[id].last <= r.spec.TTL {
		r.all[id].last = max(last, r.all[id].last)
		return id
	}
	r.near = r.appendNear(r.near[:0], key, first, last)
	if len(r.near) == 0 {
		return r.add(key, first, last)
	}
	// The longest run stays, since it is likely to have the most state.
	id := slices.MaxFunc(r.near, func(a, b int32) int { return cmp.Compare(r.all[a].last-r.all[a].first, r.all[b].last-r.all[b].first) })
	first, last = min(first, r.all[r.near[0]].first), max(last, r.all[r.near[len(r.near)-1]].last)
	r.all[id].first = first
	if len(r.near) == 1 {
		r.all[id].last = last
		return id
	}
	for _, other := range r.near {
		if other != id {
			r.join(other, id)
		}
	}
	r.link(id, last)
	return id
}

func (r *runs) add(key int32, first, last int64) int32 {
	id := int32(len(r.all))
	r.all = append(r.all, run{first: first, key: key})
	r.deadlines.Add(state.Deadline{Last: last, ID: id})
	r.live++
	r.link(id, last)
	return id
}

// link makes a run end at last, and puts it in its key's tree in place of those that it covers.
func (r *runs) link(id int32, last int64) {
	linked := &r.all[id]
	before, rest := r.split(r.trees[linked.key], linked.first)
	_, after := r.split(rest, last+1)
	linked.last, linked.earlier, linked.later = last, 0, 0
	r.trees[linked.key] = r.concat(r.concat(before, id), after)
	if after == 0 {
		r.latest[linked.key] = id
	}
}

func (r *runs) join(id, into int32) {
	r.all[id].dead, r.all[id].joined = true, into
	r.live--
	r.states.grow(len(r.all))
	r.partials.Reset()
	r.states.export([]int32{id}, r.partials, r.shape)
	r.states.merge([]int32{into}, r.partials, r.shape)
}

// expire kills the runs whose last turn is before cutoff, and appends them to ids.
// They still count until their keys are pruned.
func (r *runs) expire(cutoff int64, ids []int32) []int32 {
	for len(r.deadlines) > 0 && r.deadlines[0].Last < cutoff {
		id := r.deadlines[0].ID
		top := &r.all[id]
		if !top.dead && top.last >= cutoff {
			r.deadlines[0].Last = top.last
			heap.Fix(&r.deadlines, 0)
			continue
		}
		if r.deadlines.RemoveTop(); !top.dead {
			top.dead, ids = true, append(ids, id)
			r.live--
		}
	}
	return ids
}

// due returns the least watermark at which a run may expire.
func (r *runs) due() int64 {
	if len(r.deadlines) == 0 {
		return operator.End
	}
	return operator.Shift(r.deadlines[0].Last, r.spec.TTL+1)
}

func (r *runs) appendKeys(keys, ids []int32) []int32 {
	for _, id := range ids {
		keys = append(keys, r.all[id].key)
	}
	return keys
}

// prune unlinks a key's expired runs, and reports whether it has any other.
func (r *runs) prune(key int32) bool {
	for id := r.firstFrom(r.trees[key], operator.Start); id != 0 && r.all[id].dead; id = r.firstFrom(r.trees[key], operator.Start) {
		_, r.trees[key] = r.split(r.trees[key], r.all[id].last+1)
	}
	if r.trees[key] == 0 {
		r.latest[key] = 0
	}
	return r.latest[key] != 0
}

func (r *runs) Present(keys []int32) []int32 {
	return slices.DeleteFunc(keys, func(key int32) bool { return r.latest[key] == 0 && len(r.spec.Keys) > 0 })
}

func (r *runs) Finish(keys []int32, out []*column.Vector) []column.Fault {
	r.picked = column.Gather(r.picked[:0], r.latest, keys)
	return r.states.finish(r.picked, out)
}

// save lends the live runs to emit as partial results.
func (r *runs) save(batchRows int, emit func(*column.Batch)) {
	live := slices.DeleteFunc(column.Sequence(nil, 0, len(r.all)), func(id int32) bool { return r.all[id].dead })
	periods := r.partials.Columns[len(r.spec.Keys)]
	firsts, lasts := turnsOf(r.partials)
	for ids := range slices.Chunk(live, batchRows) {
		r.picked = r.appendKeys(r.picked[:0], ids)
		r.states.export(ids, withKeys(r.partials, r.keys.Keys.Columns, r.picked), r.shape)
		periods.AppendNulls(len(ids))
		for _, id := range ids {
			firsts.Ints, lasts.Ints = append(firsts.Ints, r.all[id].first), append(lasts.Ints, r.all[id].last)
		}
		emit(r.partials)
	}
}

func (r *runs) restore(partials *column.Batch) { r.merge(r.insert(partials), partials, nil) }

// compacted returns r or, if that is wasteful, a copy of its live runs.
func (r *runs) compacted(batchRows int) *runs {
	if !isWasteful(r.live, len(r.all)-1-r.live, r.size().Bytes, r.compactBytes) {
		return r
	}
	compact := newRuns(r.spec)
	r.save(batchRows, compact.restore)
	compact.compactBytes = compact.size().Bytes
	return compact
}

func (r *runs) size() stats.Size {
	return stats.Size{Rows: r.live, Bytes: r.keys.Bytes() + r.states.bytes() + 8*len(r.latest) + 40*len(r.all) + 16*len(r.deadlines)}
}
