package join

import (
	"slices"
	"sync"

	"stsql/internal/column"
)

// Matches counts how the rows of a join fare, for diagnosis. The zero value is ready, and it is
// safe for concurrent use. Its counts are those at the end of each partition's last step.
type Matches struct {
	mu      sync.Mutex
	tallies [2]tally
	sample  *sample // nil unless the join has a time bound
}

// Report is how the rows of a join have fared. Rows that were taken back do not count.
type Report struct {
	// Right is zero for a lookup and with Last. If the right input is broadcast, it counts each copy of a row.
	Left, Right Fates
	// Wider has some wider time bounds, the narrowest first. It is empty if the join has none.
	Wider []Widening
}

// Fates counts the rows of one side.
type Fates struct {
	// Known is the rows that have a partner, which are Matched, or have expired or ended with none.
	Known, Matched int64
	// Waiting is the other rows.
	Waiting int64
	// NullKeys is how many of all these have a NULL key.
	NullKeys int64
}

// Widening says that about More left rows that have no partner would have one, among the rows
// seen so far, if the bound were WITHIN (Before, After).
type Widening struct {
	Before, After int64
	More          int64
}

// tally counts rows, or a change in their numbers. Those neither waiting nor missed are matched.
type tally struct{ rows, waiting, missed, nullKeys int64 }

func (t tally) fates() Fates {
	return Fates{Known: t.rows - t.waiting, Matched: t.rows - t.waiting - t.missed, Waiting: t.waiting, NullKeys: t.nullKeys}
}

// Report returns the counts. It joins a sample of some thousand rows again for each wider bound,
// so it is not for every step.
func (m *Matches) Report() Report {
	m.mu.Lock()
	left, right, sample := m.tallies[0], m.tallies[1], m.sample
	m.mu.Unlock()
	report := Report{Left: left.fates(), Right: right.fates()}
	if sample != nil {
		report.Wider = sample.widenings(left.waiting + left.missed)
	}
	return report
}

// Reset sets the counts to those of an earlier Report.
func (m *Matches) Reset(left, right Fates) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i, f := range []Fates{left, right} {
		m.tallies[i] = tally{rows: f.Known + f.Waiting, waiting: f.Waiting, missed: f.Known - f.Matched, nullKeys: f.NullKeys}
	}
}

// Counts is Report without the wider bounds, and is cheap.
func (m *Matches) Counts() (left, right Fates) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.tallies[0].fates(), m.tallies[1].fates()
}

// describe is called by each partition before it has any rows.
func (m *Matches) describe(spec Spec) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.sample == nil && spec.Left.Time != nil {
		m.sample = newSample(spec)
	}
}

// take moves what one partition has counted for a side into the total.
func (m *Matches) take(side int, t *tally) {
	if *t == (tally{}) {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	total := &m.tallies[side]
	*total = tally{total.rows + t.rows, total.waiting + t.waiting, total.missed + t.missed, total.nullKeys + t.nullKeys}
	*t = tally{}
}

// observe counts rows that are added or taken back, and whose keys have just been hashed.
func (s *side) observe(b *column.Batch, weight int64) {
	m := s.join.matches
	if m == nil {
		return
	}
	s.tally.rows += weight * int64(b.Rows)
	if slices.ContainsFunc(s.newKeys, func(v *column.Vector) bool { return len(v.Nulls) > 0 }) {
		for row := range b.Rows {
			if hasNull(s.newKeys, row) {
				s.tally.nullKeys += weight
			}
		}
	}
	if m.sample != nil {
		s.sampled = m.sample.offer(s.sampled, s.number, b, s.hashes)
	}
}

func hasNull(vectors []*column.Vector, row int) bool {
	for _, v := range vectors {
		if v.IsNull(row) {
			return true
		}
	}
	return false
}
