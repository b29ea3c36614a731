package oracle

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"stsql/parser/ast"
)

// TestTurnsAgreeWithOracle covers chains of DEDUP, RESEQUENCE and count windows, and each key's order in their output.
func TestTurnsAgreeWithOracle(t *testing.T) {
	forSeeds(t, 60, func(seed uint64) checker { return generateTurns(seed) })
}

type turnCase struct {
	turnRules
	tried
	random     *rand.Rand
	statements []string
	// want has each key's rows in order. The key is their first column.
	want [][]string
}

func generateTurns(seed uint64) *turnCase {
	c := &turnCase{random: rand.New(rand.NewPCG(seed, 5)), tried: tried{settings: allSettings}}
	c.timed, c.ends = c.random.IntN(4) > 0, c.random.IntN(2) == 0
	if !c.ends && c.random.IntN(3) == 0 {
		c.ttl = 1 + c.random.IntN(20)
		c.statements = append(c.statements, fmt.Sprintf("SET state_ttl = '%d seconds'", c.ttl))
	}
	events, inserts := c.stream()
	query := c.query(events)
	if c.ends {
		c.statements = slices.Concat(c.statements, inserts, []string{query})
		return c
	}
	if c.random.IntN(3) == 0 {
		c.settings = durableSettings
	}
	c.statements = slices.Concat(c.statements, []string{"CREATE MATERIALIZED VIEW m AS " + query}, inserts)
	if c.timed {
		c.statements = append(c.statements, "ADVANCE WATERMARK FOR s TO '2025-01-02'")
	}
	c.statements = append(c.statements, "SELECT * FROM m")
	return c
}

// stream declares s, and returns its rows in turn and the statements that insert them.
func (c *turnCase) stream() (events []event, inserts []string) {
	random := c.random
	splits, lag, keys, watermark := 1, random.IntN(8), 1+random.IntN(8), ""
	if c.timed {
		splits, watermark = 1+random.IntN(3), fmt.Sprintf(", WATERMARK FOR ts LAG %d SECONDS", lag)
	}
	c.statements = append(c.statements, fmt.Sprintf("CREATE STREAM s (k0 INT, k1 INT, id INT, seq INT, ts TIMESTAMP%s) WITH (partitions = %d)", watermark, splits))
	bySplit, watermarks, counts := make([][]event, splits), make([]int, splits), map[int]int{}
	var values []string
	for id, now, rows := 0, 10, 10+random.IntN(70); id < rows; id, now = id+1, now+random.IntN(3) {
		e := event{keys: [2]int{random.IntN(keys), random.IntN(3)}, id: id, turn: id}
		counts[e.keys[0]]++
		e.seq = counts[e.keys[0]] + random.IntN(5) - 2
		split, at := random.IntN(splits), now-random.IntN(10)
		if c.timed {
			e.turn, watermarks[split] = max(at, watermarks[split]), max(watermarks[split], at-lag)
		}
		bySplit[split] = append(bySplit[split], e)
		values = append(values, fmt.Sprintf("(%d, %d, %d, %d, '2025-01-01 00:%02d:%02d', %d)", e.keys[0], e.keys[1], id, e.seq, at/60, at%60, split))
	}
	for some := range slices.Chunk(values, 4+random.IntN(20)) {
		inserts = append(inserts, "INSERT INTO s (k0, k1, id, seq, ts, _partition) VALUES "+strings.Join(some, ", "))
	}
	events = slices.Concat(bySplit...)
	slices.SortStableFunc(events, func(a, b event) int { return a.turn - b.turn })
	return events, inserts
}

// span returns some seconds, or 0, and the argument that gives them.
func (c *turnCase) span(name string, required bool) (seconds int, argument string) {
	if !required && c.random.IntN(3) == 0 {
		return 0, ""
	}
	seconds = 1 + c.random.IntN(12)
	return seconds, fmt.Sprintf(", %s => %d SECONDS", name, seconds)
}

// query returns a chain of operators, and sets what it should give.
func (c *turnCase) query(events []event) string {
	random, from, key, gap := c.random, "s", 0, "0"
	calls := random.IntN(3)
	counts := calls == 0 || random.IntN(3) == 0
	for i := range calls {
		if key = random.IntN(4) / 3; gap == "0" && random.IntN(2) == 0 {
			// A number that never comes would hold back the watermark that later operators wait for.
			timeout, argument := c.span("timeout", !c.ends && (counts || i < calls-1))
			first := random.IntN(3)
			from, gap = fmt.Sprintf("RESEQUENCE(%s, key => k%d, seq => seq, first => %d%s)", from, key, first, argument), "gap"
			events = c.resequence(events, key, first, timeout)
		} else {
			within, argument := c.span("within", false)
			from, events = fmt.Sprintf("DEDUP(%s, key => k%d%s)", from, key, argument), c.dedup(events, key, within)
		}
	}
	query := fmt.Sprintf("SELECT k%d, id, %s AS gap, seq AS n FROM %s", key, gap, from)
	c.want = each(events, func(e event) []string { return numerals(e.keys[key], e.id, e.gap, e.seq) })
	if counts {
		key = random.IntN(4) / 3
		slide, size, timeout := 1+random.IntN(4), 1+random.IntN(6), 0
		window := fmt.Sprintf("HOP(%d ROWS, %d ROWS)", slide, size)
		if random.IntN(2) == 0 {
			var argument string
			timeout, argument = c.span("timeout", false)
			slide, window = size, fmt.Sprintf("TUMBLE(%d ROWS%s)", size, argument)
		}
		query = fmt.Sprintf("SELECT k%d, %s FROM %s GROUP BY k%[1]d, %[4]s", key, countResults, from, window)
		c.want = c.countWindows(events, key, slide, size, timeout)
	}
	if random.IntN(3) > 0 {
		return query
	}
	// A lookup sends a key's rows to several partitions.
	c.statements = append(c.statements, "CREATE TABLE t (x INT, PRIMARY KEY (x))", "INSERT INTO t VALUES (1), (2), (3)")
	return "SELECT q.* FROM (" + query + ") q LEFT JOIN t ON x = n"
}

func (c *turnCase) store(string) ([]string, error) { return c.statements, nil }

func (c *turnCase) answers() [][]string { return [][]string{asExpected(c.want)} }

func (c *turnCase) check(ctx context.Context, statements []ast.Statement) error {
	for _, s := range c.settings {
		results, err := run(ctx, s, statements)
		if err == nil {
			err = c.checkResult(results[0])
		}
		if err != nil {
			return fmt.Errorf("with %v: %w", s, err)
		}
	}
	return nil
}

var duplicatesPattern = regexp.MustCompile(`dropped (\d+) duplicate`)

func (c *turnCase) checkResult(result *output) error {
	keyByKey := func(rows [][]string) []string {
		rows = slices.Clone(rows)
		slices.SortStableFunc(rows, func(a, b []string) int { return cmp.Compare(a[0], b[0]) })
		return each(rows, func(row []string) string { return strings.Join(row, " | ") })
	}
	got, want := keyByKey(result.rows), keyByKey(c.want)
	if err := sameRows(got, want); err != nil {
		return err
	}
	dropped := 0
	for _, match := range duplicatesPattern.FindAllStringSubmatch(strings.Join(result.warnings, "\n"), -1) {
		n, _ := strconv.Atoi(match[1]) // the pattern has only digits
		dropped += n
	}
	if c.ends && dropped != c.dropped {
		return fmt.Errorf("got %d duplicates, want %d; warnings: %q", dropped, c.dropped, result.warnings)
	}
	return sameOrder(got, want)
}
