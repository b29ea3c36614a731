package order

import (
	"stsql/internal/column"
	"stsql/internal/operator"
)

// waiting indexes the rows of a RESEQUENCE that have come before their predecessors. A row that
// leaves stays in the heaps by turn until it gets to the top.
type waiting struct {
	numbers map[number]struct{}
	// keyOf has the key of each row that waits, and none for the others.
	keyOf []int32
	// bySeq and byTurn have a heap for each key. All has one, by turn, whose root is first.
	bySeq, byTurn, all forest
	first              int32
}

type number struct{ key, seq int64 }

// queue is the roots of one key's heaps.
type queue struct{ bySeq, byTurn int32 }

var emptyQueue = queue{none, none}

func (w *waiting) reset() {
	w.numbers, w.keyOf, w.first = map[number]struct{}{}, w.keyOf[:0], none
}

func (w *waiting) len() int { return len(w.numbers) }

func (w *waiting) bytes() int {
	const perNumber, perRow = 32, 4 + 3*16
	return perNumber*w.len() + perRow*len(w.keyOf)
}

// grow makes room for rows up to that number.
func (w *waiting) grow(rows int) {
	for len(w.keyOf) < rows {
		w.keyOf = append(w.keyOf, none)
	}
	w.bySeq, w.byTurn, w.all = column.Resize(w.bySeq, rows), column.Resize(w.byTurn, rows), column.Resize(w.all, rows)
}

// add makes a row wait, unless one of its key and number does already.
func (w *waiting) add(q *queue, key, row int32, seq, turn int64) bool {
	before := w.len()
	if w.numbers[number{int64(key), seq}] = struct{}{}; w.len() == before {
		return false
	}
	w.keyOf[row], w.first = key, w.all.add(w.first, row, turn)
	q.bySeq, q.byTurn = w.bySeq.add(q.bySeq, row, seq), w.byTurn.add(q.byTurn, row, turn)
	return true
}

// lowest returns the least number in a queue that is not empty.
func (w *waiting) lowest(q queue) int64 { return w.bySeq[q.bySeq].value }

// earliest returns the least turn in a queue that is not empty.
func (w *waiting) earliest(q queue) int64 { return w.byTurn[q.byTurn].value }

// take removes the row of the lowest number.
func (w *waiting) take(q *queue) (row int32) {
	row = q.bySeq
	delete(w.numbers, number{int64(w.keyOf[row]), w.lowest(*q)})
	if w.keyOf[row], q.bySeq = none, w.bySeq.pop(row); q.bySeq == none {
		q.byTurn = none
	}
	for q.byTurn != none && w.keyOf[q.byTurn] == none {
		q.byTurn = w.byTurn.pop(q.byTurn)
	}
	return row
}

// longest returns the key and the turn of the row that has waited longest, or none and operator.End.
func (w *waiting) longest() (key int32, turn int64) {
	if w.len() == 0 {
		w.first = none
		return none, operator.End
	}
	for w.keyOf[w.first] == none {
		w.first = w.all.pop(w.first)
	}
	return w.keyOf[w.first], w.all[w.first].value
}

// rows lists those that wait, in ascending order.
func (w *waiting) rows() (rows []int32) {
	for row, key := range w.keyOf {
		if key != none {
			rows = append(rows, int32(row))
		}
	}
	return rows
}
