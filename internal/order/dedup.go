package order

import (
	"math"
	"slices"
	"sync/atomic"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/state"
	"stsql/internal/stats"
)

// DedupSpec describes DEDUP. The input starts with the keys, and has each key's rows in turn.
type DedupSpec struct {
	Keys []column.Type
	// Span, unless it is 0, is how long a key is remembered, by the times in column Turn: after its
	// kept row or, if Slides is set, after its last.
	Span   int64
	Slides bool
	Turn   int
	// Dropped counts the duplicates.
	Dropped *atomic.Int64
}

// dedup saves each key, and the time from which its span counts.
type dedup struct {
	operator.Emitter
	DedupSpec
	keys    *state.KeyTable
	since   []int64
	sweeper state.Sweeper
	kept    []int32
}

// unseen is the time of a key that has had no row yet.
const unseen = math.MinInt64

// NewDedup returns the operator that passes the first row of each key.
func NewDedup(out operator.Emitter, spec DedupSpec) operator.Stateful {
	return &dedup{Emitter: out, DedupSpec: spec, keys: state.NewKeyTable(spec.Keys)}
}

func (d *dedup) insert(b *column.Batch) []int32 {
	ids := d.keys.Insert(b.Columns[:len(d.Keys)], b.Rows)
	for len(d.since) < d.keys.Len() {
		d.since = append(d.since, unseen)
	}
	return ids
}

func (d *dedup) Push(b *column.Batch) error {
	d.kept = d.kept[:0]
	for row, id := range d.insert(b) {
		var turn int64
		if d.Span > 0 {
			turn = b.Columns[d.Turn].Ints[row]
		}
		if d.since[id] < turn-d.Span {
			d.since[id], d.kept = turn, append(d.kept, int32(row))
		} else if d.Slides {
			d.since[id] = turn
		}
	}
	d.Dropped.Add(int64(b.Rows - len(d.kept)))
	return d.EmitRows(b, d.kept, nil)
}

func (d *dedup) Advance(watermark int64) error {
	if cutoff := operator.Shift(watermark, -d.Span); watermark == operator.End {
		d.keys, d.since = state.NewKeyTable(d.Keys), nil
	} else if d.Span > 0 && d.sweeper.IsDue(d.keys.Len(), cutoff) {
		d.sweep(cutoff)
	}
	return d.Next.Advance(watermark)
}

func (d *dedup) sweep(cutoff int64) {
	latest := operator.Start
	d.kept = d.kept[:0]
	for id, since := range d.since {
		if since >= cutoff {
			d.kept, latest = append(d.kept, int32(id)), max(latest, since)
		}
	}
	if d.sweeper.Swept(len(d.kept), latest); len(d.kept) < d.keys.Len() {
		d.keys.Keep(d.kept)
		d.since = column.Gather(d.since[:0], d.since, d.kept)
	}
}

func (d *dedup) Save(emit func(*column.Batch)) {
	all := &column.Batch{Columns: append(slices.Clip(d.keys.Keys.Columns), &column.Vector{Type: column.BigInt, Ints: d.since}), Rows: d.keys.Len()}
	out := column.NewBatch(all.Types())
	for rows := range slices.Chunk(column.Sequence(nil, 0, all.Rows), d.BatchRows) {
		out.Select(all, rows)
		emit(out)
	}
}

func (d *dedup) Restore(b *column.Batch) {
	for row, id := range d.insert(b) {
		d.since[id] = b.Columns[len(d.Keys)].Ints[row]
	}
}

func (d *dedup) Size() stats.Size {
	return stats.Size{Rows: d.keys.Len(), Bytes: d.keys.Bytes() + 8*len(d.since)}
}

func (d *dedup) Due() int64 { return operator.End }
