package oracle

import (
	"cmp"
	"slices"
	"strings"
)

type window struct {
	time expr
	// A session's gap is its size, and the step of CUMULATE its slide.
	hop, cumulate, session bool
	slide, size, offset    int64
	lateness               int64
	// shownUpTo, if set, is the watermark up to which windows have a result so far.
	shownUpTo *int64
}

func (w *window) sql() string { return w.call(w.time.sql) }

// call writes the window with the arguments that come before its durations.
func (w *window) call(first string) string {
	name, args := "TUMBLE", []string{first}
	switch {
	case w.session:
		name = "SESSION"
	case w.hop:
		name, args = "HOP", append(args, durationSQL(w.slide))
	case w.cumulate:
		name, args = "CUMULATE", append(args, durationSQL(w.slide))
	}
	if args = append(args, durationSQL(w.size)); w.offset != 0 {
		args = append(args, durationSQL(w.offset))
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}

type span struct{ start, end int64 }

func (s span) bounds() row { return row{onTime(s.start), onTime(s.end), onTime(s.end - 1)} }

// spans returns the windows that count each of rows. Only sessions depend on keys.
func (w *window) spans(rows []row, keys []expr, t *tally) [][]span {
	stamps := each(rows, func(r row) stamp { return w.time.eval(r).(stamp) })
	spans := make([][]span, len(rows))
	if w.session {
		w.findSessions(spans, stamps, each(rows, func(r row) string { return evalAll(keys, r).key() }))
	}
	for i, s := range stamps {
		late := s.behind()
		if !w.session {
			all := w.covering(s.at)
			spans[i] = keep(all, func(one span) bool { return one.end+w.lateness > s.watermark })
			late = len(spans[i]) < len(all)
		}
		if late {
			t.lateInWindows++
		}
		if last := w.shownUpTo; last != nil {
			spans[i] = keep(spans[i], func(one span) bool { return one.end < *last || one.end == *last && !w.session })
		}
	}
	return spans
}

func (w *window) covering(at int64) (spans []span) {
	every := w.slide
	if w.cumulate {
		every = w.size
	}
	// Division rounds towards zero, so begin one too far on and skip what starts after the row.
	for start := ((at-w.offset)/every+1)*every + w.offset; start+w.size > at; start -= every {
		for end := start + w.size; start <= at && end > at; end -= w.slide {
			if spans = append(spans, span{start, end}); !w.cumulate {
				break
			}
		}
	}
	return spans
}

func (w *window) findSessions(spans [][]span, stamps []stamp, keys []string) {
	byKey := map[string][]int{}
	for i, s := range stamps {
		if !s.behind() {
			byKey[keys[i]] = append(byKey[keys[i]], i)
		}
	}
	for _, rows := range byKey {
		slices.SortFunc(rows, func(a, b int) int { return cmp.Compare(stamps[a].at, stamps[b].at) })
		for len(rows) > 0 {
			n := 1
			for n < len(rows) && stamps[rows[n]].at-stamps[rows[n-1]].at <= w.size {
				n++
			}
			for _, i := range rows[:n] {
				spans[i] = []span{{stamps[rows[0]].at, stamps[rows[n-1]].at + w.size}}
			}
			rows = rows[n:]
		}
	}
}

// windowRows is a window as a table function.
type windowRows struct {
	source    source
	window    *window
	partition []expr
	asFlink   bool
}

func (w windowRows) from(p *printer) string {
	input := w.source.from(p)
	if len(w.partition) > 0 {
		input += " PARTITION BY (" + listSQL(w.partition, ", ") + ")"
	}
	if w.asFlink {
		return "TABLE(" + w.window.call("TABLE "+input+", DESCRIPTOR("+w.window.time.sql+")") + ")"
	}
	return w.window.call(input + ", " + w.window.time.sql)
}

func (w windowRows) eval(t *tally) (out []row) {
	rows := w.source.eval(t)
	for i, spans := range w.window.spans(rows, w.partition, t) {
		for _, s := range spans {
			out = append(out, slices.Concat(rows[i], s.bounds()))
		}
	}
	if len(out) > maxRows {
		t.tooLarge = true
		return nil
	}
	return out
}
