package join

import (
	"stsql/internal/column"
	"stsql/internal/operator"
)

// unmatched is the rows of a side that have no partner and must be dealt with if they expire so:
// behind rows, and all of a side that is outer or whose matches are counted.
type unmatched struct {
	rows           []bool // may be shorter than the side
	count, counted int64  // how many rows there are, and were at the last takeGrowth
	// earliest has, for each block of rows, a time that none of its unmatched rows is before, and
	// soonest the least of those. They spare a step from looking at rows that are not yet due.
	earliest []int64
	soonest  int64
	taken    []int32

	// early asks for the changes of each step: flipped is set for the rows that have come or left
	// an odd number of times, all of which are in touched.
	early          bool
	flipped        []bool
	touched, added []int32
}

const blockRows = 512

func (u *unmatched) has(row int) bool { return row < len(u.rows) && u.rows[row] }

// add takes the rows from start up to end, none of which is before time.
func (u *unmatched) add(start, end int, time int64) {
	u.rows = column.Extend(u.rows, end)
	added := u.rows[start:end]
	for i := range added {
		added[i] = true
	}
	u.count += int64(len(added))
	for block := start / blockRows; block*blockRows < end; block++ {
		u.schedule(block, time)
	}
	for row := start; u.early && row < end; row++ {
		u.flip(int32(row))
	}
}

func (u *unmatched) schedule(block int, time int64) {
	for len(u.earliest) <= block {
		u.earliest = append(u.earliest, operator.End)
	}
	u.earliest[block] = min(u.earliest[block], time)
	u.soonest = min(u.soonest, time)
}

// settle removes rows that have found a partner or were taken back.
func (u *unmatched) settle(rows []int32) {
	if u.count == 0 {
		return
	}
	for _, row := range rows {
		if u.has(int(row)) {
			u.rows[row] = false
			u.count--
			if u.early {
				u.flip(row)
			}
		}
	}
}

func (u *unmatched) flip(row int32) {
	u.flipped = column.Extend(u.flipped, int(row)+1)
	u.flipped[row], u.touched = !u.flipped[row], append(u.touched, row)
}

// takeChanges returns the rows that were settled and those that were added since the last call,
// on balance. They are borrowed until the next change.
func (u *unmatched) takeChanges() (settled, added []int32) {
	settled, added = u.touched[:0], u.added[:0]
	for _, row := range u.touched {
		switch {
		case !u.flipped[row]:
		case u.rows[row]:
			added = append(added, row)
		default:
			settled = append(settled, row)
		}
		u.flipped[row] = false
	}
	u.touched, u.added = u.touched[:0], added
	return settled, added
}

// takeGrowth returns how many more rows there are than at the last call.
func (u *unmatched) takeGrowth() int64 {
	growth := u.count - u.counted
	u.counted = u.count
	return growth
}

// takeBefore removes the rows before cutoff and returns them, borrowed until the next call.
func (u *unmatched) takeBefore(cutoff int64, timeOf func(row int) int64) []int32 {
	if u.soonest >= cutoff {
		return nil
	}
	u.taken, u.soonest = u.taken[:0], operator.End
	for block, earliest := range u.earliest {
		if earliest < cutoff {
			u.takeFromBlock(block, cutoff, timeOf)
		}
		u.soonest = min(u.soonest, u.earliest[block])
	}
	u.count -= int64(len(u.taken))
	return u.taken
}

func (u *unmatched) takeFromBlock(block int, cutoff int64, timeOf func(row int) int64) {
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

// keep follows a sweep, after which row kept[i] is row i.
func (u *unmatched) keep(kept []int32, timeOf func(row int) int64) {
	u.rows = column.Gather(u.rows[:0], u.rows, column.RowsBefore(kept, len(u.rows)))
	u.earliest, u.soonest = u.earliest[:0], operator.End
	for row, waiting := range u.rows {
		if waiting {
			u.schedule(row/blockRows, timeOf(row))
		}
	}
}
