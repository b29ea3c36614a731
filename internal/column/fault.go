package column

import (
	"cmp"
	"slices"
)

// Fault is the error of one row. Errors are values, so that the other rows of a batch go on.
type Fault struct {
	Row int
	Err error
}

// FirstFaults sorts faults by row and keeps, for each row, the one that was found first.
func FirstFaults(faults []Fault) []Fault {
	slices.SortStableFunc(faults, func(a, b Fault) int { return cmp.Compare(a.Row, b.Row) })
	return slices.CompactFunc(faults, func(a, b Fault) bool { return a.Row == b.Row })
}

// SoundRows selects those of n rows that have none of the sorted faults, reusing buffer.
func SoundRows(buffer []int32, n int, faults []Fault) []int32 {
	return WithoutFaults(Sequence(buffer, 0, n), faults)
}

// WithoutFaults removes from an ascending selection the rows that have one of the sorted faults.
func WithoutFaults(rows []int32, faults []Fault) []int32 {
	return slices.DeleteFunc(rows, func(row int32) bool {
		for len(faults) > 0 && faults[0].Row < int(row) {
			faults = faults[1:]
		}
		return len(faults) > 0 && faults[0].Row == int(row)
	})
}

// RowsBefore cuts an ascending selection to the rows that are less than end.
func RowsBefore(rows []int32, end int) []int32 {
	n, _ := slices.BinarySearch(rows, int32(end))
	return rows[:n]
}
