package oracle

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// event is a row for the operators that take each key's rows in turn. Times are in seconds.
type event struct {
	keys         [2]int
	id, seq, gap int
	// turn is its time or, with no watermark, its position.
	turn int
}

// turnRules is what a case fixes for all its operators.
type turnRules struct {
	// timed says that there is a watermark. Without one the clock counts, and it stands still.
	timed bool
	// ends is false for a job, whose watermark has only gone past every timer.
	ends bool
	ttl  int
	// dropped counts the duplicates.
	dropped int
}

// passed reports whether a span, unless it is 0, fits between two turns.
func (r *turnRules) passed(span, from, to int) bool { return r.timed && span > 0 && to-from >= span }

// forgets reports whether state_ttl has run out between two turns.
func (r *turnRules) forgets(from, to int) bool { return r.ttl > 0 && r.passed(r.ttl+1, from, to) }

// closes reports whether what waits with a timeout has left by the end of the case.
func (r *turnRules) closes(timeout int) bool { return r.ends || r.timed && timeout+r.ttl > 0 }

func eventsByKey(events []event, key int) (groups [][]event) {
	found := map[int][]event{}
	for _, e := range events {
		found[e.keys[key]] = append(found[e.keys[key]], e)
	}
	return each(slices.Sorted(maps.Keys(found)), func(k int) []event { return found[k] })
}

func (r *turnRules) dedup(events []event, key, within int) (kept []event) {
	first, last := map[int]int{}, map[int]int{}
	for _, e := range events {
		k := e.keys[key]
		since, seen := first[k]
		if !seen || within > 0 && r.passed(within+1, since, e.turn) || within == 0 && r.forgets(last[k], e.turn) {
			first[k], kept = e.turn, append(kept, e)
		} else {
			r.dropped++
		}
		last[k] = e.turn
	}
	return kept
}

func (r *turnRules) resequence(events []event, key, first, timeout int) (out []event) {
	for _, group := range eventsByKey(events, key) {
		var waiting []event // by number
		next, reached, last := first, 0, group[0].turn
		release := func(givesUp func(event) bool) {
			for len(waiting) > 0 && (waiting[0].seq == next || slices.ContainsFunc(waiting, givesUp)) {
				e := waiting[0]
				reached = max(reached, e.turn)
				e.gap, e.turn, next = e.seq-next, reached, e.seq+1
				out, waiting = append(out, e), waiting[1:]
			}
		}
		for _, e := range group {
			isOverdue := func(w event) bool { return r.passed(cmp.Or(timeout, r.ttl), w.turn, e.turn) }
			if release(isOverdue); len(waiting) == 0 && r.forgets(last, e.turn) {
				next = first
			}
			last = e.turn
			if at, repeats := slices.BinarySearchFunc(waiting, e.seq, func(w event, seq int) int { return w.seq - seq }); repeats || e.seq < next {
				r.dropped++
			} else {
				waiting = slices.Insert(waiting, at, e)
			}
			release(isOverdue)
		}
		release(func(event) bool { return r.closes(timeout) })
	}
	slices.SortStableFunc(out, func(a, b event) int { return a.turn - b.turn })
	return out
}

const countResults = "COUNT(*) AS n, SUM(id) AS total, MIN(id) AS least, MAX(seq) AS most, COUNT(DISTINCT seq) AS numbers"

// countWindows returns the key and the countResults of each window.
func (r *turnRules) countWindows(events []event, key, slide, size, timeout int) (out [][]string) {
	for _, group := range eventsByKey(events, key) {
		var run []event
		show := func(end int) {
			if rows := run[min(max(end-size, 0), len(run)):]; len(rows) > 0 {
				out = append(out, summary(rows, key))
			}
		}
		finish := func() {
			if len(run)%slide > 0 {
				show((len(run)/slide + 1) * slide)
			}
			run = nil
		}
		for _, e := range group {
			if n := len(run); n%slide > 0 && r.passed(timeout, run[n-n%slide].turn, e.turn) || n > 0 && timeout == 0 && r.forgets(run[n-1].turn, e.turn) {
				finish()
			}
			if run = append(run, e); len(run)%slide == 0 {
				show(len(run))
			}
		}
		if r.closes(timeout) {
			finish()
		}
	}
	return out
}

func summary(rows []event, key int) []string {
	ids, numbers := each(rows, func(e event) int { return e.id }), each(rows, func(e event) int { return e.seq })
	total := 0
	for _, id := range ids {
		total += id
	}
	slices.Sort(numbers)
	return numerals(rows[0].keys[key], len(rows), total, slices.Min(ids), slices.Max(numbers), len(slices.Compact(numbers)))
}

func numerals(numbers ...int) []string {
	return each(numbers, func(n int) string { return fmt.Sprint(n) })
}
