package join

import (
	"cmp"
	"slices"
	"sort"
)

// A probe leaves its chain for a crowd once it has passed so many rows of its key in vain, and so many
// more for each partner. Tests lower them.
var crowdMisses, missesPerResult = 64, 4

// crowd is the rows of one key and slice of time, by time. It is made only for a hot key whose rows come in
// bursts, where a walk along the chain would pass many rows that are just out of reach.
type crowd struct {
	// runs are sorted, and each is over twice as long as the next, so there are few.
	runs [][]int32
	// head is that of the chain when rows were last added.
	head int32
	// gone counts how often a probe has met a row that was taken back.
	gone int
}

// crowdOf returns the crowd of a probe, with all the rows that are now in its chain.
func (s *side) crowdOf(p *probe) *crowd {
	c := s.crowds[p.tag]
	if c == nil || len(c.runs) > 0 && c.gone > len(c.runs[0]) {
		if c = new(crowd); s.crowds == nil {
			s.crowds = map[uint32]*crowd{}
		}
		s.crowds[p.tag] = c
	}
	var run []int32
	for next := p.head; next > c.head; next = s.links[next-1].older {
		if s.links[next-1].tag == p.tag {
			run = append(run, next-1)
		}
	}
	if c.head = max(c.head, p.head); len(run) == 0 {
		return c
	}
	for last := len(c.runs) - 1; last >= 0 && len(c.runs[last]) <= 2*len(run); last-- {
		run, c.runs = append(c.runs[last], run...), c.runs[:last]
	}
	times := s.times.Ints
	slices.SortFunc(run, func(a, b int32) int { return cmp.Compare(times[a], times[b]) })
	c.runs = append(c.runs, run)
	return c
}

// inReach returns the rows before end that have a probe's tag and a fitting time, the newest first.
// They are borrowed until the next call.
func (s *side) inReach(p *probe, low, high int64, end int32) []int32 {
	c, times, rows := s.crowdOf(p), s.times.Ints, s.reached[:0]
	for _, run := range c.runs {
		for _, row := range run[sort.Search(len(run), func(i int) bool { return times[run[i]] >= low }):] {
			if times[row] > high {
				break
			}
			if s.links[row].older == unlinked {
				c.gone++
			} else if row < end {
				rows = append(rows, row)
			}
		}
	}
	slices.Sort(rows)
	slices.Reverse(rows)
	s.reached = rows
	return rows
}

// collectFromCrowd is collect for the rows before end. The probe's candidates so far start at first.
func (j *join) collectFromCrowd(own *side, p *probe, end int32, first int) error {
	other := own.other()
	low, high := own.reachOf(p.row)
	rows, partners := &j.pairs[own.number], &j.pairs[other.number]
	for _, partner := range other.inReach(p, low, high, end) {
		if other.arrival(int(partner)) > high {
			continue
		}
		if *rows, *partners = append(*rows, p.row), append(*partners, partner); len(*rows) == j.BatchRows {
			if err := j.flush(); err != nil {
				return err
			}
			first = 0
		}
	}
	slices.Reverse((*partners)[first:])
	return nil
}
