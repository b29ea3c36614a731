package group

import (
	"container/heap"
	"slices"

	"stsql/internal/column"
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
	latest      []int32 // each key's latest run
	all         []run   // run 0 is empty, and stands for none
	states      accumulators
	deadlines   deadlineHeap

	live, compactBytes int
	partials           *column.Batch
	picked             []int32
}

type run struct {
	first, last int64 // turns
	key         int32
	earlier     int32 // the key's previous run; once joined is set, the run that took this one in
	dead        bool
	joined      bool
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
	r.latest = column.Extend(r.latest, r.keys.Len())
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
		for r.all[id].joined {
			id = r.all[id].earlier
		}
		r.picked[row] = id
	}
	r.states.grow(len(r.all))
	r.states.merge(r.picked, partials, r.shape)
	return fresh
}

// place returns the run of a key's turns from first to last, after making, extending or joining runs.
func (r *runs) place(key int32, first, last int64) int32 {
	link := &r.latest[key]
	for *link != 0 && r.all[*link].first-last > r.spec.TTL {
		link = &r.all[*link].earlier
	}
	id := *link
	if !r.reaches(id, first) {
		fresh := int32(len(r.all))
		*link = fresh
		r.all = append(r.all, run{first: first, last: last, key: key, earlier: id})
		r.deadlines.add(deadline{last, fresh})
		r.live++
		return fresh
	}
	last = max(last, r.all[id].last)
	for ; r.reaches(r.all[id].earlier, first); id = r.all[id].earlier {
		r.joinEarlier(id)
	}
	*link, r.all[id].first, r.all[id].last = id, min(first, r.all[id].first), last
	return id
}

func (r *runs) reaches(id int32, turn int64) bool {
	return id != 0 && turn-r.all[id].last <= r.spec.TTL
}

func (r *runs) joinEarlier(id int32) {
	r.all[id].dead, r.all[id].joined = true, true
	r.live--
	r.states.grow(len(r.all))
	r.partials.Reset()
	r.states.export([]int32{id}, r.partials, r.shape)
	r.states.merge([]int32{r.all[id].earlier}, r.partials, r.shape)
}

// expire kills the runs whose last turn is before cutoff, and appends their keys, one for each run,
// in order. The runs still count until their keys are pruned.
func (r *runs) expire(cutoff int64, keys []int32) []int32 {
	for len(r.deadlines) > 0 && r.deadlines[0].last < cutoff {
		top := &r.all[r.deadlines[0].run]
		if !top.dead && top.last >= cutoff {
			r.deadlines[0].last = top.last
			heap.Fix(&r.deadlines, 0)
			continue
		}
		if r.deadlines.removeTop(); !top.dead {
			top.dead, keys = true, append(keys, top.key)
			r.live--
		}
	}
	slices.Sort(keys)
	return keys
}

// prune unlinks a key's expired runs, and reports whether it has any other.
func (r *runs) prune(key int32) bool {
	link := &r.latest[key]
	for !r.all[*link].dead {
		link = &r.all[*link].earlier
	}
	*link = 0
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
		r.picked = r.picked[:0]
		for _, id := range ids {
			r.picked = append(r.picked, r.all[id].key)
		}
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
	return stats.Size{Rows: r.live, Bytes: r.keys.Bytes() + r.states.bytes() + 4*len(r.latest) + 32*len(r.all) + 16*len(r.deadlines)}
}
