package external

import (
	"iter"

	"stsql/internal/column"
	"stsql/internal/state"
)

// Changes is the net effect of some rows on a table: each key is in it once.
type Changes struct {
	// Rows has the Layout's Fields. The others select from it, in the order in which the keys first came.
	Rows             *column.Batch
	Deletes, Upserts []int32
}

// netChanges keeps the last row of each key. So a changed row is one upsert, which spares the columns that
// are not declared, and a key that changes a thousand times is written once.
func netChanges(layout Layout, batches iter.Seq2[*column.Batch, error]) (Changes, error) {
	const slack = 4096 // replaced rows that are not worth a copy
	rows := column.NewBatch(column.Types(layout.Fields))
	keys := state.NewKeyTable(column.Types(layout.keyFields()))
	var last []int32 // for each key, a place in rows
	for b, err := range batches {
		if err != nil {
			return Changes{}, err
		}
		numbers := keys.Insert(column.Pick(nil, b.Columns, layout.Key), b.Rows)
		last = column.Extend(last, keys.Len())
		for row, number := range numbers {
			last[number] = int32(rows.Rows + row)
		}
		if rows.Append(b); rows.Rows > 2*len(last)+slack {
			kept := column.NewBatch(rows.Types())
			kept.AppendRows(rows, last)
			rows, last = kept, column.Sequence(last, 0, len(last))
		}
	}
	changes := Changes{Rows: rows}
	for _, row := range last {
		if rows.Weight(int(row)) < 0 {
			changes.Deletes = append(changes.Deletes, row)
		} else {
			changes.Upserts = append(changes.Upserts, row)
		}
	}
	return changes, nil
}
