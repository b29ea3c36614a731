package generator

// log numbers the events that arrive from some instant on.
type log struct {
	cycle *cycle
	// opening is the first rows, if they differ from the cycle's. The rest follow from its position first.
	opening []event
	first   int64
}

func newLog(c *cycle, start int64) *log { return &log{cycle: c, first: c.position(start)} }

// dropOrdersBefore leaves out the events of orders that were placed before the log's start.
// Without that, a short run of deliveries would have no order in common with a short run of orders.
// It keeps a few minutes of events in memory, so it is only for the default rate.
func (l *log) dropOrdersBefore(start int64) {
	firstOrder := l.cycle.firstOrder(start)
	for end := l.cycle.position(start + l.cycle.period/cycleOrders + l.cycle.longest + 1); l.first < end; l.first++ {
		if e := l.cycle.at(l.first); e.order >= firstOrder {
			l.opening = append(l.opening, e)
		}
	}
}

func (l *log) at(row int64) event {
	if row < int64(len(l.opening)) {
		return l.opening[row]
	}
	return l.cycle.at(l.first + row - int64(len(l.opening)))
}

// arrivedBy returns how many rows of a log with no opening have arrived at an instant.
func (l *log) arrivedBy(instant int64) int64 { return max(l.cycle.position(instant+1)-l.first, 0) }

// read fills out with the orders or, if asked, the times of the rows from row on, a stride apart.
// It is at in a loop, without a division for each row.
func (l *log) read(out []int64, row, stride int64, times bool) {
	pick := func(e event) int64 {
		if times {
			return e.time
		}
		return e.order
	}
	for ; len(out) > 0 && row < int64(len(l.opening)); out, row = out[1:], row+stride {
		out[0] = pick(l.opening[row])
	}
	events, n := l.cycle.events, int64(len(l.cycle.events))
	position := l.first + row - int64(len(l.opening))
	step := pick(l.cycle.shift(event{}, 1))
	base, index := position/n*step, position%n
	for i := range out {
		out[i] = base + pick(events[index])
		for index += stride; index >= n; index -= n {
			base += step
		}
	}
}
