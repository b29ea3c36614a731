package live

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"stsql/internal/column"
	"stsql/internal/engine"
	"stsql/internal/order"
)

var fields = []column.Field{
	{Name: "op", Type: column.Varchar}, {Name: "n", Type: column.BigInt}, {Name: "window_start", Type: column.Timestamp},
}

func change(t *testing.T, table *Table, op string, n, second int64) {
	t.Helper()
	b := column.NewBatch(column.Types(fields))
	b.Columns[0].AppendText([]byte(op))
	b.Columns[1].Ints, b.Columns[2].Ints, b.Rows = []int64{n}, []int64{second * 1e6}, 1
	if err := table.Write(b); err != nil {
		t.Fatal(err)
	}
}

func TestATableIsItsChangesUpToTheLastFlush(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	table := NewTable(engine.Result{Fields: fields, Zone: time.UTC, Order: []order.Key{{Column: 1, Descending: true}}})
	var rows, flushed []int64
	for range 500 {
		if i := random.IntN(2*len(rows) + 1); i < len(rows) {
			change(t, table, "-", rows[i], 0)
			rows = slices.Delete(rows, i, i+1)
		} else {
			rows = append(rows, random.Int64N(10))
			change(t, table, "+", rows[len(rows)-1], 0)
		}
		var err error
		if random.IntN(3) == 0 {
			err, flushed = table.Flush(), slices.Sorted(slices.Values(rows))
			slices.Reverse(flushed)
		}
		var got []int64
		err = errors.Join(err, table.Emit(func(b *column.Batch) error {
			got = append(got, b.Columns[0].Ints...)
			return nil
		}))
		if err != nil || !slices.Equal(got, flushed) {
			t.Fatalf("got %v, %v; want %v", got, err, flushed)
		}
		ids, total := table.mostFavoured(3)
		held, _ := table.rows.Rows()
		if top := column.Gather(nil, held.Columns[0].Ints, ids); int(total) != len(flushed) || !slices.Equal(top, flushed[:min(3, total)]) {
			t.Fatalf("the top of %v is %v of %d", flushed, top, total)
		}
	}
}

func TestALowScreenShowsTheNewestWindows(t *testing.T) {
	table := NewTable(engine.Result{Fields: fields, Zone: time.UTC})
	for second := range int64(10) {
		change(t, table, "+", second%3, second)
	}
	const want = `┌───┬─────────────────────┐
│ n │ window_start        │
├───┼─────────────────────┤
│ 1 │ 1970-01-01 00:00:07 │
│ 2 │ 1970-01-01 00:00:08 │
│ 0 │ 1970-01-01 00:00:09 │
└───┴─────────────────────┘
(7 more rows not shown)`
	err := table.Flush()
	if got := strings.Join(table.frame(80, 8), "\n"); err != nil || got != want {
		t.Errorf("got\n%s\n%v", got, err)
	}
}

func TestStatus(t *testing.T) {
	start := time.Date(2026, 1, 1, 10, 0, 0, 0, time.UTC)
	live := engine.Progress{Rows: 30000, Late: 2, Bad: 1, Done: -1, Watermark: start, Waiting: "The next window closes when the watermark reaches 10:01:00."}
	for _, test := range []struct {
		after    time.Duration
		progress engine.Progress
		width    int
		want     string
	}{
		{400 * time.Millisecond, live, 80, ""},
		{time.Second, live, 90, "1s · 30.0k read · 30.0k rows/s · watermark 10:00:00 · 2 late · 1 bad · Ctrl-C stops"},
		{3 * time.Second, live, 40, "The next window closes when the\nwatermark reaches 10:01:00.\n" +
			"3s · 30.0k read · 10.0k rows/s\nwatermark 10:00:00 · 2 late · 1 bad"},
		{2 * time.Second, engine.Progress{Rows: 5, Done: 0.5}, 48, "██████░░░░░░ 50% · 2s · 5 read · 2.5 rows/s"},
	} {
		s := newStatus(start)
		if got := strings.Join(s.lines(nil, start.Add(test.after), test.progress, test.width), "\n"); got != test.want {
			t.Errorf("after %v:\n%s\nwant\n%s", test.after, got, test.want)
		}
	}
}

func TestFigure(t *testing.T) {
	got := fmt.Sprint([]string{Figure(0), Figure(0.25), Figure(9999), Figure(12345), Figure(999_999), Figure(3e15)})
	if want := "[0 0.3 9999 12.3k 1.0M 3000.0T]"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestJobsShowRatesAndFitTheScreen(t *testing.T) {
	look := func(rowsIn int64) *column.Batch {
		b := &column.Batch{Rows: 1}
		for _, value := range []any{"gmv", "failed", "t", rowsIn, int64(7), int64(2), int64(0), nil, nil, int64(3), int64(20_000), "no\x1b"} {
			v := column.NewVector(column.BigInt)
			switch value := value.(type) {
			case string:
				v = column.NewVector(column.Varchar)
				v.AppendText([]byte(value))
			case int64:
				v.Ints = []int64{value}
			default:
				v.AppendNulls(1)
			}
			b.Columns = append(b.Columns, v)
		}
		return b
	}
	var jobs Jobs
	jobs.Frame(look(100), time.UTC, time.Unix(0, 0), 60, 24)
	const want = `┌──────┬────────┬──────┬───────┬──────┬─────┬───────────┐
│ name │ state  │ in/s │ out/s │ late │ bad │ watermark │
├──────┼────────┼──────┼───────┼──────┼─────┼───────────┤
│ gmv  │ failed │  150 │     0 │    2 │   0 │           │
└──────┴────────┴──────┴───────┴──────┴─────┴───────────┘
gmv: no\x1b`
	if got := strings.Join(jobs.Frame(look(400), time.UTC, time.Unix(2, 0), 60, 24), "\n"); got != want {
		t.Errorf("got\n%s", got)
	}
}
