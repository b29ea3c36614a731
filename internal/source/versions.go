package source

import (
	"stsql/internal/column"
	"stsql/internal/operator"
)

// placeBits is how many low bits of a Position give the place in the split.
const placeBits = 40

// Precedes reports whether two values of Position are of one split, and a is the earlier.
func Precedes(a, b int64) bool { return a < b && a>>placeBits == b>>placeBits }

// noteDeletions turns the weights of a chunk into the column Deleted. A deletion need have no time.
func (s *Scan) noteDeletions(c *Chunk, times *column.Vector) {
	deleted := s.vector(c, s.Deleted)
	deleted.Ints = column.Extend(deleted.Ints[:0], c.all.Rows)
	for row, weight := range c.all.Weights {
		if weight > 0 {
			continue
		}
		if deleted.Ints[row] = 1; times.IsNull(row) {
			times.Ints[row], times.Nulls[row] = operator.Start, false
		}
	}
	c.all.Weights = c.all.Weights[:0]
}

// timeDeletions puts each deletion just after its own time and the greatest that its split has reached.
func (s *Scan) timeDeletions(c *Chunk, times, arrivals []int64) {
	for row, deleted := range s.vector(c, s.Deleted).Ints {
		if deleted != 0 {
			times[row] = operator.Shift(max(times[row], operator.Shift(arrivals[row], s.Watermark.Lag)), 1)
		}
	}
}
