package spill

import (
	"slices"

	"stsql/internal/column"
)

// log is rows of an operator's inputs, in the order of their coming. The latest are still in memory.
type log struct {
	*logs
	pile     *Pile
	tail     []chunk
	buffered int // the bytes in tail
	rows     [maxInputs]int
}

type chunk struct {
	input int
	rows  *column.Batch
}

// logs is what the logs of one operator share.
type logs struct {
	batchRows int
	// inOrder keeps the order of rows between the inputs too.
	inOrder     bool
	allBuffered int
	decoded     [maxInputs]column.Batch
}

func (l *log) isEmpty() bool { return l.rows == [maxInputs]int{} }

func (l *log) bytes() int { return l.pile.Bytes() + l.buffered }

// add takes some rows of b, or all if rows is nil.
func (l *log) add(input int, b *column.Batch, rows []int32) {
	n := len(rows)
	if rows == nil {
		n = b.Rows
	}
	to := l.roomFor(input, n)
	before := 0
	if to == nil {
		to = column.NewBatch(b.Types())
		l.tail = append(l.tail, chunk{input, to})
	} else {
		before = to.Bytes()
	}
	if n == b.Rows {
		to.Append(b)
	} else {
		to.AppendRows(b, rows)
	}
	grown := to.Bytes() - before
	l.rows[input], l.buffered, l.allBuffered = l.rows[input]+n, l.buffered+grown, l.allBuffered+grown
}

// roomFor returns the batch that n more rows can be added to, or nil.
func (l *log) roomFor(input, n int) *column.Batch {
	for _, c := range slices.Backward(l.tail) {
		if c.input == input && c.rows.Rows+n <= l.batchRows {
			return c.rows
		}
		if c.input == input || l.inOrder {
			break
		}
	}
	return nil
}

// flush moves the tail to disk.
func (l *log) flush() {
	for _, c := range l.tail {
		l.pile.add(c.input, c.rows)
	}
	l.dropTail()
}

func (l *log) dropTail() { l.tail, l.buffered, l.allBuffered = nil, 0, l.allBuffered-l.buffered }

func (l *log) clear() {
	l.pile.Clear()
	l.dropTail()
	l.rows = [maxInputs]int{}
}

// takeOver moves the rows of another log to the end of this one.
func (l *log) takeOver(other *log) {
	for _, at := range other.pile.extents {
		l.pile.put(at)
	}
	for input, rows := range other.rows {
		l.rows[input] += rows
	}
	l.tail, l.buffered, other.buffered = append(l.tail, other.tail...), l.buffered+other.buffered, 0
	other.clear()
}

// allInputs makes each give the rows of every input.
const allInputs = -1

// each lends the batches of an input to visit, which must neither change this log nor read another.
func (l *log) each(input int, visit func(input int, b *column.Batch) error) error {
	for i, at := range l.pile.extents {
		if input != allInputs && at.input != input {
			continue
		}
		b := &l.decoded[at.input]
		if err := l.pile.Read(i, b); err != nil {
			return err
		}
		if err := visit(at.input, b); err != nil {
			return err
		}
	}
	for _, c := range l.tail {
		if input != allInputs && c.input != input {
			continue
		}
		if err := visit(c.input, c.rows); err != nil {
			return err
		}
	}
	return nil
}
