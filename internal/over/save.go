package over

import (
	"cmp"
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
)

// saving is the memory that compactions use again.
type saving struct {
	rows, done      []int32
	saved, restored *column.Batch
}

func (o *over) savedBatch(b **column.Batch) *column.Batch {
	if *b == nil {
		types := append(slices.Clone(o.Types), column.Boolean)
		for _, e := range o.evaluators {
			types = append(types, e.stateTypes()...)
		}
		*b = column.NewBatch(types)
	}
	return *b
}

// Save emits each run's rows in order: those that a frame still has, the last that has had its
// results, and those that wait. After the input's columns comes one that is true for a row that waits,
// and then each call's state, which is empty except in that last row.
func (o *over) Save(emit func(*column.Batch)) {
	var stateOf []int32
	o.saving.rows = o.neededRows(o.saving.rows[:0])
	for rows := range slices.Chunk(o.saving.rows, o.BatchRows) {
		saved := o.savedBatch(&o.saving.saved)
		selectRows(saved, o.rows, rows)
		stateOf = column.Extend(stateOf[:0], len(rows))
		waits := saved.Columns[len(o.Types)]
		waits.Ints = column.Extend(waits.Ints, len(rows))
		for i, row := range rows {
			link := o.links[row]
			if waiting := o.runs[link.run].waiting; link.next == waiting {
				stateOf[i] = link.run
			} else if waiting != 0 && row >= waiting {
				waits.Ints[i] = 1
			}
		}
		o.eachState(saved, func(e evaluator, state []*column.Vector) { e.save(stateOf, state) })
		emit(saved)
	}
}

func (o *over) eachState(saved *column.Batch, visit func(evaluator, []*column.Vector)) {
	rest := saved.Columns[len(o.Types)+1:]
	for _, e := range o.evaluators {
		n := len(e.stateTypes())
		visit(e, rest[:n])
		rest = rest[n:]
	}
}

// neededRows appends the rows to save.
func (o *over) neededRows(rows []int32) []int32 {
	firsts := make([]int32, len(o.runs))
	for id, r := range o.runs {
		firsts[id] = cmp.Or(r.waiting, r.last)
		for _, e := range o.evaluators {
			firsts[id] = min(firsts[id], cmp.Or(e.oldest(int32(id)), r.last))
		}
	}
	for row := int32(1); int(row) < len(o.links); row++ {
		link := o.links[row]
		if (row >= firsts[link.run] || link.next == o.runs[link.run].waiting) && !o.isForgotten(link.run, o.watermark) {
			rows = append(rows, row)
		}
	}
	return rows
}

func (o *over) Restore(b *column.Batch) {
	first := o.add(b)
	done := o.saving.done[:0]
	for i, waits := range b.Columns[len(o.Types)].Ints {
		row := first + int32(i)
		if run := o.links[row].run; waits == 0 {
			done = append(done, int32(i))
		} else if o.runs[run].waiting == 0 {
			o.wait(run, row)
		}
	}
	saved := o.savedBatch(&o.saving.restored)
	for i := len(o.Types) + 1; i < len(b.Columns); i++ {
		saved.Columns[i].Reset()
		saved.Columns[i].AppendRows(b.Columns[i], done)
	}
	for i := range done {
		done[i] += first
	}
	o.eachState(saved, func(e evaluator, state []*column.Vector) { e.restore(done, state) })
	o.saving.done, o.compactBytes = done, o.bytes()
}

// compact frees the rows and runs that are no longer needed.
func (o *over) compact() {
	old := *o
	if o.history, o.spare = o.spare, o.history; o.history == nil {
		o.history = newHistory(old.Spec)
	}
	o.reset()
	old.Save(o.Restore)
	o.sweepAt, o.saving.rows, o.saving.saved = old.sweepAt, old.saving.rows, old.saving.saved
}

// sweep compacts if half of the runs are forgotten. Each run that it looks at has had a row since
// the sweep before the last, or is among the lesser half.
func (o *over) sweep() {
	forgotten, latest := 0, operator.Start
	for id := int32(1); int(id) < len(o.runs); id++ {
		if latest = max(latest, o.time(o.runs[id].last)); o.isForgotten(id, o.watermark) {
			forgotten++
		}
	}
	if forgotten > 0 && 2*forgotten >= len(o.runs)-1 {
		o.compact()
		o.spare = nil
	}
	o.sweepAt = operator.Shift(latest, o.Keep)
}
