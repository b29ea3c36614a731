package oracle

import "math"

// mode is when a continuous query shows its results.
type mode string

const (
	prompt mode = "no EMIT"
	final  mode = "EMIT FINAL"
	early  mode = "EMIT CHANGES"
	paced  mode = "EMIT CHANGES EVERY 5 SECONDS"
)

func (m mode) clause() string {
	if m == prompt {
		return ""
	}
	return "\n" + string(m)
}

func (m mode) isEarly() bool { return m == early || m == paced }

// traits is what a continuous query may do. Each one rules out a check.
type traits struct {
	// updates says that rows may be taken back, waits that they may wait for a watermark,
	// and needsEnd that they may wait for the end of the input.
	updates, waits, needsEnd bool
	// looksUp says that the result depends on when rows are read.
	looksUp bool
}

func (t traits) with(other traits) traits {
	return traits{t.updates || other.updates, t.waits || other.waits, t.needsEnd || other.needsEnd, t.looksUp || other.looksUp}
}

// changing returns the traits of a result that any later row may change.
func (t traits) changing(m mode) traits {
	t.updates, t.needsEnd = m != final, t.needsEnd || m == final
	return t
}

// traitsOf takes a query or a source.
func traitsOf(node any, m mode) (t traits) {
	switch n := node.(type) {
	case *keyedTable:
		t.updates = true
	case aliased:
		t = traitsOf(n.source, m)
	case nested:
		if n.mode != "" {
			m = n.mode
		}
		t = traitsOf(n.query, m)
	case windowRows:
		t = traitsOf(n.source, m).with(traits{waits: true})
	case inTurn, dedup, resequence, scattered:
		t.waits = true
	case lastJoin:
		t = traitsOf(n.left.source, m).with(traits{waits: true})
	case asOfJoin:
		t = traitsOf(n.left.source, m).with(traits{waits: true})
	case sorted:
		if t = traitsOf(n.query, m); n.inTime {
			return t.with(traits{waits: true})
		}
		t = t.changing(m)
	case unnested:
		t = traitsOf(n.source, m)
	case unionAll:
		for _, branch := range n {
			t = t.with(traitsOf(branch, m))
		}
	case lookup:
		t = traitsOf(n.left.source, m).with(traits{looksUp: true})
	case *join:
		t = n.traits(m)
	case *selection:
		t = n.traits(m)
	}
	return t
}

func (j *join) traits(m mode) traits {
	t := traitsOf(j.left.source, m).with(traitsOf(j.right.source, m))
	switch {
	case j.kind == innerJoin:
		return t
	case j.boundless || m.isEarly():
		return t.changing(m)
	}
	return t.with(traits{waits: true})
}

func (s *selection) traits(m mode) traits {
	t := traitsOf(s.source, m)
	switch g := s.grouping; {
	case s.over != nil && s.over.kind == byValue, g == nil && s.distinct && t.updates:
		return t.changing(m)
	case s.over != nil && s.over.kind == inWindow, g != nil && g.perWindow:
		t.updates, t.waits = m.isEarly() || m == prompt && t.updates, t.waits || m == final
	case s.over != nil, g != nil && g.count != nil:
		t.waits = true
	case g == nil:
		// DISTINCT over the bound of a window waits for that window.
		t.waits = t.waits || s.distinct && !m.isEarly()
		t.updates = t.updates || s.distinct && m.isEarly()
	case g.window != nil:
		t.updates, t.waits = m.isEarly() || m == prompt && g.window.lateness > 0, t.waits || !m.isEarly()
	default:
		return t.changing(m)
	}
	return t
}

// resultTraits is traitsOf for a whole statement, which under EMIT FINAL never shows a change.
func resultTraits(q query, m mode) traits {
	t := traitsOf(q, m)
	if t.updates {
		return t.changing(m)
	}
	return t
}

// lastShown returns a query's window and the end of the last one that has been shown, or nil if that cannot be told.
func lastShown(q query, m mode) (*window, int64) {
	s, ok := q.(*selection)
	if !ok || s.grouping == nil || s.grouping.window == nil || m.isEarly() {
		return nil, 0
	}
	w := s.grouping.window
	watermark, known := watermarkOf(s.source)
	switch {
	case !known:
		return nil, 0
	case m == final && watermark != noWatermark:
		return w, watermark - w.lateness
	}
	return w, watermark
}

// watermarkOf knows the watermark of a query or a source whose rows come straight from local streams.
func watermarkOf(node any) (watermark int64, known bool) {
	switch n := node.(type) {
	case scan:
		_, watermark = n.read()
		return watermark, isLocal(n.stream)
	case aliased:
		return watermarkOf(n.source)
	case nested:
		return watermarkOf(n.query)
	case lookup:
		return watermarkOf(n.left.source)
	case *selection:
		watermark, known = watermarkOf(n.source)
		return watermark, known && n.grouping == nil && n.over == nil
	case unionAll:
		watermark, known = math.MaxInt64, true
		for _, branch := range n {
			own, ok := watermarkOf(branch)
			watermark, known = min(watermark, own), known && ok
		}
	}
	return watermark, known
}
