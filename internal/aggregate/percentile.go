package aggregate

import (
	"math"
	"strconv"

	"stsql/internal/column"
)

// percentile cuts each group's values in two at the fraction, and keeps each part in a heap whose top is at
// the cut. So a result costs nothing, and a change moves about one value, however large the group is.
type percentile struct {
	multiset
	fraction float64
	distinct bool

	nodes  []node
	shares []share // one for each entry
	cuts   []cut   // for each group
}

// share is what an entry counts for, and on which side of the cut.
type share struct {
	copies int64
	isLow  bool
}

type cut struct {
	low, high    int32 // the tops of the heaps
	below, total int64 // the copies in low, and in both
}

func newPercentile(arg column.Type, fraction float64, distinct bool) Function {
	return Function{Result: column.Double, State: multisetState, Retracts: true, Collects: true, New: func() Accumulator {
		p := &percentile{fraction: fraction, distinct: distinct}
		p.multiset = newMultiset(arg, p)
		return p
	}}
}

func (p *percentile) Grow(n int) {
	p.multiset.Grow(n)
	p.cuts = column.Extend(p.cuts, n)
}

func (p *percentile) Reset() {
	p.multiset.Reset()
	p.nodes, p.shares, p.cuts = p.nodes[:0], p.shares[:0], p.cuts[:0]
}

func (p *percentile) Bytes() int {
	return p.multiset.Bytes() + bytesOf(p.nodes) + bytesOf(p.shares) + bytesOf(p.cuts)
}

func (p *percentile) lows() heaps  { return heaps{p.nodes, p.held(), 1} }
func (p *percentile) highs() heaps { return heaps{p.nodes, p.held(), -1} }

// flip follows every change of a count, and not only those from and to 0.
func (p *percentile) flip([]int32, []int64) {
	p.nodes, p.shares = column.Extend(p.nodes, len(p.entries)), column.Extend(p.shares, len(p.entries))
	for _, id := range p.touched {
		p.recount(id)
	}
	// Keeping the cut near its place puts most new values on the side where they stay.
	owners := p.owners()
	for _, id := range p.touched {
		p.balance(&p.cuts[owners[id]])
	}
}

func (p *percentile) renumbered() {
	p.nodes, p.shares = nil, nil
	clear(p.cuts)
	p.touched = column.Sequence(nil, 0, len(p.entries))
	p.flip(nil, nil)
}

// recount brings an entry's share up to date. One that has no copies leaves its heap only from the top.
func (p *percentile) recount(id int32) {
	s, c, copies := &p.shares[id], &p.cuts[p.owners()[id]], max(p.entries[id].count, 0)
	if p.distinct {
		copies = min(copies, 1)
	}
	if copies > 0 && !p.nodes[id].inHeap {
		if s.isLow = c.low != 0 && p.lows().beats(c.low, id+1); s.isLow {
			c.low = p.lows().push(c.low, id+1)
		} else {
			c.high = p.highs().push(c.high, id+1)
		}
	}
	if c.total += copies - s.copies; s.isLow {
		c.below += copies - s.copies
	}
	s.copies = copies
}

// rank returns how many of a group's sorted values come before the last one that is not past the
// fraction, and the part of the way from that one to the next.
func (p *percentile) rank(c *cut) (int64, float64) {
	whole, part := math.Modf(float64(p.fraction * float64(c.total-1))) // converted, as in interpolate
	return int64(whole), part
}

// balance moves a cut until the top of low has the value at the rank, and that of high the next greater one.
func (p *percentile) balance(c *cut) {
	if c.total == 0 {
		return
	}
	rank, _ := p.rank(c)
	for c.low != 0 && c.below-p.shares[c.low-1].copies > rank {
		top, s := c.low, &p.shares[c.low-1]
		if c.low = p.lows().pop(top); s.copies > 0 {
			c.high, c.below, s.isLow = p.highs().push(c.high, top), c.below-s.copies, false
		}
	}
	for c.high != 0 && (c.below <= rank || p.shares[c.high-1].copies == 0) {
		top, s := c.high, &p.shares[c.high-1]
		if c.high = p.highs().pop(top); s.copies > 0 {
			c.low, c.below, s.isLow = p.lows().push(c.low, top), c.below+s.copies, true
		}
	}
}

func (p *percentile) Finish(groups []int32, out *column.Vector) []column.Fault {
	out.Resize(len(groups))
	for row, g := range groups {
		c := &p.cuts[g]
		if c.total == 0 {
			out.SetNull(row)
			continue
		}
		rank, part := p.rank(c)
		next := c.low
		if part > 0 && rank+1 == c.below {
			next = c.high
		}
		out.Floats[row] = p.between(int(c.low-1), int(next-1), part)
	}
	return nil
}

// between returns the number that is a part of the way from one entry to another.
func (p *percentile) between(low, high int, part float64) float64 {
	held := p.held()
	if low == high {
		return asDouble(held, low)
	}
	if held.Type == column.Double {
		return interpolate(asDouble(held, low), asDouble(held, high), part)
	}
	// The point is put in last, so that the median of 0.10 and 0.20 is 0.15.
	return interpolate(held.Exact(low).Float(0), held.Exact(high).Float(0), part) / math.Pow10(held.Type.Scale)
}

// interpolate converts its products, which keeps a machine from fusing them with the sums and rounding otherwise.
func interpolate(low, high, part float64) float64 {
	if math.IsInf(high-low, 0) {
		return float64(low*(1-part)) + float64(high*part)
	}
	return low + float64((high-low)*part)
}

// asDouble returns a row of any numeric type. Both zeros are one value, so it gives the positive one.
func asDouble(v *column.Vector, row int) float64 {
	if v.Type.Kind != column.KindDouble {
		return v.Exact(row).Float(v.Type.Scale)
	} else if v.Floats[row] == 0 {
		return 0
	}
	return v.Floats[row]
}

// newApproxPercentile is a percentile of rounded values. It has at most 900 of them to count for each
// power of ten and sign; as these buckets are fixed, counts merge and subtract exactly.
func newApproxPercentile(fraction float64) Function {
	fn := newPercentile(column.Double, fraction, false)
	fn.Collects = false
	return fn.reducing(column.Double, func(out, arg *column.Vector) {
		for row := range out.Floats {
			out.Floats[row] = roundToThreeDigits(asDouble(arg, row))
		}
	})
}

func roundToThreeDigits(x float64) float64 {
	switch size := math.Abs(x); {
	case size == 0 || math.IsNaN(x) || math.IsInf(x, 0):
		return x
	case size < 1e-19 || size > 1e22: // the power of ten would not be exact
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64)
		return max(-math.MaxFloat64, min(rounded, math.MaxFloat64))
	}
	places := 2 - int(math.Floor(math.Log10(math.Abs(x))))
	if places < 0 {
		return math.Round(x/math.Pow10(-places)) * math.Pow10(-places)
	}
	return math.Round(x*math.Pow10(places)) / math.Pow10(places)
}
