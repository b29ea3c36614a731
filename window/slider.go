package window

import (
	"cmp"
	"slices"

	"stsql/internal/column"
	"stsql/internal/group"
	"stsql/internal/operator"
	"stsql/internal/state"
)

// slider keeps each key's aggregates for one window and moves them on to the next, at a cost that
// does not grow with the number of panes in a window.
//
// Once in every window's length it starts again from the panes. That forgets keys that have gone
// quiet, and lets stacked aggregates order the panes by when they leave.
type slider struct {
	spec   group.Spec
	panes  *panes
	grid   Series
	frames []frame

	keys *state.KeyTable // numbers the slots
	// counts has, for each slot, its key's rows in the window if rows can be taken back, and else its panes.
	counts    []int64
	leaving   map[int64][]*pane
	rebuildAt int64
	// stragglers are panes of behind rows that entered after a rebuild and leave before the next.
	stragglers []*pane
	active     []int32
}

func newSlider(spec group.Spec, panes *panes, grid Series) *slider {
	s := &slider{
		spec: spec, panes: panes, grid: grid, rebuildAt: operator.Start,
		keys: state.NewKeyTable(spec.Keys[:len(spec.Keys)-2]), leaving: map[int64][]*pane{},
	}
	for i := range spec.Functions {
		s.frames = append(s.frames, newFrame(spec.Function(i)))
	}
	return s
}

func (s *slider) isEmpty() bool { return s == nil || len(s.leaving) == 0 }

// panesInWindow lists the panes that have entered and not left, those that leave last first.
// A nil slider has none.
func (s *slider) panesInWindow() []*pane {
	if s == nil {
		return nil
	}
	var all []*pane
	for _, panes := range s.leaving {
		all = append(all, panes...)
	}
	slices.SortFunc(all, func(a, b *pane) int { return cmp.Or(cmp.Compare(b.last, a.last), cmp.Compare(a.first, b.first)) })
	return all
}

// enter makes window the current one and returns the slots of the keys that have rows in it.
func (s *slider) enter(window int64) []int32 {
	rebuild := window >= s.rebuildAt
	for p := s.panes.take(window); p != nil; p = s.panes.take(window) {
		s.leaving[p.last] = append(s.leaving[p.last], p)
		switch {
		case rebuild:
		case p.last >= s.rebuildAt-1:
			s.add(p, untilRebuild)
		default:
			s.stragglers = append(s.stragglers, p)
			s.add(p, straggling)
		}
	}
	if rebuild {
		s.rebuild(window)
	}
	s.stragglers = slices.DeleteFunc(s.stragglers, func(p *pane) bool { return p.last < window })
	s.active = s.active[:0]
	for slot, count := range s.counts {
		if count > 0 {
			s.active = append(s.active, int32(slot))
		}
	}
	for _, f := range s.frames {
		f.prepare(window, s.active)
	}
	for _, p := range s.stragglers {
		s.eachState(p, frame.include)
	}
	return s.active
}

func (s *slider) reset() {
	s.keys.Reset()
	s.counts, s.stragglers, s.rebuildAt = s.counts[:0], nil, operator.Start
	for _, f := range s.frames {
		f.reset()
	}
}

func (s *slider) rebuild(window int64) {
	s.reset()
	s.rebuildAt = s.grid.Beyond(window)
	for _, p := range s.panesInWindow() {
		s.add(p, byLeaving)
	}
}

func (s *slider) add(p *pane, how arrival) {
	p.slots = p.slots[:0]
	s.panes.export([]*pane{p}, func(partials *column.Batch) {
		slots := s.keys.Insert(partials.Columns[:len(s.spec.Keys)-2], partials.Rows)
		p.slots = append(p.slots, slots...)
		s.counts = column.Extend(s.counts, s.keys.Len())
		for i, f := range s.frames {
			f.grow(s.keys.Len())
			f.add(slots, s.spec.StateOf(partials, i), how, p.last)
		}
	})
	s.count(p, 1)
}

func (s *slider) count(p *pane, sign int64) {
	for i, slot := range p.slots {
		s.counts[slot] += sign * s.panes.table.Weight(p.groups[i])
	}
}

// leave drops the panes whose last window is this one.
func (s *slider) leave(window int64) {
	for _, p := range s.leaving[window] {
		s.count(p, -1)
		s.eachState(p, frame.remove)
		s.panes.table.Drop(p.groups)
	}
	if delete(s.leaving, window); s.isEmpty() {
		s.reset()
	}
}

// eachState calls apply with each frame and its part of a pane that has entered.
func (s *slider) eachState(p *pane, apply func(f frame, slots []int32, state []*column.Vector)) {
	slots := p.slots
	s.panes.export([]*pane{p}, func(partials *column.Batch) {
		for i, f := range s.frames {
			apply(f, slots[:partials.Rows], s.spec.StateOf(partials, i))
		}
		slots = slots[partials.Rows:]
	})
}

// finish fills one empty vector for each function with the current window's results.
func (s *slider) finish(slots []int32, out []*column.Vector) []column.Fault {
	var faults []column.Fault
	for i, f := range s.frames {
		faults = append(faults, f.current().Finish(slots, out[i])...)
	}
	return column.FirstFaults(faults)
}

// export fills an empty batch with partial results that span just the current window.
func (s *slider) export(window int64, slots []int32, partials *column.Batch) {
	keys := s.keys.Keys.Columns
	for i, key := range keys {
		partials.Columns[i].AppendRows(key, slots)
	}
	first, last := partials.Columns[len(keys)], partials.Columns[len(keys)+1]
	for range slots {
		first.Ints, last.Ints = append(first.Ints, window), append(last.Ints, window)
	}
	for i, f := range s.frames {
		f.current().Export(slots, s.spec.StateOf(partials, i))
	}
	if s.spec.Retracts {
		rows := s.spec.RowsOf(partials)
		rows.Ints = column.Gather(rows.Ints, s.counts, slots)
	}
	partials.Rows = len(slots)
}

func (s *slider) bytes() int {
	size := s.keys.Bytes() + 8*len(s.counts)
	for _, f := range s.frames {
		size += f.bytes()
	}
	return size
}
