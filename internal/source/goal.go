package source

import (
	"slices"

	"stsql/internal/connector"
)

// goal is how far a split has to be read for someone who waits.
type goal struct {
	// stale counts the chunks that were requested too early to tell where the split ends.
	stale int
	// end is that position, once it is known.
	end   int64
	known bool
}

// Aim makes the reader look afresh at the sources for which wanted is true. Reached then tells
// when all that they hold now has been admitted. A pipe holds all that will ever come through it.
func (r *Reader) Aim(wanted func(connector.Source) bool) error {
	for _, scan := range r.scans {
		if !wanted(scan.Source) {
			continue
		}
		if scan.listsMore {
			if err := r.addSplits(scan); err != nil {
				return err
			}
		}
		for _, s := range slices.Concat(scan.ready, scan.waiting) {
			r.dropGoal(s)
			s.goal, r.goals = &goal{stale: len(s.queue)}, r.goals+1
			if polled, ok := s.Split.(connector.Polled); ok {
				polled.Poll()
			}
			s.woken.Store(true)
		}
	}
	return nil
}

// Reached reports whether the last Aim has been met.
func (r *Reader) Reached() bool {
	return r.goals == 0 && !slices.ContainsFunc(r.scans, (*Scan).isEnding)
}

func (r *Reader) checkGoal(s *split) {
	switch g := s.goal; {
	case g == nil || s.Live():
	case g.stale > 0:
		if g.stale--; len(s.queue) == 0 {
			s.wake()
		}
	case s.status.Fault != nil || s.status.Stale:
	case !s.hasMore() || g.known && s.status.Position > g.end && !s.status.Midway:
		r.dropGoal(s)
	case !g.known:
		g.end, g.known = s.status.Position+s.status.Backlog, true
	}
}

func (r *Reader) dropGoal(s *split) {
	if s.goal != nil {
		s.goal, r.goals = nil, r.goals-1
	}
}
