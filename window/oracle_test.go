package window

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/group"
	"stsql/internal/group/grouptest"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

// query is a windowed aggregation of grouptest's rows by their key.
type query struct {
	Timing
	slide, size, offset int64
	calls               grouptest.Calls
	retracts            bool
}

func (q query) cluster(t *testing.T, random *rand.Rand, late *stats.Late) *grouptest.Cluster {
	grid := calendar.Grid{Slide: q.slide, Size: q.size, Offset: q.offset, Zone: time.UTC}
	functions, args := q.calls.Resolve()
	spec := group.Spec{Keys: []column.Type{column.BigInt, column.BigInt, column.BigInt}, Functions: functions, Retracts: q.retracts}
	return &grouptest.Cluster{
		T: t, Random: random, Keys: 1,
		First: func(out operator.Emitter) operator.Operator {
			out.Next = group.NewCombine(out, spec, []int{grouptest.Key, grouptest.Columns, grouptest.Columns + 1}, args)
			return NewAssign(out, grid, q.Lateness, grouptest.Time, grouptest.Arrival, late)
		},
		Second: func(out operator.Emitter) operator.Stateful { return NewAggregate(out, grid, spec, q.Timing) },
	}
}

// windowsOf returns the ends of the windows in which a row counts, and whether it missed one.
func (q query) windowsOf(r grouptest.Row) (ends []int64, late bool) {
	for end := r.Time + 1; end <= r.Time+q.size; end++ {
		switch {
		case (end-q.size-q.offset)%q.slide != 0:
		case end+q.Lateness > r.Arrival:
			ends = append(ends, end)
		default:
			late = true
		}
	}
	return ends, late
}

func (q query) table(rows []grouptest.Row, watermark int64) map[string]int {
	type keyAndEnd struct{ key, end int64 }
	groups := map[keyAndEnd][]grouptest.Row{}
	for _, r := range rows {
		ends, _ := q.windowsOf(r)
		for _, end := range ends {
			if q.Show == Early || q.Show == AtEnd && watermark >= end || watermark >= end+q.Lateness {
				groups[keyAndEnd{r.Key, end}] = append(groups[keyAndEnd{r.Key, end}], r)
			}
		}
	}
	table := map[string]int{}
	for g, rows := range groups {
		table[q.calls.Line(rows, grouptest.Cell(g.key), instant(g.end-q.size), instant(g.end), instant(g.end-1))]++
	}
	return table
}

func instant(micros int64) string {
	return convert.String(&column.Vector{Type: column.Timestamp, Ints: []int64{micros}}, 0, time.UTC)
}

func TestWindowsEqualTheNaiveTable(t *testing.T) {
	for seed := range uint64(600) {
		random := rand.New(rand.NewPCG(seed, 2))
		q := query{
			Timing: Timing{Lateness: random.Int64N(3) * random.Int64N(12), Show: Show(seed % 3)},
			slide:  2 + random.Int64N(9), size: 1 + random.Int64N(24), offset: random.Int64N(3),
			calls: grouptest.RandomCalls(random), retracts: random.IntN(2) == 0,
		}
		if random.IntN(3) == 0 {
			q.slide = q.size
		}
		if !t.Run(fmt.Sprint(seed), func(t *testing.T) { q.check(t, random) }) {
			t.Fatalf("%+v", q)
		}
	}
}

func (q query) check(t *testing.T, random *rand.Rand) {
	var late stats.Late
	var wantLate, wantBehind, latest int64
	c, stream := q.cluster(t, random, &late), grouptest.Stream{Random: random, Retracts: q.retracts, Watermark: -40}
	step := func(changes []grouptest.Row, watermark int64) {
		for _, r := range changes {
			latest = max(latest, r.Time)
			if _, missed := q.windowsOf(r); missed && r.Weight > 0 {
				wantLate, wantBehind = wantLate+1, max(wantBehind, r.Arrival-q.Lateness-r.Time)
			}
		}
		if c.Step(changes, watermark, q.table(stream.Rows, watermark)); c.Passed != operator.Shift(watermark, -q.Lateness) {
			t.Fatalf("the watermark %d was passed on as %d", watermark, c.Passed)
		}
	}
	for range random.IntN(25) {
		changes := stream.Step()
		step(changes, stream.Watermark)
	}
	if random.IntN(2) == 0 {
		step(nil, max(stream.Watermark, latest+q.size+q.Lateness))
	} else {
		step(stream.Step(), operator.End)
	}
	if c.CheckEmpty(); c.Due() != operator.End {
		t.Errorf("nothing is held, but something is due at %d", c.Due())
	}
	if rows, behind := late.Total(); rows != wantLate || behind != wantBehind {
		t.Errorf("%d rows were late, by up to %d; want %d and %d", rows, behind, wantLate, wantBehind)
	}
}

func TestAnOpenWindowFreesTheKeysThatAreTakenBack(t *testing.T) {
	for _, show := range []Show{WhenFinal, AtEnd, Early} {
		for _, slide := range []int64{100, 50} {
			q := query{Timing: Timing{Show: show, Lateness: 10}, slide: slide, size: 100, retracts: true}
			c := q.cluster(t, rand.New(rand.NewPCG(1, 2)), &stats.Late{})
			for key := range int64(1000) {
				rows := []grouptest.Row{{Key: key, Time: 70, Weight: 1}}
				c.Step(rows, 0, q.table(rows, 0))
				rows[0].Weight = -1
				c.Step(rows, 0, nil)
				c.CheckEmpty()
			}
		}
	}
}

func TestACorrectionThatAddsNoRowsStillCountsInLaterWindows(t *testing.T) {
	q := query{Timing: Timing{Show: AtEnd, Lateness: 30}, slide: 10, size: 20, retracts: true}
	q.calls = grouptest.Calls{{Name: "sum", Arg: grouptest.Whole}}
	for seed := range uint64(5) { // the cluster may rescale, which would merge the correction away
		c := q.cluster(t, rand.New(rand.NewPCG(seed, 2)), &stats.Late{})
		old := grouptest.Row{Value: 1, Time: 15, Arrival: 25, Weight: 1}
		c.Step([]grouptest.Row{old}, 20, q.table([]grouptest.Row{old}, 20))
		rows := []grouptest.Row{{Value: 2, Time: 15, Arrival: 25, Weight: 1}}
		old.Weight = -1
		c.Step(append(rows, old), 20, q.table(rows, 20))
		c.Step(nil, 30, q.table(rows, 30))
	}
}

func TestDueIsWhenTheNextWindowIsShown(t *testing.T) {
	for show, want := range map[Show]int64{WhenFinal: 37, AtEnd: 30} {
		q := query{Timing: Timing{Show: show, Lateness: 7}, slide: 10, size: 20}
		c := q.cluster(t, rand.New(rand.NewPCG(1, 2)), &stats.Late{})
		if c.Step([]grouptest.Row{{Time: 25, Weight: 1}}, 0, nil); c.Due() != want {
			t.Errorf("show %d: due at %d, want %d", show, c.Due(), want)
		}
	}
}
