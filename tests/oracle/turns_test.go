package oracle

import (
	"cmp"
	"fmt"
	"slices"
)

// turnRules say how time passes for the operators that take each key's rows in turn.
type turnRules struct {
	// timed says that there is a watermark. Without one the clock counts, and it never gets far.
	timed bool
	// ends is false for an endless input, whose watermark has only gone past every timer.
	ends bool
	ttl  int64
}

// passed reports whether a span, unless it is 0, fits between the turns of two rows.
func (t turnRules) passed(span int64, from, to row) bool {
	return t.timed && span > 0 && turnOf(to)-turnOf(from) >= span
}

// forgets reports whether state_ttl has run out between two rows.
func (t turnRules) forgets(from, to row) bool { return t.ttl > 0 && t.passed(t.ttl+1, from, to) }

// closes reports whether what waits with a timeout has left by the end of the case.
func (t turnRules) closes(timeout int64) bool { return t.ends || t.timed && timeout+t.ttl > 0 }

func turnOf(r row) int64 { return r[streamTime].(stamp).turn }

func withTurn(r row, turn int64) row {
	s := r[streamTime].(stamp)
	r, s.turn = slices.Clone(r), turn
	r[streamTime] = s
	return r
}

func byTurn(rows []row) []row {
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(turnOf(a), turnOf(b)) })
	return rows
}

// byKey returns the rows of each key, in the order of the keys.
func byKey(rows []row, keys []expr) (groups [][]row) {
	last := ""
	for i, r := range sortedByAll(rows, keys) {
		if key := evalAll(keys, r).key(); i == 0 || key != last {
			groups, last = append(groups, nil), key
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], r)
	}
	return groups
}

// inTurn gives rows their turns. Its source has a stream's columns, and gives them in the order that breaks ties.
type inTurn struct {
	source
	timed bool
}

func (s inTurn) eval(t *tally) []row {
	rows := s.source.eval(t)
	for i, r := range rows {
		turn := int64(i)
		if s.timed {
			turn = r[streamTime].(stamp).orWatermark()
		}
		rows[i] = withTurn(r, turn)
	}
	return byTurn(rows)
}

// turnCall is what DEDUP and RESEQUENCE share. Their input and their output are in turn.
type turnCall struct {
	turnRules
	input source
	keys  []expr
}

func (c turnCall) call(p *printer, name, arguments string) string {
	key := listSQL(c.keys, ", ")
	if len(c.keys) > 1 {
		key = "(" + key + ")"
	}
	return fmt.Sprintf("%s(%s, key => %s%s)", name, c.input.from(p), key, arguments)
}

// spanArgument is empty for 0.
func spanArgument(name string, span int64) string {
	if span == 0 {
		return ""
	}
	return ", " + name + " => " + durationSQL(span)
}

type dedup struct {
	turnCall
	within int64
}

func (d dedup) from(p *printer) string { return d.call(p, "DEDUP", spanArgument("within", d.within)) }

func (d dedup) eval(t *tally) []row {
	kept, last := map[string]row{}, map[string]row{}
	return keep(d.input.eval(t), func(r row) bool {
		key := evalAll(d.keys, r).key()
		isFirst := kept[key] == nil || d.within > 0 && d.passed(d.within+1, kept[key], r) || d.within == 0 && d.forgets(last[key], r)
		if last[key] = r; isFirst {
			kept[key] = r
		}
		t.duplicates += rank(!isFirst)
		return isFirst
	})
}

// resequence adds the column gap.
type resequence struct {
	turnCall
	first, timeout int64
}

func (s resequence) from(p *printer) string {
	return s.call(p, "RESEQUENCE", fmt.Sprintf(", seq => seq, first => %d%s", s.first, spanArgument("timeout", s.timeout)))
}

func (s resequence) eval(t *tally) (rows []row) {
	for _, group := range byKey(s.input.eval(t), s.keys) {
		rows = append(rows, s.ofOneKey(group, t)...)
	}
	return byTurn(rows)
}

func (s resequence) ofOneKey(rows []row, t *tally) (out []row) {
	number := func(r row) int64 { return r[streamSeq].(int64) }
	var waiting []row // by number
	next, reached, last := s.first, turnOf(rows[0]), rows[0]
	release := func(givesUp func(row) bool) {
		for len(waiting) > 0 && (number(waiting[0]) == next || slices.ContainsFunc(waiting, givesUp)) {
			r := waiting[0]
			reached = max(reached, turnOf(r))
			out, waiting, next = append(out, append(withTurn(r, reached), number(r)-next)), waiting[1:], number(r)+1
		}
	}
	for _, r := range rows {
		isOverdue := func(waiter row) bool { return s.passed(cmp.Or(s.timeout, s.ttl), waiter, r) }
		if release(isOverdue); len(waiting) == 0 && s.forgets(last, r) {
			next = s.first
		}
		last = r
		at, repeats := slices.BinarySearchFunc(waiting, r, func(a, b row) int { return cmp.Compare(number(a), number(b)) })
		if repeats || number(r) < next {
			t.duplicates++
		} else {
			waiting = slices.Insert(waiting, at, r)
		}
		release(isOverdue)
	}
	release(func(row) bool { return s.closes(s.timeout) })
	return out
}

// countWindow groups rows that are in turn.
type countWindow struct {
	turnRules
	hop         bool
	slide, size int
	timeout     int64
}

func (w *countWindow) sql() string {
	if w.hop {
		return fmt.Sprintf("HOP(%d ROWS, %d ROWS)", w.slide, w.size)
	}
	return fmt.Sprintf("TUMBLE(%d ROWS%s)", w.size, spanArgument("timeout", w.timeout))
}

// groups returns the windows of one key's rows.
func (w *countWindow) groups(key row, rows []row) (groups []group) {
	var run []row
	show := func(upTo int, end int64) {
		if members := run[min(max(upTo-w.size, 0), len(run)):]; len(members) > 0 {
			groups = append(groups, group{slices.Concat(key, span{turnOf(members[0]), end}.bounds()), members})
		}
	}
	finish := func() {
		if n, unshown := len(run), len(run)%w.slide; unshown > 0 {
			end := turnOf(run[n-1]) + w.ttl + 1
			if w.timeout > 0 {
				end = turnOf(run[n-unshown]) + w.timeout
			}
			show(n-unshown+w.slide, end)
		}
		run = nil
	}
	for _, r := range rows {
		if n := len(run); n%w.slide > 0 && w.passed(w.timeout, run[n-n%w.slide], r) || n > 0 && w.timeout == 0 && w.forgets(run[n-1], r) {
			finish()
		}
		if run = append(run, r); len(run)%w.slide == 0 {
			show(len(run), turnOf(r)+1)
		}
	}
	if w.closes(w.timeout) {
		finish()
	}
	return groups
}

// scattered is a query with a lookup after it that adds nothing, but sends a key's rows to several partitions.
type scattered struct {
	query
	table, by string
}

func (s scattered) sql(p *printer) string {
	p.views = append(p.views, "CREATE TABLE "+s.table+" (x BIGINT PRIMARY KEY)", "INSERT INTO "+s.table+" VALUES (1), (2), (3)")
	return fmt.Sprintf("SELECT q.* FROM (%s) q LEFT JOIN %s ON x = %s", s.query.sql(p), s.table, s.by)
}
