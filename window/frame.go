package window

import (
	"stsql/internal/aggregate"
	"stsql/internal/column"
)

// frame is one aggregate function over the panes of the current window, for each slot of a slider.
type frame interface {
	reset()
	grow(slots int)
	// add takes the partial results of a pane that enters and will leave after window last.
	add(slots []int32, state []*column.Vector, how arrival, last int64)
	// remove takes those of a pane that leaves.
	remove(slots []int32, state []*column.Vector)
	// prepare gets ready to finish slots for a window; then include is given each straggler.
	prepare(window int64, slots []int32)
	include(slots []int32, state []*column.Vector)
	// current has the prepared window's state, with a group for each slot.
	current() aggregate.Accumulator
	bytes() int
}

// arrival says how a pane enters a frame.
type arrival int

const (
	byLeaving    arrival = iota // in a rebuild, after all panes that leave later
	untilRebuild                // to stay at least until the next rebuild
	straggling                  // to leave before that
)

func newFrame(fn aggregate.Function) frame {
	if fn.Retracts {
		return runningFrame{fn.New()}
	}
	return &stackedFrame{front: fn.New(), back: fn.New(), window: fn.New(), partials: column.NewBatch(fn.State)}
}

// runningFrame adds a pane when it enters and subtracts it when it leaves.
type runningFrame struct{ total aggregate.Accumulator }

func (f runningFrame) reset()                            { f.total.Reset() }
func (f runningFrame) grow(slots int)                    { f.total.Grow(slots) }
func (f runningFrame) current() aggregate.Accumulator    { return f.total }
func (f runningFrame) bytes() int                        { return f.total.Bytes() }
func (f runningFrame) prepare(int64, []int32)            {}
func (f runningFrame) include([]int32, []*column.Vector) {}

func (f runningFrame) add(slots []int32, state []*column.Vector, _ arrival, _ int64) {
	f.total.Merge(slots, state, 1)
}

func (f runningFrame) remove(slots []int32, state []*column.Vector) { f.total.Merge(slots, state, -1) }

// stackedFrame serves functions that cannot subtract, such as MAX. For each slot, the panes from
// the last rebuild form a stack in which each node totals its pane and all below, which leave later.
// Newer panes are totalled in back. So a window is the top of the stack merged with back.
type stackedFrame struct {
	front, back, window aggregate.Accumulator
	nodes               []node  // the groups of front; node 0 is empty and below all others
	tops                []int32 // for each slot

	partials   *column.Batch
	from, into []int32
}

type node struct {
	last  int64
	below int32
}

func (f *stackedFrame) reset() {
	f.front.Reset()
	f.back.Reset()
	f.window.Reset()
	f.nodes, f.tops = append(f.nodes[:0], node{}), f.tops[:0]
}

func (f *stackedFrame) grow(slots int) {
	f.tops = column.Extend(f.tops, slots)
	f.back.Grow(slots)
}

func (f *stackedFrame) add(slots []int32, state []*column.Vector, how arrival, last int64) {
	switch how {
	case untilRebuild:
		f.back.Merge(slots, state, 1)
	case byLeaving:
		f.from = column.Gather(f.from[:0], f.tops, slots)
		f.into = column.Sequence(f.into, len(f.nodes), len(f.nodes)+len(slots))
		for i, slot := range slots {
			f.nodes, f.tops[slot] = append(f.nodes, node{last, f.from[i]}), f.into[i]
		}
		f.front.Grow(len(f.nodes))
		f.merge(f.front, f.into, f.front, f.from)
		f.front.Merge(f.into, state, 1)
	}
}

func (f *stackedFrame) merge(dst aggregate.Accumulator, into []int32, src aggregate.Accumulator, from []int32) {
	f.partials.Reset()
	src.Export(from, f.partials.Columns)
	dst.Merge(into, f.partials.Columns, 1)
}

func (f *stackedFrame) remove([]int32, []*column.Vector) {}

func (f *stackedFrame) prepare(window int64, slots []int32) {
	for _, slot := range slots {
		for f.tops[slot] != 0 && f.nodes[f.tops[slot]].last < window {
			f.tops[slot] = f.nodes[f.tops[slot]].below
		}
	}
	f.from = column.Gather(f.from[:0], f.tops, slots)
	f.window.Reset()
	f.window.Grow(len(f.tops))
	f.merge(f.window, slots, f.front, f.from)
	f.merge(f.window, slots, f.back, slots)
}

func (f *stackedFrame) include(slots []int32, state []*column.Vector) {
	f.window.Merge(slots, state, 1)
}

func (f *stackedFrame) current() aggregate.Accumulator { return f.window }

func (f *stackedFrame) bytes() int {
	return f.front.Bytes() + f.back.Bytes() + f.window.Bytes() + 16*len(f.nodes) + 4*len(f.tops)
}
