package over

import (
	"cmp"
	"slices"

	"stsql/internal/operator"
)

// expiry takes a key's rows out of a top once the key has been quiet for the TTL.
//
// That must not depend on the order in which rows come. So a row is young until the watermark is past its
// turn: it is ranked at once, but neither extends its key's life nor is dropped. A key's last time is the
// latest turn of its other rows, which all expire together.
type expiry struct {
	*top
	young    []int32
	earliest int64 // of their turns
	aged     []int32
	reviews  []review
}

// review is a key that has to be gone through, and the turn up to which its rows have expired.
type review struct {
	key  int32
	upTo int64
}

func (e *expiry) turn(row int32) int64 {
	page, place := e.rows.at(row)
	return page.Columns[e.spec.Turn].Ints[place]
}

// note takes rows that have been added.
func (e *expiry) note(rows []int32) {
	for _, row := range rows {
		if turn := e.turn(row); turn > e.trees[e.nodes[row].key].last {
			e.young, e.earliest = append(e.young, row), min(e.earliest, turn)
		}
	}
}

// advance takes the copies from rows that have expired or are no longer needed.
// The end of input expires only what a later row of the key has outlived.
func (e *expiry) advance(watermark int64) {
	if e.reviews = e.reviews[:0]; watermark > e.earliest {
		e.age(watermark)
	}
	for watermark != operator.End {
		key, last, ok := e.nextExpired(operator.Shift(watermark, -e.spec.TTL))
		if !ok {
			break
		}
		e.reviews = append(e.reviews, review{key, last})
	}
	slices.SortFunc(e.reviews, func(a, b review) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(b.upTo, a.upTo)) })
	for i, r := range e.reviews {
		if i == 0 || e.reviews[i-1].key != r.key {
			e.weed(r)
		}
	}
}

func (e *expiry) age(watermark int64) {
	e.aged, e.earliest = e.aged[:0], operator.End
	young := e.young[:0]
	for _, row := range e.young {
		if turn := e.turn(row); turn < watermark {
			e.aged = append(e.aged, row)
		} else {
			young, e.earliest = append(young, row), min(e.earliest, turn)
		}
	}
	e.young = young
	slices.SortFunc(e.aged, func(a, b int32) int { return cmp.Compare(e.turn(a), e.turn(b)) })
	for _, row := range e.aged {
		r := review{e.nodes[row].key, never}
		if last := e.trees[r.key].last; last < e.turn(row)-e.spec.TTL {
			r.upTo = last
		}
		e.reviews = append(e.reviews, r)
		e.setLast(r.key, e.turn(row))
	}
}

// weed takes the copies from a key's expired rows, and from those that rows of their own life put past the limit.
func (e *expiry) weed(r review) {
	var aged tally
	e.walk.fromFirst(&e.forest, e.trees[r.key].root)
	for row := e.walk.next(); row != 0; row = e.walk.next() {
		n, turn := &e.nodes[row], e.turn(row)
		if turn <= r.upTo || turn <= e.trees[r.key].last && e.place(&aged, row, n.copies).copies == 0 {
			n.copies, e.changed = 0, append(e.changed, row)
			e.touch(row)
		}
	}
}
