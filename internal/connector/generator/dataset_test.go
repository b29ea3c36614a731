package generator

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/clock"
	"stsql/internal/column"
)

func wantShare(t *testing.T, what string, part, whole int, least, most float64) {
	t.Helper()
	if share := float64(part) / float64(whole); share < least || share > most {
		t.Errorf("%s: %d of %d, want a share from %v to %v", what, part, whole, least, most)
	}
}

// byOrder returns a column's values by order id.
func byOrder(b *column.Batch, id, value int) map[int64]int64 {
	values := map[int64]int64{}
	for row, order := range b.Columns[id].Ints {
		values[order] = b.Columns[value].Ints[row]
	}
	return values
}

func TestStreamsMadeAtDifferentMomentsJoin(t *testing.T) {
	for _, rate := range []float64{0.5, 100, 700} {
		now := clock.NewManual(noon)
		create := func(dataset string) *Source {
			now.Advance(1234567 * time.Microsecond)
			return newSource(t, now, fmt.Sprintf("dataset=%s,rate=%v,seed=7", dataset, rate))
		}
		read := func(s *Source) *column.Batch { return readAll(t, s, requestOf(s.Fields()...)) }
		payer, deliverer, orderer := create("payments"), create("deliveries"), create("orders")
		now.Advance(time.Duration(10_000 / rate * float64(time.Second)))
		orders := read(orderer)
		now.Advance(4 * time.Minute)
		payments := read(payer)
		paidAt, paidSum, deliveredAt := byOrder(payments, 1, 4), byOrder(payments, 1, 3), byOrder(read(deliverer), 0, 2)
		var quick, slow, never, arrived int
		for row, order := range orders.Columns[0].Ints {
			placedAt := orders.Columns[5].Ints[row]
			payment, isPaid := paidAt[order]
			switch {
			case !isPaid:
				never++
			case payment <= placedAt || paidSum[order] != orders.Columns[4].Ints[row]:
				t.Fatalf("order %d is paid before it is placed, or with another amount", order)
			case payment-placedAt < 10*calendar.Second:
				quick++
			case payment-placedAt > 30*calendar.Second:
				slow++
			}
			if delivery, ok := deliveredAt[order]; ok {
				if arrived++; isPaid && delivery <= payment || delivery-placedAt > 2*calendar.Minute {
					t.Fatalf("order %d is delivered %s after it is placed", order, calendar.Span(delivery-placedAt))
				}
			}
		}
		wantShare(t, "paid within seconds", quick, orders.Rows, 0.85, 0.92)
		wantShare(t, "paid after 30 seconds", slow, orders.Rows, 0.05, 0.09)
		wantShare(t, "never paid", never, orders.Rows, 0.03, 0.07)
		wantShare(t, "delivered", arrived, orders.Rows, 0.9, 0.96)
	}
}

func TestUnpacedDatasetsStartWithTheSameOrder(t *testing.T) {
	orders := byOrder(generate(t, "dataset=orders,rows=40000"), 0, 5)
	for order, placedAt := range orders {
		if placedAt < fixedStart.UnixMicro() {
			t.Fatalf("order %d is from before the start", order)
		}
	}
	for dataset, id := range map[string]int{"payments": 1, "deliveries": 0} {
		for _, order := range generate(t, "rows=25000,dataset="+dataset).Columns[id].Ints {
			if _, ok := orders[order]; !ok {
				t.Fatalf("%s has the unknown order %d", dataset, order)
			}
		}
	}
}

func TestDisorderDuplicatesAndSkew(t *testing.T) {
	orders := generate(t, "dataset=orders,rows=30000")
	var latest int64
	var behind, stragglers, duplicates, hot int
	seen := map[int64]string{}
	for row, line := range lines(orders) {
		order, ts := orders.Columns[0].Ints[row], orders.Columns[5].Ints[row]
		if latest = max(latest, ts); latest-ts > 5*calendar.Second {
			stragglers++
		} else if latest-ts > calendar.Second {
			behind++
		}
		if first, ok := seen[order]; ok {
			if duplicates++; first != line {
				t.Fatalf("%s is repeated as %s", first, line)
			}
		}
		seen[order] = line
		if string(orders.Columns[2].Text(row)) == "noodle-bar" {
			hot++
		}
	}
	wantShare(t, "seconds behind", behind, orders.Rows, 0.05, 0.2)
	wantShare(t, "stragglers", stragglers, orders.Rows, 0.0002, 0.003)
	wantShare(t, "duplicates", duplicates, orders.Rows, 0.002, 0.01)
	wantShare(t, "the hot shop", hot, orders.Rows, 0.35, 0.45)
}

func TestExtremeRates(t *testing.T) {
	for _, test := range []struct {
		rate string
		wait time.Duration
	}{{"0.001", 10_000_000 * time.Second}, {"10000000", time.Millisecond}} {
		now := clock.NewManual(latestStart.AddDate(-1, 0, 0))
		source := newSource(t, now, "dataset=payments,rate="+test.rate)
		now.Advance(test.wait)
		payments := readAll(t, source, requestOf(source.Fields()...))
		wantShare(t, "payments at the rate "+test.rate, payments.Rows, 10_000, 0.9, 1)
		if slices.Min(payments.Columns[0].Ints) < 0 || slices.Max(payments.Columns[4].Ints) > now.Now().UnixMicro() {
			t.Errorf("rate %s: an id or a time is out of range", test.rate)
		}
	}
}

// Users' tests hold results of seeded rows, so a change to them must be deliberate.
func TestRowsStayTheSame(t *testing.T) {
	for dataset, want := range map[string]string{
		"orders":     "173568979919|46191|sushi|Berlin|71.05|2025-01-01 00:03:19.193",
		"payments":   "520706942855|173568980951|wallet|10.25|2025-01-01 00:03:37.152",
		"deliveries": "173568981835|bo|2025-01-01 00:04:17.291",
	} {
		if got := lines(generate(t, "rows=20000,dataset="+dataset))[19_999]; got != want {
			t.Errorf("%s: got %q, want %q", dataset, got, want)
		}
	}
}
