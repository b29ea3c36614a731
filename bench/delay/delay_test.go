package delay

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

func printed(ids ...int) (lines []line) {
	for _, id := range ids {
		lines = append(lines, line{fmt.Sprintf(`{"id":%d,"sent":100}`, id), time.Duration(100 + id)})
	}
	return lines
}

func TestBothReadersAreTimedOnTheSameRecords(t *testing.T) {
	for _, lines := range [][]line{printed(0, 2, 4), printed(0, 1, 2, 3, 4, 5)} {
		if delays, err := delaysOf(lines, 2, 6); err != nil || !slices.Equal(delays, []time.Duration{2, 4}) {
			t.Errorf("delays of %v are %v, %v; want 2ns and 4ns", lines, delays, err)
		}
	}
}

func TestWrongRecordsAreErrors(t *testing.T) {
	for name, lines := range map[string][]line{"lost": printed(0, 3, 4), "doubled": printed(0, 2, 2, 4), "unknown": printed(0, 2, 4, 6)} {
		if _, err := delaysOf(lines, 0, 6); err == nil {
			t.Errorf("a %s record went unnoticed", name)
		}
	}
}

func TestPercentiles(t *testing.T) {
	var delays []time.Duration
	for i := range 200 {
		delays = append(delays, time.Duration(200-i))
	}
	if got, want := percentiles(delays), (Percentiles{P50: 100, P99: 198}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
