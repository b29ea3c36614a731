package join

import "stsql/internal/column"

// lookup is the left input of a lookup join. Its side has rows only during a Push.
type lookup struct {
	*side
	passed int64 // the watermark as it came, which a side with no time does not keep
	// next is the first row of the batch that has been neither paired nor given up.
	next int32
	// results is the pairs and, among them, the outer rows, which are listed in padded.
	results [2][]int32
	padded  []int
}

func (l *lookup) Push(b *column.Batch) error {
	if err := l.join.applyUpdates(); err != nil {
		return err
	}
	defer l.release()
	// The side's keys point at its vectors, so those borrow the values of b.
	for i, v := range b.Columns {
		*l.rows.Columns[i] = *v
	}
	l.rows.Rows, l.rows.Origin, l.next = b.Rows, b.Origin, 0
	l.hashKeys(b)
	l.addLinks(0)
	l.observe(b, +1)
	l.selection = column.Sequence(l.selection, 0, b.Rows)
	if err := l.join.findPartners(l.side, l.selection, l.hashes, +1); err != nil {
		return err
	}
	if err := l.giveUpBefore(int32(b.Rows)); err != nil {
		return err
	}
	return l.emitResults()
}

// release gives back what Push has borrowed.
func (l *lookup) release() {
	for _, v := range l.rows.Columns {
		*v = column.Vector{Type: v.Type}
	}
	l.rows.Rows, l.rows.Origin = 0, column.Origin{}
}

// emitPairs takes the next pairs, whose left rows ascend.
func (l *lookup) emitPairs(pairs [2][]int32) error {
	for i, row := range pairs[0] {
		if err := l.giveUpBefore(row); err != nil {
			return err
		}
		l.next = row + 1
		if err := l.addResult(row, pairs[1][i]); err != nil {
			return err
		}
	}
	return l.emitResults()
}

// giveUpBefore ends the rows before end that have found no partner.
func (l *lookup) giveUpBefore(end int32) error {
	for ; l.next < end; l.next++ {
		l.tally.missed++
		if !l.KeepsUnmatched {
			continue
		}
		l.padded = append(l.padded, len(l.results[0]))
		if err := l.addResult(l.next, 0); err != nil {
			return err
		}
	}
	return nil
}

func (l *lookup) addResult(left, right int32) error {
	l.results[0], l.results[1] = append(l.results[0], left), append(l.results[1], right)
	if len(l.results[0]) < l.join.BatchRows {
		return nil
	}
	return l.emitResults()
}

// emitResults gathers the table's first row for each outer row, and then makes it NULL.
func (l *lookup) emitResults() error {
	results, padded := l.results, l.padded
	l.results, l.padded = [2][]int32{results[0][:0], results[1][:0]}, padded[:0]
	if len(padded) == len(results[0]) {
		results[1], padded = nil, nil // the table may have no first row
	}
	out := l.join.out.fill(l.join.sides, results)
	for i, source := range l.join.out.sources[1] {
		if source < 0 {
			continue
		}
		for _, row := range padded {
			out.Columns[i].SetNull(row)
		}
	}
	return l.join.Emit(out, nil)
}

func (l *lookup) Advance(watermark int64) error {
	l.passed = watermark
	return l.side.Advance(watermark)
}
