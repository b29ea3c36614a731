package join

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/stats"
)

// awaited stands in a saved row for the number of partners, if it has none and that matters.
const awaited = -1

// Save adds a column to the rows: awaited, or else how many partners have been counted.
func (s *side) Save(emit func(*column.Batch)) {
	held := slices.DeleteFunc(column.Sequence(nil, 0, s.rows.Rows), func(row int32) bool { return s.isGone(int(row)) })
	saved := column.NewBatch(s.rows.Types())
	for rows := range slices.Chunk(held, s.join.BatchRows) {
		saved.Select(s.rows, rows)
		partners := &column.Vector{Type: column.BigInt, Ints: make([]int64, len(rows))}
		for i, row := range rows {
			if s.unmatched.has(int(row)) {
				partners.Ints[i] = awaited
			} else if s.countsPartners {
				partners.Ints[i] = int64(s.partners[row])
			}
		}
		emit(&column.Batch{Columns: append(slices.Clone(saved.Columns), partners), Rows: saved.Rows})
	}
}

func (s *side) Restore(b *column.Batch) {
	start := s.rows.Rows
	s.store(&column.Batch{Columns: b.Columns[:len(s.Columns)], Rows: b.Rows})
	for i, partners := range b.Columns[len(s.Columns)].Ints {
		if partners == awaited {
			s.await(start + i)
		} else if s.countsPartners {
			s.partners[start+i] = int32(partners)
		}
	}
	// The saved side has shown and counted these rows.
	s.unmatched.takeChanges()
	s.unmatched.takeGrowth()
}

// Size includes rows that have expired but are not yet swept.
func (s *side) Size() stats.Size {
	if s.rows.Rows == 0 {
		return stats.Size{}
	}
	size := stats.Size{Rows: s.rows.Rows, Bytes: s.rows.Bytes() + s.bytes() + len(s.unmatched.rows) + 4*len(s.partners)}
	if s.Retracts {
		size.Rows -= s.updates.gone
		size.Bytes += s.updates.byValue.bytes()
	}
	return size
}
