package oracle

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"stsql/parser/ast"
)

func TestOverAgreesWithOracle(t *testing.T) {
	forSeeds(t, uint64(len(overQueries)), func(seed uint64) checker { return generateOver(seed) })
}

// reading is a row of stream s, or of table t, whose key is id modulo tableRows. Times are in seconds.
type reading struct {
	id, k, v, time, split int
	// turn is the later of its time and its arrival watermark.
	turn int
}

const readingLag, tableRows, nullValue = 3, 12, 0

func readingTime(seconds int) string {
	return time.Date(2025, 1, 1, 0, 0, seconds, 0, time.UTC).Format("'" + time.DateTime + "'")
}

func inStreamOrder(a, b reading) int { return cmp.Or(a.time-b.time, a.split-b.split, a.id-b.id) }

// overCase runs a query as a job while the rows come, and then as a query that ends.
type overCase struct {
	*rand.Rand
	tried
	stream, table []reading
	changes       []string

	ttl, query string
	// The rows of the query that ends, and of the job once the watermark has reached end.
	ended, followed []string
	end             int
}

var overQueries = []func(*overCase){
	(*overCase).inTime, (*overCase).inTime, (*overCase).byValue, (*overCase).ofTable, (*overCase).inWindows,
	(*overCase).top, (*overCase).topOfTable, (*overCase).topInWindows, (*overCase).keepFirst, (*overCase).topWithTTL,
}

func generateOver(seed uint64) *overCase {
	c := &overCase{Rand: rand.New(rand.NewPCG(seed, 0)), tried: tried{settings: slices.Concat(allSettings[3:], durableSettings)}, ttl: "SET state_ttl = 'off'", end: 1000}
	var now int
	var watermarks [2]int
	for range 6 {
		var inStream, inTable []string
		for range 1 + c.IntN(40) {
			now += c.IntN(2)
			r := reading{id: len(c.stream), k: c.IntN(3), v: c.IntN(7), time: 10 + now - c.IntN(6), split: c.IntN(2)}
			r.turn, watermarks[r.split] = max(r.time, watermarks[r.split]), max(watermarks[r.split], r.time-readingLag)
			c.stream = append(c.stream, r)
			inStream = append(inStream, fmt.Sprintf("(%d, %d, NULLIF(%d, %d), %s, %d)", r.id, r.k, r.v, nullValue, readingTime(r.time), r.split))
			if len(inTable) < 4 {
				r = reading{id: c.IntN(tableRows), k: r.k, v: r.v}
				c.table = append(keep(c.table, func(old reading) bool { return old.id != r.id }), r)
				inTable = append(inTable, fmt.Sprintf("(%d, %d, NULLIF(%d, %d))", r.id, r.k, r.v, nullValue))
			}
		}
		gone := c.IntN(tableRows)
		c.table = keep(c.table, func(r reading) bool { return r.id != gone })
		c.changes = append(c.changes, "INSERT INTO s (id, k, v, ts, _partition) VALUES "+strings.Join(inStream, ", "),
			"INSERT INTO t VALUES "+strings.Join(inTable, ", "), fmt.Sprint("DELETE FROM t WHERE id = ", gone))
	}
	overQueries[seed%uint64(len(overQueries))](c)
	return c
}

func (c *overCase) store(string) ([]string, error) {
	return slices.Concat([]string{
		fmt.Sprintf("CREATE STREAM s (id INT, k INT, v INT, ts TIMESTAMP, WATERMARK FOR ts LAG %d SECONDS) WITH (partitions = 2)", readingLag),
		"CREATE TABLE t (id INT, k INT, v INT, PRIMARY KEY (id))", c.ttl,
		"CREATE MATERIALIZED VIEW m AS " + c.query + []string{"", " EMIT CHANGES"}[c.IntN(2)],
	}, c.changes, []string{c.query, "ADVANCE WATERMARK FOR s TO " + readingTime(c.end), "SELECT * FROM m"}), nil
}

func (c *overCase) answers() [][]string { return [][]string{spaced(c.ended), spaced(c.followed)} }

func (c *overCase) check(ctx context.Context, statements []ast.Statement) error {
	for _, s := range c.settings {
		results, err := run(ctx, s, statements)
		for i, want := range [][]string{c.ended, c.followed} {
			if err == nil {
				err = sameRows(each(results[i].rows, func(r []string) string { return strings.Join(r, " ") }), want)
			}
			if err != nil {
				return fmt.Errorf("result %d with %v: %w", i+1, s, err)
			}
		}
	}
	return nil
}

func (c *overCase) expect(rows []string) { c.ended, c.followed = rows, rows }

// ordering is a PARTITION BY and an ORDER BY of one key.
type ordering struct {
	sql       string
	partition func(reading) int
	// place grows along the order, by one for each unit of a RANGE.
	place func(reading) int
	unit  string
}

func byKey(r reading) int { return r.k }

var timeOrdering = ordering{"PARTITION BY k ORDER BY ts", byKey, func(r reading) int { return r.time }, " SECONDS"}

func (c *overCase) valueOrdering(keys string, partition func(reading) int) ordering {
	sign, nullPlace := 1-2*c.IntN(2), 100-200*c.IntN(2)
	sql := fmt.Sprintf("PARTITION BY %s ORDER BY v %s NULLS %s", keys, map[int]string{1: "ASC", -1: "DESC"}[sign], map[int]string{100: "LAST", -100: "FIRST"}[nullPlace])
	return ordering{sql: sql, partition: partition, place: func(r reading) int {
		if r.v == nullValue {
			return nullPlace
		}
		return sign * r.v
	}}
}

// around returns the rows of r's partition in order, and r's index among them.
func (o ordering) around(rows []reading, r reading) ([]reading, int) {
	rows = keep(rows, func(other reading) bool { return o.partition(other) == o.partition(r) })
	slices.SortFunc(rows, func(a, b reading) int { return cmp.Or(o.place(a)-o.place(b), inStreamOrder(a, b)) })
	return rows, slices.Index(rows, r)
}

func (o ordering) rank(function string, rows []reading, i int) int {
	before := keep(each(rows, o.place), func(place int) bool { return place < o.place(rows[i]) })
	return 1 + map[string]int{"ROW_NUMBER": i, "RANK": len(before), "DENSE_RANK": len(slices.Compact(before))}[function]
}

func (c *overCase) rankFunction() string {
	return []string{"ROW_NUMBER", "RANK", "DENSE_RANK"}[c.IntN(3)]
}

func valueText(v int) string {
	if v == nullValue {
		return "NULL"
	}
	return fmt.Sprint(v)
}

func total(values []int) (sum int) {
	for _, v := range values {
		sum += v
	}
	return sum
}

// frameAggregates are given at least one value.
var frameAggregates = []struct {
	sql, empty string
	of         func(values []int) any
}{
	{"SUM(v)", "NULL", func(values []int) any { return total(values) }},
	{"MIN(v)", "NULL", func(values []int) any { return slices.Min(values) }},
	{"MAX(v)", "NULL", func(values []int) any { return slices.Max(values) }},
	{"COUNT(DISTINCT v)", "0", func(values []int) any { return len(slices.Compact(slices.Sorted(slices.Values(values)))) }},
	{"STRING_AGG(CAST(v AS VARCHAR), '')", "NULL", func(values []int) any { return strings.Join(each(values, valueText), "") }},
}

// call returns a random call, and its result for row i of a partition.
func (c *overCase) call(o ordering) (string, func(rows []reading, i int) string) {
	n, aggregate := c.IntN(4), frameAggregates[c.IntN(len(frameAggregates))]
	var frame string
	var holds func(rows []reading, i, j int) bool
	switch c.IntN(9) {
	case 0, 1:
		return fmt.Sprintf("LAG(v, %d, -1) OVER (%s)", n, o.sql), func(rows []reading, i int) string {
			if i < n {
				return "-1"
			}
			return valueText(rows[i-n].v)
		}
	case 2:
		holds = func(rows []reading, i, j int) bool { return o.place(rows[j]) <= o.place(rows[i]) }
	case 3:
		frame, holds = "ROWS UNBOUNDED PRECEDING", func(_ []reading, i, j int) bool { return j <= i }
	case 4:
		frame, holds = "RANGE CURRENT ROW", func(rows []reading, i, j int) bool { return o.place(rows[j]) == o.place(rows[i]) }
	case 5, 6:
		frame, holds = fmt.Sprintf("ROWS %d PRECEDING", n), func(_ []reading, i, j int) bool { return i-n <= j && j <= i }
	default:
		frame, holds = fmt.Sprintf("RANGE %d%s PRECEDING", n, o.unit), func(rows []reading, i, j int) bool {
			return o.place(rows[i])-n <= o.place(rows[j]) && o.place(rows[j]) <= o.place(rows[i])
		}
	}
	return fmt.Sprintf("%s OVER (%s %s)", aggregate.sql, o.sql, frame), func(rows []reading, i int) string {
		var values []int
		for j, r := range rows {
			if holds(rows, i, j) && r.v != nullValue {
				values = append(values, r.v)
			}
		}
		if len(values) == 0 {
			return aggregate.empty
		}
		return fmt.Sprint(aggregate.of(values))
	}
}

func (c *overCase) framed(from string, rows []reading, o ordering) {
	items, want := "id", each(rows, func(r reading) string { return fmt.Sprint(r.id) })
	add := func(sql string, result func([]reading, int) string) {
		items += fmt.Sprintf(", %s AS c%d", sql, len(items))
		for i, r := range rows {
			want[i] += " " + result(o.around(rows, r))
		}
	}
	for range 1 + c.IntN(3) {
		add(c.call(o))
	}
	if function := c.rankFunction(); c.IntN(4) == 0 {
		add(fmt.Sprintf("%s() OVER (%s)", function, o.sql), func(rows []reading, i int) string { return fmt.Sprint(o.rank(function, rows, i)) })
	}
	c.query = fmt.Sprintf("SELECT %s FROM %s", items, from)
	c.expect(want)
}

// ranked sets a query for the first ranks, and returns its answer for some rows.
func (c *overCase) ranked(function, from string, o ordering) func(rows []reading) []string {
	limit, numbered := 1+c.IntN(4), c.IntN(2)
	c.query = fmt.Sprintf("SELECT %s FROM (SELECT id, %s() OVER (%s) AS n FROM %s) WHERE n <= %d", []string{"id", "id, n"}[numbered], function, o.sql, from, limit)
	return func(rows []reading) (want []string) {
		for _, r := range rows {
			partition, i := o.around(rows, r)
			if rank := o.rank(function, partition, i); rank <= limit {
				want = append(want, fmt.Sprint([]any{r.id, rank}[:1+numbered]...))
			}
		}
		return want
	}
}

// windowed returns a subquery that has a row for each id in its window of ten seconds, and those rows.
func (c *overCase) windowed() (from string, rows []reading, o ordering) {
	for _, r := range c.stream {
		if r.time/10 == r.turn/10 {
			rows = append(rows, reading{id: r.id, k: r.k, v: r.v, time: r.time / 10})
		}
	}
	keys := []string{"window_start", "window_end", "window_start, window_end"}[c.IntN(3)]
	return "(SELECT id, MAX(k) AS k, MAX(v) AS v, window_start, window_end FROM s GROUP BY id, TUMBLE(ts, 10 SECONDS))",
		rows, c.valueOrdering("k, "+keys, func(r reading) int { return 10*r.time + r.k })
}

func (c *overCase) inTime() {
	c.framed("s", keep(c.stream, func(r reading) bool { return r.time == r.turn }), timeOrdering)
}

func (c *overCase) byValue()   { c.framed("s", c.stream, c.valueOrdering("k", byKey)) }
func (c *overCase) ofTable()   { c.framed("t", c.table, c.valueOrdering("k", byKey)) }
func (c *overCase) inWindows() { c.framed(c.windowed()) }
func (c *overCase) top() {
	c.expect(c.ranked(c.rankFunction(), "s", c.valueOrdering("k", byKey))(c.stream))
}

func (c *overCase) topOfTable() {
	c.expect(c.ranked(c.rankFunction(), "t", c.valueOrdering("k", byKey))(c.table))
}

func (c *overCase) topInWindows() {
	from, rows, o := c.windowed()
	c.expect(c.ranked(c.rankFunction(), from, o)(rows))
}

func (c *overCase) keepFirst() {
	o := timeOrdering
	o.sql, o.partition = "PARTITION BY id DIV 5 ORDER BY ts", func(r reading) int { return r.id / 5 }
	answer := c.ranked("ROW_NUMBER", "s", o)
	c.ended = answer(c.stream)
	c.followed = answer(each(c.stream, func(r reading) reading { r.time = 1000*r.turn + r.time; return r }))
}

// topWithTTL ends with the watermark just past the last row, when a key has the rows since its last long pause, if that is over.
func (c *overCase) topWithTTL() {
	ttl := 2 + c.IntN(3)
	c.ttl, c.end = fmt.Sprintf("SET state_ttl = '%d seconds'", ttl), 1+slices.Max(each(c.stream, func(r reading) int { return r.turn }))
	answer := c.ranked(c.rankFunction(), "s", c.valueOrdering("k", byKey))
	var alive []reading
	since := []int{c.end, c.end, c.end}
	for _, r := range slices.SortedFunc(slices.Values(c.stream), func(a, b reading) int { return b.turn - a.turn }) {
		if since[r.k]-r.turn <= ttl {
			alive, since[r.k] = append(alive, r), r.turn
		}
	}
	c.ended, c.followed = answer(c.stream), answer(alive)
}
