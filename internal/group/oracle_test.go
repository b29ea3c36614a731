package group

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"stsql/internal/column"
	"stsql/internal/group/grouptest"
	"stsql/internal/operator"
)

type row = grouptest.Row

// query is an aggregation of grouptest's rows.
type query struct {
	calls                    grouptest.Calls
	keyed, retracts, changes bool
	ttl                      int64
}

func (q query) cluster(t testing.TB, random *rand.Rand) *grouptest.Cluster {
	spec := Spec{Retracts: q.retracts, TTL: q.ttl}
	var keys, args []int
	if spec.Functions, args = q.calls.Resolve(); q.keyed {
		spec.Keys, keys = []column.Type{column.BigInt}, []int{grouptest.Key}
	}
	return &grouptest.Cluster{
		T: t, Random: random, Keys: len(keys),
		First: func(out operator.Emitter) operator.Operator {
			if q.ttl > 0 {
				return NewExpiringCombine(out, spec, keys, args, grouptest.Time, grouptest.Arrival)
			}
			return NewCombine(out, spec, keys, args)
		},
		Second: func(out operator.Emitter) operator.Stateful { return NewTotal(out, spec, q.changes) },
	}
}

func (q query) byKey(rows []row) map[int64][]row {
	if !q.keyed {
		return map[int64][]row{0: slices.Clone(rows)}
	}
	groups := map[int64][]row{}
	for _, r := range rows {
		groups[r.Key] = append(groups[r.Key], r)
	}
	return groups
}

func (q query) line(key int64, rows []row) string {
	if !q.keyed {
		return q.calls.Line(rows)
	}
	return q.calls.Line(rows, grouptest.Cell(key))
}

func (q query) table(rows []row) map[string]int {
	table := map[string]int{}
	for key, rows := range q.byKey(rows) {
		table[q.line(key, rows)]++
	}
	return table
}

func eachSeed(t *testing.T, test func(t *testing.T, random *rand.Rand)) {
	for seed := range uint64(400) {
		if !t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(seed, 1))) }) {
			return
		}
	}
}

func TestTotalsEqualTheNaiveTable(t *testing.T) {
	eachSeed(t, func(t *testing.T, random *rand.Rand) {
		q := query{calls: grouptest.RandomCalls(random), keyed: random.IntN(4) > 0, retracts: random.IntN(3) > 0, changes: random.IntN(4) > 0}
		t.Logf("%+v", q)
		c, stream := q.cluster(t, random), grouptest.Stream{Random: random, Retracts: q.retracts}
		step := func(changes []row) {
			var want map[string]int
			if q.changes {
				want = q.table(stream.Rows)
			}
			if c.Step(changes, stream.Watermark, want); c.Passed != operator.Start {
				t.Fatalf("the watermark %d was passed on", c.Passed)
			}
		}
		for range random.IntN(40) {
			step(stream.Step())
			stream.Watermark = 0 // so that any row can be taken back
		}
		if q.retracts && random.IntN(2) == 0 {
			if step(stream.TakeBack(func(row) bool { return true })); q.keyed {
				c.CheckEmpty()
			}
		}
		if c.Step(stream.Step(), operator.End, q.table(stream.Rows)); c.Passed != operator.End {
			t.Fatal("the end was not passed on")
		}
		c.CheckEmpty()
	})
}

func turn(r row) int64 { return max(r.Time, r.Arrival) }

func (q query) runsOf(rows []row) (runs [][]row) {
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(turn(a), turn(b)) })
	for i, r := range rows {
		if i == 0 || turn(r)-turn(rows[i-1]) > q.ttl {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], r)
	}
	return runs
}

func (q query) expiringTable(rows []row, watermark int64, ended bool) map[string]int {
	table := map[string]int{}
	for key, rows := range q.byKey(rows) {
		runs := q.runsOf(rows)
		open := slices.DeleteFunc(slices.Clone(runs), func(run []row) bool { return watermark > turn(run[len(run)-1])+q.ttl })
		switch onlyKeys := q.keyed && len(q.calls) == 0; {
		case onlyKeys && ended:
			table[q.line(key, nil)] = len(runs)
		case onlyKeys: // the open runs may yet become one
			table[q.line(key, nil)] = len(runs) - len(open) + min(len(open), 1)
		case len(open) > 0:
			table[q.line(key, open[len(open)-1])]++
		case !q.keyed:
			table[q.line(key, nil)]++
		}
	}
	return table
}

func TestExpiringTotalsEqualTheNaiveTable(t *testing.T) {
	eachSeed(t, func(t *testing.T, random *rand.Rand) {
		q := query{calls: grouptest.RandomCalls(random), keyed: random.IntN(4) > 0, changes: true, ttl: 1 + random.Int64N(4)*random.Int64N(6)}
		t.Logf("%+v", q)
		c, stream := q.cluster(t, random), grouptest.Stream{Random: random, Watermark: -50}
		for range 1 + random.IntN(40) {
			changes := stream.Step()
			c.Step(changes, stream.Watermark, q.expiringTable(stream.Rows, stream.Watermark, false))
		}
		if random.IntN(2) == 0 {
			stream.Watermark += 100
			c.Step(nil, stream.Watermark, q.expiringTable(stream.Rows, stream.Watermark, false))
			c.CheckEmpty()
		}
		c.Step(nil, operator.End, q.expiringTable(stream.Rows, stream.Watermark, true))
		c.CheckEmpty()
	})
}
