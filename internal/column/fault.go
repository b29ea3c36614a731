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
	buffer = buffer[:0]
	for row := range n {
		if len(faults) > 0 && faults[0].Row == row {
			faults = faults[1:]
		} else {
			buffer = append(buffer, int32(row))
		}
	}
	return buffer
}
