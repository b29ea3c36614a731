package order

import "container/heap"

// schedule tells which rows of a sort by time are due, with no look at the others. It is a heap
// of shifts, with the one that has the earliest row on top.
type schedule []shift

// shift is rows in the order of their times, and the first one's time.
type shift struct {
	rows     []int32
	earliest int64
}

// take removes the rows whose times are before watermark, and appends them to due.
func (s *schedule) take(due []int32, times []int64, watermark int64) []int32 {
	for len(*s) > 0 && (*s)[0].earliest < watermark {
		top := &(*s)[0]
		for len(top.rows) > 0 && times[top.rows[0]] < watermark {
			due, top.rows = append(due, top.rows[0]), top.rows[1:]
		}
		if len(top.rows) == 0 {
			heap.Pop(s)
		} else {
			top.earliest = times[top.rows[0]]
			heap.Fix(s, 0)
		}
	}
	return due
}

// compact numbers the scheduled rows, which are all before end, from 0. It returns their old numbers, ascending.
func (s schedule) compact(end int) (kept []int32) {
	numbers := make([]int32, end)
	for _, shift := range s {
		for _, row := range shift.rows {
			numbers[row] = 1
		}
	}
	for row, isKept := range numbers {
		if isKept != 0 {
			numbers[row], kept = int32(len(kept)), append(kept, int32(row))
		}
	}
	for _, shift := range s {
		for i, row := range shift.rows {
			shift.rows[i] = numbers[row]
		}
	}
	return kept
}

func (s schedule) Len() int           { return len(s) }
func (s schedule) Less(i, j int) bool { return s[i].earliest < s[j].earliest }
func (s schedule) Swap(i, j int)      { s[i], s[j] = s[j], s[i] }
func (s *schedule) Push(x any)        { *s = append(*s, x.(shift)) }

func (s *schedule) Pop() any {
	end := len(*s) - 1
	(*s)[end], *s = shift{}, (*s)[:end]
	return nil
}
