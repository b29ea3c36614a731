package join

import (
	"slices"

	"stsql/internal/state"
)

// probe is one row's search of one slice of time on the other side.
type probe struct {
	low, high int64
	row       int32
	tag       uint32
	// head is the newest row of the bucket, plus one. Its link and its time are fetched with it.
	head int32
	link link
	time int64
}

// probesAtOnce is few enough for the rows that they fetch to stay in the processor's cache.
const probesAtOnce = 256

// findPartners pairs some rows of a side, whose keys have hashes, with the other side's.
// The pairs are added or taken back, as weight says.
func (j *join) findPartners(own *side, rows []int32, hashes []uint64, weight int64) error {
	other := j.sides[1-own.number]
	if other.rows.Rows == 0 {
		return nil
	}
	j.weight = weight
	for len(hashes) > 0 {
		n := min(len(hashes), probesAtOnce)
		probes := other.fetchHeads(j.plan(own, rows[:n], hashes[:n]))
		for i := range probes {
			p := &probes[i]
			if p.link.tag != p.tag && p.link.older == 0 {
				continue
			}
			if err := j.collect(own, p); err != nil {
				return err
			}
		}
		rows, hashes = rows[n:], hashes[n:]
	}
	return j.flush()
}

// plan returns the probes of some rows, borrowed until the next call.
func (j *join) plan(own *side, rows []int32, hashes []uint64) []probe {
	other, probes := j.sides[1-own.number], j.probes[:0]
	for i, hash := range hashes {
		row := int(rows[i])
		if own.links[row].older == unlinked {
			continue
		}
		t := own.time(row)
		// A partner's bound must not be before this row's time, nor before its arrival watermark.
		low := max(max(t, own.arrival(row))-other.Reach, other.oldest)
		high := min(t+own.Reach, other.newest)
		for low <= high {
			slice := low >> j.sliceBits
			end := min(high, (slice+1)<<j.sliceBits-1)
			probes = append(probes, probe{low: low, high: end, row: int32(row), tag: state.Tag(state.Mix(hash, uint64(slice)))})
			low = end + 1
		}
	}
	j.probes = probes
	return probes
}

// fetchHeads drops the probes whose bucket is empty and fills in the others. Nearly every read here
// misses the cache; in loops with no branch on what is read, the processor waits for many at once.
func (s *side) fetchHeads(probes []probe) []probe {
	mask := uint32(len(s.heads) - 1)
	for i := range probes {
		probes[i].head = s.heads[probes[i].tag&mask]
	}
	kept := 0
	for _, p := range probes {
		probes[kept] = p
		kept += int(min(p.head, 1))
	}
	probes = probes[:kept]
	for i := range probes {
		p := &probes[i]
		p.link, p.time = s.links[p.head-1], s.time(int(p.head-1))
	}
	return probes
}

// collect adds a candidate for each row in a probe's bucket that has its tag and a fitting time.
func (j *join) collect(own *side, p *probe) error {
	other := j.sides[1-own.number]
	rows, partners := &j.pairs[own.number], &j.pairs[other.number]
	found, bound := len(*partners), own.time(int(p.row))+own.Reach
	for partner, patience := p.head-1, crowdMisses; ; {
		switch {
		case p.link.tag != p.tag:
		case p.time < p.low || p.time > p.high:
			if patience--; patience == 0 {
				return j.collectFromCrowd(own, p, partner, found)
			}
		case !other.hasBehind || other.arrival(int(partner)) <= bound:
			patience += missesPerResult
			*rows, *partners = append(*rows, p.row), append(*partners, partner)
			if len(*rows) == j.BatchRows {
				if err := j.flush(); err != nil {
					return err
				}
				found = 0
			}
		}
		if partner = p.link.older - 1; partner < 0 {
			break
		}
		if p.link = other.links[partner]; p.link.tag == p.tag {
			p.time = other.time(int(partner))
		}
	}
	slices.Reverse((*partners)[found:]) // chains run from the newest row; people expect arrival order
	return nil
}
