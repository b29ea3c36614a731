package join

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/state"
)

// probe is one row's search of one slice of time on the other side.
type probe struct {
	row int32
	tag uint32
	// head is the newest row of the bucket, plus one, and next the first that has not been looked at.
	head, next int32
	// hits counts the rows that have been seen to have the tag; partner is one of them.
	hits, partner int32
	// time is that of partner, if it is the only hit.
	time int64
}

// probesAtOnce is few enough for the rows that they fetch to stay in the processor's cache.
const probesAtOnce = 512

// tagIn returns the tag of a key in a slice of time. No two slices that are near each other give a key the same.
func tagIn(hash uint64, slice int64) uint32 {
	const odd = 0x9e3779b1
	return state.Tag(hash) + uint32(slice)*odd
}

// findPartners pairs some rows of a side, whose keys have hashes, with the other side's.
// The pairs are added or taken back, as weight says.
func (j *join) findPartners(own *side, rows []int32, hashes []uint64, weight int64) error {
	other := own.other()
	if other.rows.Rows == 0 {
		return nil
	}
	j.weight = weight
	for len(hashes) > 0 {
		n := min(len(hashes), probesAtOnce)
		probes := j.glance(other, j.plan(own, rows[:n], hashes[:n]))
		for len(probes) > 0 {
			var err error
			if probes = j.collectSingles(own, probes); len(j.pairs[0]) == j.BatchRows {
				err = j.flush()
			} else if len(probes) > 0 {
				err, probes = j.collect(own, &probes[0]), probes[1:]
			}
			if err != nil {
				return err
			}
		}
		rows, hashes = rows[n:], hashes[n:]
	}
	return j.flush()
}

// reachOf returns the times that a row's partners can have. A partner's bound must not be before
// the row's time, nor before its arrival watermark.
func (s *side) reachOf(row int32) (low, high int64) {
	t := s.time(int(row))
	return max(t, s.arrival(int(row))) - s.other().Reach, t + s.Reach
}

// plan returns the probes of some rows, borrowed until the next call.
func (j *join) plan(own *side, rows []int32, hashes []uint64) []probe {
	j.probes = column.Resize(j.probes, 2*len(rows))
	other, probes, count, shift := own.other(), j.probes, 0, j.sliceBits&63
	for i, row := range rows {
		low, high := own.reachOf(row)
		low, high = max(low, other.oldest), min(high, other.newest)
		if low > high || own.links[row].older == unlinked {
			continue
		}
		probes[count] = probe{row: row, tag: tagIn(hashes[i], low>>shift)}
		if count++; low>>shift != high>>shift {
			probes[count] = probe{row: row, tag: tagIn(hashes[i], high>>shift)}
			count++
		}
	}
	return probes[:count]
}

// glance looks at the first few rows of each probe's bucket, and drops the probes that are then known to have no partner.
// Nearly every read here misses the cache. In loops with no branch on what is read, the processor waits for many at once.
func (j *join) glance(other *side, probes []probe) []probe {
	const depth = 4
	j.walking = column.Resize(j.walking, len(probes))
	heads, links, walking, count := other.heads, other.links, j.walking, 0
	for i := range probes {
		p := &probes[i]
		p.head = heads[p.tag&uint32(len(heads)-1)]
		p.next = p.head
	}
	for i := range probes {
		walking[count] = int32(i)
		count += oneIf(probes[i].head != 0)
	}
	for range depth {
		walking, count = walking[:count], 0
		for _, i := range walking {
			p := &probes[i]
			l := links[p.next-1]
			isHit := int32(oneIf(l.tag == p.tag))
			p.hits, p.partner, p.next = p.hits+isHit, p.partner|(p.next-1)&-isHit, l.older
		}
		for _, i := range walking {
			walking[count] = i
			count += oneIf(probes[i].next != 0) & oneIf(probes[i].hits < 2)
		}
	}
	count = 0
	for i := range probes {
		probes[count] = probes[i]
		count += oneIf(probes[count].hits|probes[count].next != 0)
	}
	probes = probes[:count]
	for i := range probes {
		p := &probes[i]
		p.time = other.time(int(p.partner) * oneIf(p.hits == 1))
	}
	return probes
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// collectSingles is collect for the first probes, as long as each has just one row with its tag and the candidates are less
// than a batch. It returns the others.
func (j *join) collectSingles(own *side, probes []probe) []probe {
	other := own.other()
	rows, partners := j.pairs[own.number], j.pairs[other.number]
	for ; len(probes) > 0 && probes[0].next == 0 && probes[0].hits == 1 && len(rows) < j.BatchRows; probes = probes[1:] {
		p := &probes[0]
		low, high := own.reachOf(p.row)
		if low <= p.time && p.time <= high && (!other.hasBehind || other.arrival(int(p.partner)) <= high) {
			rows, partners = append(rows, p.row), append(partners, p.partner)
		}
	}
	j.pairs[own.number], j.pairs[other.number] = rows, partners
	return probes
}

// collect adds a candidate for each row in a probe's bucket that has its tag and a fitting time.
func (j *join) collect(own *side, p *probe) error {
	other := own.other()
	rows, partners := &j.pairs[own.number], &j.pairs[other.number]
	found, patience := len(*partners), crowdMisses
	low, high := own.reachOf(p.row)
	for partner := p.head - 1; partner >= 0; partner = other.links[partner].older - 1 {
		if other.links[partner].tag != p.tag {
			continue
		}
		switch t := other.time(int(partner)); {
		case t < low || t > high:
			if patience--; patience == 0 {
				return j.collectFromCrowd(own, p, partner, found)
			}
		case !other.hasBehind || other.arrival(int(partner)) <= high:
			patience += missesPerResult
			*rows, *partners = append(*rows, p.row), append(*partners, partner)
			if len(*rows) == j.BatchRows {
				if err := j.flush(); err != nil {
					return err
				}
				found = 0
			}
		}
	}
	slices.Reverse((*partners)[found:]) // chains run from the newest row; people expect arrival order
	return nil
}
