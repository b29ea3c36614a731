package oracle

import (
	"strings"
	"time"
)

// timeline is the coarse grid that a case's streams and durations share, so that rows often fall
// on the bounds of windows, joins and watermarks.
type timeline struct {
	origin, tick     int64
	span             int // in ticks, as are the rest
	gapAt, gapLength int
}

func (l timeline) at(ticks int) int64 {
	if ticks > l.gapAt {
		ticks += l.gapLength
	}
	return l.origin + int64(ticks)*l.tick
}

func (g *generator) ticks(low, high int) int64 { return int64(g.number(low, high)) * g.timeline.tick }

func (g *generator) makeStreams() {
	large := !g.live && !g.small && g.chance(4)
	g.timeline = g.makeTimeline(large)
	// Most cases have watermarks on all streams, some on none and a few on only some.
	watermarkChance := pick(g, 100, 100, 100, 100, 100, 100, 100, 100, 0, 50)
	fewest, most := 20, 150
	if g.live {
		watermarkChance, fewest, most = 100, 10, 70
	}
	for range g.number(2, 4) {
		rows := g.few(g.number(fewest, most))
		if large && g.chance(75) {
			rows = g.number(2500, 3500)
		} else if g.chance(10) {
			rows = pick(g, 0, 0, 1, 2, 5)
		}
		g.streams = append(g.streams, g.makeStream(rows, g.chance(watermarkChance), true))
	}
}

func (g *generator) makeTimeline(large bool) timeline {
	l := timeline{
		origin: time.Date(2020, 2, 28, 23, 59, 0, 0, time.UTC).UnixMicro(),
		tick:   pick(g, 250*millisecond, second, second, minute),
		span:   g.few(g.number(15, 120)),
	}
	if large {
		l.span *= 15
	}
	if g.sometimes(30, "before 1970") {
		l.origin = -l.tick * int64(pick(g, l.span/2, 1_000_000))
	}
	if g.sometimes(25, "long gap") {
		l.gapAt, l.gapLength = g.number(0, l.span), pick(g, 50, 1000, 100_000)
	}
	return l
}

// few scales a number down for a small case.
func (g *generator) few(n int) int {
	if g.small {
		return n / 3
	}
	return n
}

func (g *generator) storage(options ...storage) storage {
	if chosen := pick(g, options...); !g.allLocal {
		return chosen
	}
	return local
}

// schema declares streamFields in any order and with any types that hold them, among columns that stay NULL.
func (g *generator) schema() string {
	columns := []string{
		"k " + pick(g, "INT", "BIGINT"), "big BIGINT", "name VARCHAR", "v " + pick(g, "INT", "BIGINT"),
		"price " + pick(g, "DECIMAL(6,2)", "DECIMAL(10,2)", "DECIMAL(18,2)", "DECIMAL(25,2)"), "x DOUBLE", "seq " + pick(g, "INT", "BIGINT"), "ts TIMESTAMP",
	}
	for range g.number(0, 3) {
		columns = append(columns, g.name("spare")+" "+pick(g, "BOOLEAN", "DATE", "VARCHAR", "DECIMAL(38,9)", "ARRAY<INT>", "JSON"))
	}
	g.random.Shuffle(len(columns), func(i, j int) { columns[i], columns[j] = columns[j], columns[i] })
	return strings.Join(columns, ", ")
}

func (g *generator) makeStream(rows int, watermark, mayDrop bool) *stream {
	s := &stream{name: g.name("s"), columns: g.schema(), storage: g.storage(local, jsonLines, csv), splits: g.number(1, 3)}
	lag := pick(g, 0, 1, 2, 3, 5, 10)
	if watermark {
		s.lag = new(int64(lag) * g.timeline.tick)
	}
	beyondLag, hot, keys := pick(g, 0, 5, 10, 30), pick(g, 0, 30, 80), pick(g, 3, 6, 40)
	key := func() int64 {
		if g.chance(hot) {
			return 1
		}
		return int64(g.number(0, keys))
	}
	counts := map[any]int{}
	for i := range rows {
		at := g.disturb(i*g.timeline.span/rows, lag, beyondLag)
		values := row{key(), key(), textOf(key()), g.value(integer), g.value(money), g.value(double), nil, onTime(at)}
		if g.chance(5) {
			values[1] = 1<<32 + key() // equal to an INT key if it is cut to 32 bits
		}
		for column := range streamSeq {
			if g.chance(8) {
				values[column] = nil
			}
		}
		counts[values[0]]++
		values[streamSeq] = int64(counts[values[0]] + g.number(-2, 2))
		made := record{split: g.random.IntN(s.splits), values: values}
		if g.rowsMade += rank(mayDrop); !mayDrop || !g.dropped[g.rowsMade] {
			s.records = append(s.records, made)
		}
	}
	return s
}

// disturb returns the time of a row that in perfect order would be at the given tick.
func (g *generator) disturb(tick, lag, beyondLag int) int64 {
	switch {
	case g.chance(beyondLag):
		tick -= lag + g.number(1, pick(g, 3, 25))
	case g.chance(30):
		tick -= g.number(0, lag)
	case g.chance(1):
		tick += g.number(1, 15)
	}
	if g.chance(5) {
		return g.timeline.at(tick) + pick(g, -1, 1, -millisecond, millisecond)
	}
	return g.timeline.at(tick)
}

var texts = []string{"", "a", "b", "ab", "B", "上海", "longer than sixteen bytes 1", "longer than sixteen bytes 2"}

func textOf(key int64) string {
	if key < int64(len(texts)) {
		return texts[key]
	}
	return "key" + show(key)
}

// value is small, so that values repeat and no expression overflows.
func (g *generator) value(k kind) any {
	n := int64(g.number(-6, 12))
	switch k {
	case money:
		return cents(n * 135)
	case double:
		return float64(n) * 0.75
	case varchar:
		return pick(g, texts...)
	case timestamp:
		return onTime(g.timeline.at(g.number(0, g.timeline.span)))
	}
	return n
}
