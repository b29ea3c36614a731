package source

import (
	"cmp"
	"container/heap"
	"slices"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/diag"
	"stsql/internal/operator"
)

// maxEndedSplits is how many splits that have ended a following scan still reports on.
const maxEndedSplits = 1000

func (r *Reader) list(scan *Scan) (err error) {
	if scan.watermark == operator.End {
		return nil // it had ended when it was saved
	}
	request := connector.Request{
		Inferred: scan.Inferred, BatchRows: scan.Context.BatchRows, Zone: r.Zone, Follow: r.Follow, Background: r.Saves,
		Resume: scan.resume, Held: scan.Held, Notices: &scan.notices, Ranges: rangesOf(scan.Filter),
		Wake: func() {
			scan.relist.Store(true)
			r.Wake()
		},
	}
	for _, field := range scan.Fields {
		request.Fields = append(request.Fields, column.Field{Name: field.Name, Type: field.Type()})
	}
	listing, err := scan.Source.List(request)
	if err != nil {
		return err
	}
	if scan.listing = listing; scan.activeAt == 0 {
		scan.activeAt = r.now
	}
	return r.addSplits(scan)
}

func (r *Reader) addSplits(scan *Scan) error {
	splits, more, err := scan.listing.Splits()
	if err != nil {
		return err
	}
	for _, each := range splits {
		s := &split{Split: each, scan: scan, number: scan.count, latest: operator.Start, quietSince: r.now}
		_, s.unit = each.Size()
		s.wake = func() {
			s.woken.Store(true)
			r.Wake()
		}
		if !s.recall() {
			scan.count, r.changed = scan.count+1, true
			if scan.Watermark != nil && len(splits) > 1 && !s.Live() {
				s.latest = r.peek(s)
			}
		}
		if s.Live() && slices.ContainsFunc(r.unstarted, func(other *split) bool { return other.Name() == s.Name() }) {
			return diag.Errorf("a query can read %s only once, since it is a pipe", s.Name()).Hintf("save it in a file, and read that")
		}
		heap.Push(&scan.ready, s)
		r.unstarted, scan.listed = append(r.unstarted, s), append(scan.listed, s)
		if r.Saves {
			scan.unsaved = append(scan.unsaved, s)
		}
	}
	scan.listsMore = more
	for i := range scan.remembered {
		scan.remembered[i].State, scan.remembered[i].Backlog = Finished, 0
	}
	if excess := len(scan.listed) - len(scan.ready) - len(scan.waiting) - maxEndedSplits; excess > 0 {
		scan.listed = slices.DeleteFunc(scan.listed, func(s *split) bool {
			if s.status.State != connector.Ended {
				return false
			}
			excess--
			return excess >= 0
		})
	}
	slices.SortStableFunc(r.unstarted, func(a, b *split) int { return cmp.Compare(a.latest, b.latest) })
	scan.updateWatermark(r.Follow)
	return nil
}

func (s *Scan) closeListing() {
	if s.listing != nil {
		s.listing.Close()
	}
	s.listing, s.listsMore = nil, false
}

// peek returns the time of a split's first row, or operator.Start. Errors wait for the real read.
func (r *Reader) peek(s *split) int64 {
	trial := &split{Split: s.Split, scan: s.scan, wake: func() {}}
	defer trial.close()
	c := s.scan.newChunk()
	defer s.scan.recycle(c)
	if block, _, err := trial.next(false); err == nil && block != nil {
		r.decode(trial, c, block)
	}
	return c.first
}

// poll takes note of the wake-ups since the last step.
func (r *Reader) poll() error {
	for _, scan := range r.scans {
		if scan.relist.Swap(false) && scan.listsMore {
			if err := r.addSplits(scan); err != nil {
				return err
			}
		}
		scan.waiting = slices.DeleteFunc(scan.waiting, func(s *split) bool {
			if !s.woken.Swap(false) {
				return false
			}
			heap.Push(&scan.ready, s)
			return true
		})
		if scan.hasEnded() {
			scan.watermark = operator.End
		}
	}
	return nil
}
