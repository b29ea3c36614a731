package over

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

type over struct {
	operator.Emitter
	*history
	// spare is what the last compaction has left, for the next to use again. It may be nil.
	spare *history
	// waitsForPeers says that a row has its results only once its last peer has come.
	waitsForPeers bool
	// unfinished has the runs that may have rows which wait, and earliest is not after the time of any such row.
	unfinished []int32
	earliest   int64

	watermark int64
	// sweepAt is the time after which each run that the last sweep kept has had another row or is forgotten.
	sweepAt      int64
	compactBytes int

	ready  []int32
	out    *column.Batch
	saving saving
}

// New returns the operator that appends a column for each call. It is also an operator.Holder.
func New(out operator.Emitter, spec Spec) operator.Stateful {
	o := &over{Emitter: out, history: newHistory(&spec), watermark: operator.Start, out: column.NewBatch(spec.outputTypes())}
	for _, call := range spec.Calls {
		o.waitsForPeers = o.waitsForPeers || call.Frame.WithPeers && !spec.NoPeers
	}
	o.reset()
	return o
}

func (o *over) reset() {
	o.history.reset()
	o.unfinished, o.earliest, o.sweepAt, o.compactBytes = o.unfinished[:0], operator.End, operator.Start, 0
}

func (o *over) Push(b *column.Batch) error {
	first := o.add(b)
	if !o.waitsForPeers {
		o.ready = column.Sequence(o.ready, int(first), len(o.links))
		return o.emitReady()
	}
	for row := first; int(row) < len(o.links); row++ {
		if link := o.links[row]; !link.isPeer {
			o.wait(link.run, row)
		}
	}
	return o.emitReady()
}

// wait makes a row the first of its run that waits. Those that did have had their last peer.
func (o *over) wait(id, row int32) {
	r := &o.runs[id]
	if r.waiting == 0 {
		o.unfinished = append(o.unfinished, id)
		o.release(&o.runs[r.forgotten], 0) // to keep the key's order
	}
	o.release(r, row)
	if o.Time >= 0 {
		o.earliest = min(o.earliest, o.time(row))
	}
}

// release makes the waiting rows of a run ready, up to end.
func (o *over) release(r *run, end int32) {
	for row := r.waiting; row != 0 && row != end; row = o.links[row].next {
		o.ready = append(o.ready, row)
	}
	r.waiting = end
}

func (o *over) Advance(watermark int64) error {
	if o.watermark = watermark; watermark > o.earliest || watermark == operator.End {
		o.releaseBefore(watermark)
		if err := o.emitReady(); err != nil {
			return err
		}
	}
	if watermark == operator.End {
		o.reset()
	} else if o.Keep != Forever && watermark > o.sweepAt {
		o.sweep()
	}
	return o.Next.Advance(watermark)
}

func (o *over) releaseBefore(watermark int64) {
	o.earliest = operator.End
	o.unfinished = slices.DeleteFunc(o.unfinished, func(id int32) bool {
		r := &o.runs[id]
		if watermark != operator.End && o.time(r.last) >= watermark {
			o.earliest = min(o.earliest, o.time(r.last))
			return false
		}
		o.release(r, 0)
		return true
	})
}

// emitReady emits the ready rows in batches. It computes a row's results together with its peers'.
func (o *over) emitReady() error {
	for rest := o.ready; len(rest) > 0; {
		n := min(len(rest), o.BatchRows)
		for o.waitsForPeers && !o.endsPeers(rest[n-1]) {
			n++
		}
		if err := o.emit(rest[:n]); err != nil {
			return err
		}
		rest = rest[n:]
	}
	o.ready = o.ready[:0]
	const slack = 64 << 10
	if o.bytes() > 2*o.compactBytes+slack {
		o.compact()
	}
	return nil
}

func (o *over) emit(rows []int32) error {
	selectRows(o.out, o.rows, rows)
	var faults []column.Fault
	for i, e := range o.evaluators {
		faults = append(faults, e.compute(rows, o.out.Columns[len(o.Types)+i])...)
	}
	faults = column.FirstFaults(faults)
	if len(rows) <= o.BatchRows {
		return o.Emit(o.out, faults)
	}
	end, failure := o.Reject(o.out, faults)
	for some := range slices.Chunk(column.RowsBefore(column.SoundRows(nil, len(rows), faults), end), o.BatchRows) {
		if err := o.EmitRows(o.out, some, nil); err != nil {
			return err
		}
	}
	return failure
}

func (o *over) Size() stats.Size {
	if o.rows.Rows == 1 {
		return stats.Size{}
	}
	size := stats.Size{Rows: o.rows.Rows - 1, Bytes: o.bytes()}
	if o.spare != nil {
		size.Bytes += o.spare.bytes()
	}
	return size
}

func (o *over) Due() int64 { return operator.Shift(o.earliest, 1) }

// selectRows makes out start with the selected rows of src. Its further columns are left empty.
func selectRows(out, src *column.Batch, rows []int32) {
	out.Reset()
	out.Rows = len(rows)
	for i, v := range src.Columns {
		out.Columns[i].AppendRows(v, rows)
	}
}
