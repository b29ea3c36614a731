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

func TestLastJoinsAgreeWithOracle(t *testing.T) {
	forSeeds(t, 8, func(seed uint64) checker { return generateLastJoin(seed) })
}

// tick is a row of a side of a join that picks its partners. Times are in seconds, and key 0 is NULL.
type tick struct {
	id, key, value, time, split int
	behind                      bool
}

const tickColumns, tickLag = "id INT, k INT, v INT, ts TIMESTAMP", 3

func tickTime(seconds int) string {
	return time.Date(2025, 1, 1, 0, 0, seconds, 0, time.UTC).Format("'" + time.DateTime + "'")
}

func (t tick) sql() string {
	return fmt.Sprintf("%d, NULLIF(%d, 0), %d, %s", t.id, t.key, t.value, tickTime(t.time))
}

// ticker makes the disordered rows of a stream of two partitions.
type ticker struct {
	name       string
	rows       []tick
	now        int
	watermarks [2]int
}

func (s *ticker) create() string {
	return fmt.Sprintf("CREATE STREAM %s (%s, WATERMARK FOR ts LAG %d SECONDS) WITH (partitions = 2)", s.name, tickColumns, tickLag)
}

func (s *ticker) insert(random *rand.Rand) string {
	var values []string
	for range 1 + random.IntN(14) {
		s.now += random.IntN(2)
		t := tick{id: len(s.rows), key: random.IntN(4), value: random.IntN(5), time: 10 + s.now - random.IntN(6), split: random.IntN(2)}
		t.behind, s.watermarks[t.split] = t.time < s.watermarks[t.split], max(s.watermarks[t.split], t.time-tickLag)
		s.rows, values = append(s.rows, t), append(values, fmt.Sprintf("(%s, %d)", t.sql(), t.split))
	}
	return fmt.Sprintf("INSERT INTO %s (id, k, v, ts, _partition) VALUES %s", s.name, strings.Join(values, ", "))
}

// pickCase runs one join of a and b, as a job while the rows come and then as a query that ends.
type pickCase struct {
	tried
	setup, changes []string
	query          string
	want           []string
	late           int
}

// expect adds the results of the left rows, whose partners are the ids that partners returns.
func (c *pickCase) expect(left []tick, isOuter bool, partners func(a tick) []int) {
	for _, a := range left {
		if a.behind {
			c.late++
			continue
		}
		found := partners(a)
		if len(found) == 0 && isOuter {
			found = []int{-1}
		}
		for _, id := range found {
			c.want = append(c.want, fmt.Sprint(a.id, id))
		}
	}
}

func (c *pickCase) store(string) ([]string, error) {
	return slices.Concat(c.setup, []string{"CREATE MATERIALIZED VIEW m AS " + c.query}, c.changes, []string{
		c.query, "ADVANCE WATERMARK FOR a TO " + tickTime(1000), "ADVANCE WATERMARK FOR b TO " + tickTime(1000), "SELECT * FROM m",
	}), nil
}

func (c *pickCase) answers() [][]string { return [][]string{spaced(c.want), spaced(c.want)} }

func (c *pickCase) check(ctx context.Context, statements []ast.Statement) error {
	for _, s := range c.settings {
		results, err := run(ctx, s, statements)
		if err != nil {
			return fmt.Errorf("with %v: %w", s, err)
		}
		for i, what := range []string{"the query", "the job"} {
			if err := sameRows(each(results[i].rows, func(r []string) string { return strings.Join(r, " ") }), c.want); err != nil {
				return fmt.Errorf("%s with %v: %w", what, s, err)
			}
		}
		if late := lateRows(results[0].warnings); late != c.late {
			return fmt.Errorf("with %v: got %d late rows, want %d: %q", s, late, c.late, results[0].warnings)
		}
	}
	return nil
}

func generateLastJoin(seed uint64) *pickCase {
	random := rand.New(rand.NewPCG(seed, 0))
	left, right := &ticker{name: "a"}, &ticker{name: "b"}
	c := &pickCase{tried: tried{settings: slices.Concat(allSettings, durableSettings)}, setup: []string{left.create(), right.create()}}
	for range 10 {
		c.changes = append(c.changes, []*ticker{left, right}[random.IntN(2)].insert(random))
	}
	count, before, after, within := 1+random.IntN(3), 1000, 0, ""
	if random.IntN(2) == 0 {
		before, after = 2+random.IntN(6), random.IntN(6)-2
		within = fmt.Sprintf("WITHIN (%d SECONDS, INTERVAL '%d' SECOND)", before, after)
	}
	conditions := []struct {
		sql   string
		holds func(a, b tick) bool
	}{
		{"a.k = b.k", func(a, b tick) bool { return a.key == b.key && a.key != 0 }},
		{"a.k = b.k AND a.v < b.v", func(a, b tick) bool { return a.key == b.key && a.key != 0 && a.value < b.value }},
		{"a.k = b.k AND a.v > 0", func(a, b tick) bool { return a.key == b.key && a.key != 0 && a.value > 0 }},
		{"a.v <> b.v", func(a, b tick) bool { return a.value != b.value }},
	}
	on, isOuter := conditions[seed%uint64(len(conditions))], random.IntN(2) == 0
	// An inner join would filter such left rows out before they could be late.
	isOuter = isOuter || strings.HasSuffix(on.sql, "a.v > 0")
	c.query = fmt.Sprintf("SELECT a.id AS x, COALESCE(b.id, -1) AS y FROM a %s JOIN b %s LAST %d ON %s", joinWord(isOuter), within, count, on.sql)

	onTime := keep(right.rows, func(b tick) bool { return !b.behind })
	slices.SortFunc(onTime, func(x, y tick) int { return cmp.Or(y.time-x.time, y.split-x.split, y.id-x.id) })
	c.late = len(right.rows) - len(onTime)
	c.expect(left.rows, isOuter, func(a tick) []int {
		found := keep(onTime, func(b tick) bool { return a.time-before <= b.time && b.time <= a.time+after && on.holds(a, b) })
		return each(found[:min(count, len(found))], func(b tick) int { return b.id })
	})
	return c
}

func joinWord(isOuter bool) string {
	if isOuter {
		return "LEFT"
	}
	return "INNER"
}
