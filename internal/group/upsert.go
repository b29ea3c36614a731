package group

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/state"
	"stsql/internal/stats"
)

// upsert keeps the last row of each key.
type upsert struct {
	operator.Emitter
	key     []int
	changes bool

	keys *state.KeyTable
	// versions has every row since the last compaction. By key, current has the number of its last
	// one and shown that of the one which has been emitted. Both count from 1, and 0 is none.
	versions       *column.Batch
	current, shown []int32
	live           int
	// touched has the keys whose row has been replaced in this step. One may be there twice.
	touched []int32

	vectors []*column.Vector
	rows    []int32
	weights []int64
	out     *column.Batch
}

// NewUpsert returns the operator that applies upserts in their order: a row replaces that of its key,
// and one of weight -1, which need have only the key, deletes it. It emits the rows at the end of its
// input or, if changes is set, each step's net changes, with the whole of a row that is taken back.
// The operator is also an operator.Holder.
func NewUpsert(out operator.Emitter, types []column.Type, key []int, changes bool) operator.Stateful {
	keyTypes := make([]column.Type, len(key))
	for k, i := range key {
		keyTypes[k] = types[i]
	}
	return &upsert{
		Emitter: out, key: key, changes: changes,
		keys: state.NewKeyTable(keyTypes), versions: column.NewBatch(types), out: column.NewBatch(types),
	}
}

func (u *upsert) Push(b *column.Batch) error {
	u.apply(b, u.changes)
	return nil
}

// apply notes the keys that it touches if that is wanted. Otherwise their rows count as shown.
func (u *upsert) apply(b *column.Batch, notes bool) {
	u.vectors = column.Pick(u.vectors, b.Columns, u.key)
	ids := u.keys.Insert(u.vectors, b.Rows)
	u.current, u.shown = column.Extend(u.current, u.keys.Len()), column.Extend(u.shown, u.keys.Len())
	for row, id := range ids {
		if notes && u.current[id] == u.shown[id] {
			u.touched = append(u.touched, id)
		}
		if u.current[id] != 0 {
			u.current[id], u.live = 0, u.live-1
		}
		if b.Weight(row) > 0 {
			u.current[id], u.live = int32(u.versions.Rows+row+1), u.live+1
		}
		if !notes {
			u.shown[id] = u.current[id]
		}
	}
	u.versions.Append(&column.Batch{Columns: b.Columns, Rows: b.Rows})
}

func (u *upsert) Advance(watermark int64) error {
	u.rows, u.weights = u.rows[:0], u.weights[:0]
	if u.changes {
		u.selectChanges()
	} else if watermark == operator.End {
		u.selectLive()
	}
	for start := 0; start < len(u.rows); start += u.BatchRows {
		end := min(start+u.BatchRows, len(u.rows))
		if u.out.Select(u.versions, u.rows[start:end]); u.changes {
			u.out.Weights = append(u.out.Weights, u.weights[start:end]...)
		}
		if err := u.Emit(u.out, nil); err != nil {
			return err
		}
	}
	const slack = 1024
	if watermark == operator.End {
		u.rebuild(nil)
	} else if u.versions.Rows > 2*u.live+slack {
		u.rebuild(u.selectLive())
	}
	return u.Next.Advance(untilEnd(watermark))
}

func (u *upsert) selectChanges() {
	for _, id := range u.touched {
		old, latest := u.shown[id], u.current[id]
		if old == latest || old != 0 && latest != 0 && u.areSame(old-1, latest-1) {
			u.current[id] = old
			continue
		}
		if old != 0 {
			u.rows, u.weights = append(u.rows, old-1), append(u.weights, -1)
		}
		if latest != 0 {
			u.rows, u.weights = append(u.rows, latest-1), append(u.weights, 1)
		}
		u.shown[id] = latest
	}
	u.touched = u.touched[:0]
}

func (u *upsert) areSame(a, b int32) bool {
	for _, v := range u.versions.Columns {
		if !column.Same(v, int(a), v, int(b)) {
			return false
		}
	}
	return true
}

// selectLive makes rows the current version of each key that has one.
func (u *upsert) selectLive() []int32 {
	u.rows = u.rows[:0]
	for _, version := range u.current {
		if version != 0 {
			u.rows = append(u.rows, version-1)
		}
	}
	return u.rows
}

// rebuild forgets all but some versions, and the keys that are left with none.
func (u *upsert) rebuild(rows []int32) {
	old := u.versions
	u.keys, u.versions = state.NewKeyTable(u.keys.Keys.Types()), column.NewBatch(old.Types())
	u.current, u.shown, u.live = nil, nil, 0
	u.lend(old, rows, u.Restore)
}

func (u *upsert) lend(versions *column.Batch, rows []int32, emit func(*column.Batch)) {
	for some := range slices.Chunk(rows, u.BatchRows) {
		u.out.Select(versions, some)
		emit(u.out)
	}
}

func (u *upsert) Save(emit func(*column.Batch)) { u.lend(u.versions, u.selectLive(), emit) }
func (u *upsert) Restore(b *column.Batch)       { u.apply(b, false) }
func (u *upsert) Due() int64                    { return operator.End }

func (u *upsert) Size() stats.Size {
	return stats.Size{Rows: u.live, Bytes: u.keys.Bytes() + u.versions.Bytes() + 4*(len(u.current)+len(u.shown))}
}
