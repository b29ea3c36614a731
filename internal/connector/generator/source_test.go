package generator

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/diag"
)

func TestBadOptions(t *testing.T) {
	for options, want := range map[string]string{
		"rows=1":                          "needs the option dataset",
		"dataset=order":                   "did you mean orders?",
		"dataset=bid":                     "unknown dataset 'bid'",
		"dataset=orders,rat=1":            "did you mean rate?",
		"dataset=orders,rate=0":           "from 0.001 to 10000000, not '0'",
		"dataset=orders,rate=NaN":         "the option rate",
		"dataset=orders,rate=fast":        "the option rate",
		"dataset=orders,rows=-1":          "the option rows",
		"dataset=orders,seed=x":           "the option seed",
		"dataset=orders,partitions=0":     "from 1 to 1024",
		"dataset=orders,start=":           "a timestamp or a duration",
		"dataset=orders,start=-1 hour":    "a timestamp or a duration",
		"dataset=orders,start=9000 years": "the years 1971 to 8999",
		"dataset=orders,start=9999-01-01": "the years 1971 to 8999",
	} {
		if _, err := New(optionsOf(options), clock.NewManual(noon)); err == nil || !strings.Contains(diag.From(err).Summary(), want) {
			t.Errorf("%s: got %v, want %q", options, err, want)
		}
	}
}

func TestDeclaredColumns(t *testing.T) {
	source := newSource(t, clock.NewManual(noon), "dataset=orders,rows=500")
	for declared, want := range map[column.Field]string{
		{Name: "shops", Type: column.Varchar}:         "did you mean shop?",
		{Name: "_offset", Type: column.BigInt}:        "has no column _offset",
		{Name: "order_id", Type: column.Int}:          "declare it as BIGINT",
		{Name: "amount", Type: column.BigInt}:         "declare it as DECIMAL(10,2)",
		{Name: "amount", Type: column.Decimal(4, 2)}:  "cannot be given as DECIMAL(4,2)",
		{Name: "amount", Type: column.Decimal(10, 1)}: "cannot be given as DECIMAL(10,1)",
		{Name: "shop", Type: column.Int}:              "declare it as VARCHAR",
		{Name: "ts", Type: column.BigInt}:             "declare it as TIMESTAMP",
	} {
		if err := source.Check(declared); err == nil || !strings.Contains(diag.From(err).Summary(), want) {
			t.Errorf("%v: got %v, want %q", declared, err, want)
		}
	}
	for _, own := range source.Fields() {
		want := lines(readAll(t, source, requestOf(own)))
		for _, other := range map[string][]column.Type{
			"order_id": {column.Varchar, column.Double, column.Decimal(38, 4)},
			"user_id":  {column.Int, column.Decimal(8, 2)},
			"amount":   {column.Varchar, column.Double, column.Decimal(5, 2), column.Decimal(18, 15), column.Decimal(38, 30)},
		}[own.Name] {
			declared := column.Field{Name: strings.ToUpper(own.Name), Type: other}
			if err := source.Check(declared); err != nil {
				t.Fatal(err)
			}
			if got := lines(readAll(t, source, requestOf(declared))); !slices.EqualFunc(got, want, sameNumber) {
				t.Errorf("%v starts with %s, want %s", declared, got[:3], want[:3])
			}
		}
	}
}

func sameNumber(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && x == y
}

func TestRowsDependOnlyOnTheOptions(t *testing.T) {
	for _, options := range []string{"dataset=orders,rows=25000", "dataset=deliveries,rows=25000", "dataset=payments,rate=333,start=1 minute"} {
		want := lines(generate(t, options))
		for _, partitions := range []int{1, 7, maxPartitions} {
			source := newSource(t, clock.NewManual(noon), fmt.Sprintf("%s,partitions=%d", options, partitions))
			request := requestOf(slices.Concat(source.Hidden(), source.Fields())...)
			request.BatchRows = 13
			got := lines(readAll(t, source, request))
			if len(got) != len(want) {
				t.Fatalf("%s: %d partitions have %d rows, want %d", options, partitions, len(got), len(want))
			}
			for _, line := range got {
				cells := strings.SplitN(line, "|", 3)
				partition, _ := strconv.Atoi(cells[0])
				offset, _ := strconv.Atoi(cells[1])
				if row := offset*partitions + partition; cells[2] != want[row] {
					t.Fatalf("%s: row %d of %d partitions is %s, want %s", options, row, partitions, cells[2], want[row])
				}
			}
		}
		if slices.Equal(lines(generate(t, options+",seed=1"))[:10], want[:10]) {
			t.Errorf("%s: the seed changes nothing", options)
		}
	}
}

func TestUnpacedRowsIgnoreTheClock(t *testing.T) {
	source := newSource(t, clock.NewManual(noon.AddDate(3, 0, 0)), "dataset=orders,rows=100")
	request := requestOf(source.Fields()...)
	request.Follow = true
	if got := lines(readAll(t, source, request)); len(got) != 100 || !slices.Equal(got, lines(generate(t, "dataset=orders,rows=100"))) {
		t.Errorf("got %s", got)
	}
	if source.Endless() || generate(t, "dataset=orders,rows=0").Rows != 0 {
		t.Error("the rows do not end where they should")
	}
}

func TestStartIsInTheZoneOfTheScan(t *testing.T) {
	source := newSource(t, clock.NewManual(noon), "dataset=orders,rows=10,start=2026-01-01 01:00:00")
	request := requestOf(source.Fields()...)
	request.Zone = time.FixedZone("east", 3600)
	if got, want := lines(readAll(t, source, request)), lines(generate(t, "dataset=orders,rows=10,start=12 hours")); !slices.Equal(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFollowing(t *testing.T) {
	for _, rate := range []int{2, 1000} {
		now := clock.NewManual(noon)
		source := newSource(t, now, fmt.Sprintf("dataset=orders,rate=%d", rate))
		request := requestOf(source.Fields()...)
		early := open(t, list(t, source, request)[0], nil)
		request.Follow = true
		wakes, woken := 0, true
		cursor := open(t, list(t, source, request)[0], func() { wakes, woken = wakes+1, true })
		all := column.NewBatch(column.Types(request.Fields))
		const seconds = 20
		for range seconds*1000 + 1 {
			if woken {
				woken = false
				drain(t, cursor, all) // a needless look must not leave a second alarm
				if status := drain(t, cursor, all); status != (connector.Status{State: connector.Pending, Position: int64(all.Rows)}) {
					t.Fatalf("got %+v after %d rows", status, all.Rows)
				}
				if times := all.Columns[5].Ints; len(times) > 0 && times[len(times)-1] > now.Now().UnixMicro() {
					t.Fatal("a row came before its time")
				}
			}
			now.Advance(time.Millisecond)
		}
		if wakes > 50*seconds || wakes > all.Rows || all.Rows < rate*seconds*8/10 || all.Rows > rate*seconds*12/10 {
			t.Errorf("rate %d: %d rows and %d wake-ups in %d seconds", rate, all.Rows, wakes, seconds)
		}
		// What was followed is the start of what a later scan reads, but for rows of the last tick.
		later := lines(readAll(t, source, requestOf(source.Fields()...)))
		if len(later) > all.Rows+rate/50 || !slices.Equal(later[:all.Rows], lines(all)) {
			t.Errorf("rate %d: a later scan has other rows", rate)
		}
		if status := drain(t, early, all); status != (connector.Status{State: connector.Ended}) {
			t.Errorf("a scan that was listed at the start got to %+v", status)
		}
		cursor.Close()
		before := wakes
		if now.Advance(time.Hour); wakes != before {
			t.Error("a closed cursor woke its reader")
		}
	}
}

func TestPacedRowsEnd(t *testing.T) {
	now := clock.NewManual(noon)
	source := newSource(t, now, "dataset=payments,rate=10,rows=50")
	cursor := open(t, list(t, source, connector.Request{BatchRows: 20, Zone: time.UTC, Follow: true})[0], func() {})
	all := column.NewBatch(nil)
	if status := drain(t, cursor, all); status.State != connector.Pending || source.Endless() {
		t.Errorf("at the start: %+v", status)
	}
	now.Advance(time.Minute)
	if _, status, _ := cursor.Next(); status != (connector.Status{Position: 20, Backlog: 30}) {
		t.Errorf("after one block: %+v", status)
	}
	now.Advance(-time.Hour)
	if status := drain(t, cursor, all); status != (connector.Status{State: connector.Ended, Position: 50}) {
		t.Errorf("at the end, with the clock set back: %+v", status)
	}
}

func TestRecord(t *testing.T) {
	source := newSource(t, clock.NewManual(noon), "dataset=payments,rows=9,partitions=2")
	block, _, _ := open(t, list(t, source, requestOf(source.Fields()...))[1], nil).Next()
	batch := column.NewBatch(column.Types(source.Fields()))
	block.Decode(batch)
	for row, line := range lines(batch) {
		cells := strings.Split(line, "|")
		want := fmt.Sprintf(`{"payment_id":%s,"order_id":%s,"method":"%s","paid":%s,"ts":"%sZ"}`, cells[0], cells[1], cells[2], cells[3], cells[4])
		if got := block.Record(batch.Origin.Lines[row]); got != want || !json.Valid([]byte(got)) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func decodeAgain(t testing.TB) func() {
	source := newSource(t, clock.NewManual(noon), "dataset=orders,start=1 hour")
	block, _, _ := open(t, list(t, source, requestOf(source.Fields()...))[0], nil).Next()
	batch := column.NewBatch(column.Types(source.Fields()))
	return func() {
		batch.Reset()
		block.Decode(batch)
	}
}

func TestDecodingAllocatesNothing(t *testing.T) {
	if n := testing.AllocsPerRun(5, decodeAgain(t)); n > 0 {
		t.Errorf("%v allocations for a block", n)
	}
}

func BenchmarkDecode(b *testing.B) {
	decode := decodeAgain(b)
	for b.Loop() {
		decode()
	}
	b.ReportMetric(4096*float64(b.N)/b.Elapsed().Seconds(), "rows/s")
}
