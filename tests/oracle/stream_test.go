package oracle

import "slices"

var streamFields = []field{
	{"k", integer}, {"big", integer}, {"name", varchar},
	{"v", integer}, {"price", money}, {"x", double}, {"ts", timestamp},
}

const (
	streamColumnsSQL = "k INT, big BIGINT, name VARCHAR, v INT, price DECIMAL(10,2), x DOUBLE, ts TIMESTAMP"
	streamTime       = 6
)

type stream struct {
	name    string
	storage storage
	splits  int
	records []record
	lag     *int64 // nil for no watermark
}

type record struct {
	split  int
	values row
}

// scan reads a stream with a lag, which a query may have changed from the stream's own.
type scan struct {
	stream *stream
	lag    *int64
}

func (s scan) from(p *printer) string {
	if !slices.Contains(p.streams, s.stream) {
		p.streams = append(p.streams, s.stream)
	}
	return s.stream.name
}

func (s scan) eval(*tally) []row {
	watermarks := slices.Repeat([]int64{noWatermark}, s.stream.splits)
	return each(s.stream.records, func(r record) row {
		values := slices.Clone(r.values)
		at := values[streamTime].(stamp).at
		values[streamTime] = stamp{at, watermarks[r.split]}
		if s.lag != nil {
			watermarks[r.split] = max(watermarks[r.split], at-*s.lag)
		}
		return values
	})
}

// behind is BEHIND(stream).
type behind struct{ scan scan }

func (b behind) from(p *printer) string { return "BEHIND(" + b.scan.from(p) + ")" }

func (b behind) eval(t *tally) []row {
	var rows []row
	for _, r := range b.scan.eval(t) {
		if s := r[streamTime].(stamp); s.behind() {
			rows = append(rows, append(r, onTime(s.watermark)))
		}
	}
	return rows
}
