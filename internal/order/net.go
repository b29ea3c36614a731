package order

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/state"
	"stsql/internal/stats"
)

// net is what some changes add up to, and the order in which to emit that.
type net struct {
	*state.Bag
	// keys may name a column after the last, which has the sign of each row's count.
	keys   []Key
	signs  column.Vector
	signed column.Batch
	sorter sorter
	rows   []int32
}

// newNet orders rows by the first few of keys, then retractions before additions, then by the rest.
func newNet(types []column.Type, keys []Key, first int) *net {
	keys = slices.Insert(ThenOtherColumns(keys, len(types)), first, Key{Column: len(types)})
	return &net{Bag: state.NewBag(types), keys: keys, signs: column.Vector{Type: column.BigInt}}
}

// emit pushes the selected rows in order. It sorts the selection.
func (n *net) emit(out *operator.Emitter, rows []int32) error {
	held, counts := n.Rows()
	n.signs.Resize(len(counts))
	for _, row := range rows {
		n.signs.Ints[row] = min(max(counts[row], -1), 1)
	}
	n.signed.Columns = append(append(n.signed.Columns[:0], held.Columns...), &n.signs)
	n.sorter.sort(&n.signed, n.keys, rows)
	return n.Emit(rows, out.BatchRows, func(b *column.Batch) error { return out.Emit(b, nil) })
}

// drain emits all rows and forgets them.
func (n *net) drain(out *operator.Emitter) error {
	defer n.Reset()
	if n.Len() == 0 {
		return nil
	}
	n.rows = n.Live(n.rows)
	return n.emit(out, n.rows)
}

func (n *net) size() stats.Size {
	if n.Len() == 0 {
		return stats.Size{}
	}
	return stats.Size{Rows: n.Len(), Bytes: n.Bytes()}
}

func (n *net) save(batchRows int, emit func(*column.Batch)) { saveBag(n.Bag, batchRows, emit) }

func saveBag(bag *state.Bag, batchRows int, emit func(*column.Batch)) {
	_ = bag.Emit(bag.Live(nil), batchRows, func(b *column.Batch) error { // only this function could fail it
		emit(b)
		return nil
	})
}
