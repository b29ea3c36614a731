package join

import (
	"stsql/internal/column"
	"stsql/internal/operator"
)

// unmatched is the rows of a side that must be dealt with if they expire with no partner:
// those of an outer side, and behind rows.
type unmatched struct {
	rows []bool // may be shorter than the side
	// earliest has, for each block of rows, a time that none of its unmatched rows is before.
	// It spares a step from looking at rows that are not yet due.
	earliest []int64
	taken    []int32
}

const blockRows = 512

func (u *unmatched) has(row int) bool { return row < len(u.rows) && u.rows[row] }

func (u *unmatched) add(row int, time int64) {
	u.rows = column.Extend(u.rows, row+1)
	u.rows[row] = true
	for len(u.earliest) <= row/blockRows {
		u.earliest = append(u.earliest, operator.End)
	}
	u.earliest[row/blockRows] = min(u.earliest[row/blockRows], time)
}

// settle removes rows that have found a partner.
func (u *unmatched) settle(rows []int32) {
	for _, row := range rows {
		if int(row) < len(u.rows) {
			u.rows[row] = false
		}
	}
}

// takeBefore removes the rows before cutoff and returns them, borrowed until the next call.
func (u *unmatched) takeBefore(cutoff int64, timeOf func(row int) int64) []int32 {
	u.taken = u.taken[:0]
	for block, earliest := range u.earliest {
		if earliest >= cutoff {
			continue
		}
		u.earliest[block] = operator.End
		for row := block * blockRows; row < min((block+1)*blockRows, len(u.rows)); row++ {
			if !u.rows[row] {
				continue
			}
			if t := timeOf(row); t < cutoff {
				u.rows[row], u.taken = false, append(u.taken, int32(row))
			} else {
				u.earliest[block] = min(u.earliest[block], t)
			}
		}
	}
	return u.taken
}

// keep follows a sweep, after which row kept[i] is row i.
func (u *unmatched) keep(kept []int32, timeOf func(row int) int64) {
	u.rows = column.Gather(u.rows[:0], u.rows, column.RowsBefore(kept, len(u.rows)))
	u.earliest = u.earliest[:0]
	for row, waiting := range u.rows {
		if waiting {
			u.add(row, timeOf(row))
		}
	}
}
