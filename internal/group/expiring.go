package group

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

// expiring is the second phase of an aggregation with a TTL. It shows the result of each key's
// latest run, until the watermark is more than TTL past that run. The end of input expires nothing.
//
// With keys but no functions it takes nothing back, and emits a key once for each run. Two runs may
// yet be joined, so a key that has runs is emitted again only when the earliest is known to be over.
type expiring struct {
	operator.Emitter
	runs    *runs
	changes *Changes
	owed    []int32 // keys to emit once more, if there are no functions
	expired []int32
	out     *column.Batch

	started, done bool
}

func (e *expiring) onlyKeys() bool {
	return len(e.runs.spec.Functions) == 0 && len(e.runs.spec.Keys) > 0
}

// touch is called before the runs of keys change.
func (e *expiring) touch(keys []int32) {
	if !e.onlyKeys() {
		e.changes.touch(e.runs, keys)
	}
}

// start emits the row that an aggregation with no keys has from the outset, and returns to on expiry.
func (e *expiring) start() {
	if !e.started && len(e.runs.spec.Keys) == 0 {
		e.changes.touchNew(e.runs.insert(&column.Batch{Rows: 1}))
	}
	e.started = true
}

func (e *expiring) Push(b *column.Batch) error {
	e.start()
	keys := e.runs.insert(b)
	e.touch(keys)
	e.owed = e.runs.merge(keys, b, e.owed)
	return nil
}

func (e *expiring) Advance(watermark int64) error {
	if !e.done {
		e.start()
		if e.done = watermark == operator.End; !e.done || e.onlyKeys() {
			e.expire(operator.Shift(watermark, -e.runs.spec.TTL))
		}
		if err := e.emit(); err != nil {
			return err
		}
		if e.done {
			e.runs = newRuns(e.runs.spec)
		}
		e.runs, e.owed = e.runs.compacted(e.BatchRows), e.owed[:0]
	}
	return e.Next.Advance(untilEnd(watermark))
}

func (e *expiring) expire(cutoff int64) {
	ids := e.runs.expire(cutoff, e.expired[:0])
	e.expired = e.runs.appendKeys(ids[:0], ids)
	slices.Sort(e.expired)
	e.touch(e.expired)
	// The end of a run makes certain the one after it, if there is one.
	for i, key := range e.expired {
		if i+1 < len(e.expired) && e.expired[i+1] == key || e.runs.prune(key) {
			e.owed = append(e.owed, key)
		}
	}
}

func (e *expiring) emit() error {
	if !e.onlyKeys() {
		return e.changes.Emit(&e.Emitter, e.runs, e.begin)
	}
	for keys := range slices.Chunk(e.owed, e.BatchRows) {
		if err := e.Emit(e.begin(keys), nil); err != nil {
			return err
		}
	}
	return nil
}

func (e *expiring) begin(keys []int32) *column.Batch {
	return withKeys(e.out, e.runs.keys.Keys.Columns, keys)
}

func (e *expiring) Save(emit func(*column.Batch)) { e.runs.save(e.BatchRows, emit) }
func (e *expiring) Restore(b *column.Batch)       { e.runs.restore(b) }
func (e *expiring) Size() stats.Size              { return e.runs.size() }
func (e *expiring) Due() int64                    { return e.runs.due() }
