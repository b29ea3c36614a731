package oracle

import "slices"

var streamFields = []field{
	{"k", integer}, {"big", integer}, {"name", varchar},
	{"v", integer}, {"price", money}, {"x", double}, {"seq", integer}, {"ts", timestamp},
}

const (
	streamColumnsSQL = "k INT, big BIGINT, name VARCHAR, v INT, price DECIMAL(10,2), x DOUBLE, seq INT, ts TIMESTAMP"
	// The column seq roughly counts the rows of each k, and is never NULL.
	streamValue, streamSeq, streamTime = 3, 6, 7
)

type stream struct {
	name, columns string
	storage       storage
	splits        int
	records       []record
	lag           *int64 // nil for no watermark
	// isTable makes it the changes of a table with versions, whose key is k.
	isTable bool
}

func (s *stream) rowRecords() []record {
	return keep(s.records, func(r record) bool { return r.values != nil })
}

// record is a row or, if it has no values, a watermark that is stored in all splits.
type record struct {
	split     int
	values    row
	watermark int64
	read      int  // 0 until jobs have read it
	deletes   bool // the row of a table that has its key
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
	rows, _ := s.read()
	return rows
}

// read returns the rows, and the stream's watermark after them.
func (s scan) read() (rows []row, watermark int64) {
	watermarks := slices.Repeat([]int64{noWatermark}, s.stream.splits)
	for _, r := range s.stream.records {
		if r.values == nil {
			// A query with a longer lag than the stream's stays behind a stored watermark by the difference.
			stored := r.watermark - max(*s.lag-*s.stream.lag, 0)
			watermarks = each(watermarks, func(w int64) int64 { return max(w, stored) })
			continue
		}
		values := slices.Clone(r.values)
		at := values[streamTime].(stamp).at
		values[streamTime] = stamp{at: at, watermark: watermarks[r.split], read: r.read}
		if s.lag != nil && !r.deletes {
			watermarks[r.split] = max(watermarks[r.split], at-*s.lag)
		}
		rows = append(rows, values)
	}
	return rows, slices.Min(watermarks)
}

// bySplit gives a stream's rows by split and position.
type bySplit struct{ scan }

func (s bySplit) eval(t *tally) []row {
	records, splits := s.stream.rowRecords(), make([][]row, s.stream.splits)
	for i, r := range s.scan.eval(t) {
		splits[records[i].split] = append(splits[records[i].split], r)
	}
	return slices.Concat(splits...)
}

// inOrder gives rows with a stream's columns by event time, if they have a watermark, and then as their source does.
type inOrder struct {
	source
	timed bool
}

func (s scan) inOrder() inOrder { return inOrder{bySplit{s}, s.lag != nil} }

func (s inOrder) eval(t *tally) []row {
	if !s.timed {
		return s.source.eval(t)
	}
	return sortedBy(s.source.eval(t), cell("ts", timestamp, streamTime), false)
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

// onTimeRows leaves out the rows that are behind, and counts them as late.
func onTimeRows(rows []row, time expr, t *tally) []row {
	return keep(rows, func(r row) bool {
		late := time.eval(r).(stamp).behind()
		t.lateElsewhere += rank(late)
		return !late
	})
}
