// Package spill keeps the state of operators within a budget of memory, and the rest of it in scratch files.
package spill

import (
	"cmp"
	"slices"
)

// Budget is the memory that the operators of one query share. It is used between steps.
// Hurry and Close do nothing to a nil Budget.
type Budget struct {
	limit   int
	dir     string
	spaces  []*Space
	hurried bool
}

// NewBudget returns the budget of a query that should stay within limit bytes. Scratch files are made in dir.
func NewBudget(limit int64, dir string) *Budget { return &Budget{limit: int(limit), dir: dir} }

// NewSpace adds an operator's partition to the budget. It has no allowance until the next Share.
func (b *Budget) NewSpace() *Space {
	s := &Space{budget: b, piles: map[*Pile]struct{}{}}
	b.spaces = append(b.spaces, s)
	return s
}

// Share sets the allowances for a step. Each space gets room to double, as far as that leaves the
// larger ones as much.
func (b *Budget) Share() {
	slices.SortStableFunc(b.spaces, func(x, y *Space) int { return cmp.Compare(x.wanted, y.wanted) })
	total := b.forState()
	left := total
	for i, s := range b.spaces {
		s.allowance = min(max(2*s.wanted, total/len(b.spaces)/4), left/(len(b.spaces)-i))
		left -= s.allowance
	}
	for _, s := range b.spaces {
		s.allowance += left / len(b.spaces)
	}
}

// forState returns how much of the limit the operators get. The rest is for the program itself and
// for what they cannot count: spare capacity, garbage, and the rows on their way between stages.
func (b *Budget) forState() int {
	const program, percent = 16 << 20, 48
	return (b.limit - min(b.limit/4, program)) * percent / 100
}

// Hurry says whether operators are to work off all that they have put aside, whatever it costs.
func (b *Budget) Hurry(hurried bool) {
	if b != nil {
		b.hurried = hurried
	}
}

// Close removes all scratch files.
func (b *Budget) Close() {
	if b == nil {
		return
	}
	for _, s := range b.spaces {
		s.Close()
	}
}
