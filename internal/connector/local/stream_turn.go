package local

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/store"
)

// streamTurn is what one transaction does to a stream. Its steps work on drafts, which become the
// stream's own if it commits. It implements store.Turn.
type streamTurn struct {
	stream *Stream
	steps  []func(*streamTurn) error

	head        streamHead
	headChanged bool
	layout      layout
	limits      limits
	logs        []*log
	drafts      []*draft
	draftOf     map[*log]*draft
}

// draft is the changes to one split.
type draft struct {
	log      *log
	state    logState
	appender *appender // of a partition
	grown    []segment // of which the first may be one that the split has
	marks    []mark
	// The first so many of the split's segments and marks go, or all of the split.
	goneSegments, goneMarks int
	gone                    bool
}

func (t *streamTurn) draft(l *log) *draft {
	if t.draftOf[l] == nil {
		t.draftOf[l] = &draft{log: l, state: l.state}
		t.drafts = append(t.drafts, t.draftOf[l])
	}
	return t.draftOf[l]
}

func (t *streamTurn) addLog(l *log) {
	l.id, t.logs = t.head.Splits, append(slices.Clip(t.logs), l)
	t.head.Splits, t.headChanged = t.head.Splits+1, true
}

// endSplitOf ends the split that a writer has, if any.
func (t *streamTurn) endSplitOf(writer string) {
	for _, l := range t.logs {
		if l.partition == noPartition && l.state.Writer == writer && !l.state.Ended {
			t.draft(l).state.Ended = true
		}
	}
}

func (d *draft) append(rows *column.Batch) (err error) {
	if d.appender == nil {
		if d.appender, err = newAppender(d.log); err != nil {
			return err
		}
	}
	d.state.End += int64(rows.Rows)
	return d.appender.append(rows, noWatermark)
}

func (d *draft) mark(watermark int64) {
	stored, _ := markAt(d.log.marks, d.state.End)
	if drafted, _ := markAt(d.marks, d.state.End); watermark > max(stored, drafted) {
		d.marks = append(d.marks, mark{d.state.End, watermark})
	}
}

func (t *streamTurn) Prepare(txn *store.Txn) error {
	s := t.stream
	s.committing.Lock()
	t.head, t.layout, t.limits, t.logs, t.draftOf = s.head, s.layout, s.limits, s.logs, map[*log]*draft{}
	for _, step := range t.steps {
		if err := step(t); err != nil {
			return err
		}
	}
	s.commits++
	for _, d := range t.drafts {
		if d.appender != nil {
			d.grown = d.appender.take()
			keep(txn, d.grown)
		}
		d.number(s.commits)
	}
	t.trim()
	if t.headChanged = t.headChanged || !s.headStored && len(t.drafts) > 0; t.headChanged {
		txn.Put(s.prefix+"stream", t.head)
	}
	for _, d := range t.drafts {
		d.store(txn)
	}
	return nil
}

func keep(txn *store.Txn, segments []segment) {
	for _, s := range segments {
		txn.Keep(s.file, s.Bytes)
	}
}

// continues reports whether the first segment that has grown is the last that the split has.
func (d *draft) continues() bool {
	n := len(d.log.segments)
	return n > 0 && len(d.grown) > 0 && d.log.segments[n-1].Start == d.grown[0].Start
}

func (d *draft) number(commit int64) {
	for i := range d.grown {
		d.grown[i].FirstCommit, d.grown[i].LastCommit = commit, commit
	}
	if d.continues() {
		d.grown[0].FirstCommit = d.log.segments[len(d.log.segments)-1].FirstCommit
	}
}

func (d *draft) store(txn *store.Txn) {
	l := d.log
	txn.Put(l.key(), d.state)
	for _, s := range l.segments[:d.goneSegments] {
		txn.Unset(l.segmentKeys() + hex(s.Start))
		txn.Remove(s.file)
	}
	for _, m := range l.marks[:d.goneMarks] {
		txn.Unset(l.markKeys() + hex(m.offset))
	}
	for _, s := range d.grown {
		txn.Put(l.segmentKeys()+hex(s.Start), s.segmentState)
	}
	for _, m := range d.marks {
		txn.Put(l.markKeys()+hex(m.offset), m.watermark)
	}
	if d.gone {
		txn.Unset(l.key())
		txn.Delete(l.markKeys())
	}
}

func (t *streamTurn) End(committed bool) {
	s := t.stream
	defer s.committing.Unlock()
	s.mutex.Lock()
	if committed {
		t.apply()
	} else {
		for _, d := range t.drafts {
			for i := range d.goneSegments {
				d.log.segments[i].leaving = false
			}
		}
	}
	s.mutex.Unlock()
	for _, d := range t.drafts {
		if d.appender != nil {
			d.appender.close()
		}
	}
}

func (t *streamTurn) apply() {
	s := t.stream
	splitsChanged := s.head.Splits != t.head.Splits
	s.head, s.layout, s.limits, s.logs, s.headStored = t.head, t.layout, t.limits, t.logs, s.headStored || t.headChanged
	for _, d := range t.drafts {
		splitsChanged = splitsChanged || d.state.Ended != d.log.state.Ended
		if d.apply(); d.gone {
			s.logs = slices.DeleteFunc(s.logs, func(l *log) bool { return l == d.log })
		}
	}
	if !splitsChanged {
		return
	}
	for listing := range s.listings {
		if listing.follows {
			listing.request.Wake()
		}
	}
	for _, partition := range s.logs[:s.head.Partitions] {
		partition.wakeCursors() // it may be idle now
	}
}

func (d *draft) apply() {
	l := d.log
	if d.continues() {
		l.segments = l.segments[:len(l.segments)-1]
	}
	l.segments, l.marks = append(slices.Delete(l.segments, 0, d.goneSegments), d.grown...), l.marks[d.goneMarks:]
	for _, m := range d.marks {
		if n := len(l.marks); n > 0 && l.marks[n-1].offset == m.offset {
			l.marks = l.marks[:n-1]
		}
		l.marks = append(l.marks, m)
	}
	if l.state != d.state || len(d.marks) > 0 {
		l.state = d.state
		l.wakeCursors()
	}
}
