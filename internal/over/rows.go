package over

import (
	"stsql/internal/column"
	"stsql/internal/state"
)

func nullRow(types []column.Type) *column.Batch {
	b := column.NewBatch(types)
	for _, v := range b.Columns {
		v.AppendNulls(1)
	}
	b.Rows = 1
	return b
}

func newKeyTable(types []column.Type, keys []int) *state.KeyTable {
	keyTypes := make([]column.Type, len(keys))
	for i, key := range keys {
		keyTypes[i] = types[key]
	}
	return state.NewKeyTable(keyTypes)
}

// selectRows makes out start with the selected rows of src. Its further columns are left empty.
func selectRows(out, src *column.Batch, rows []int32) {
	out.Reset()
	out.Rows = len(rows)
	for i, v := range src.Columns {
		out.Columns[i].AppendRows(v, rows)
	}
}
