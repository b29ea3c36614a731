package generator

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"stsql/internal/clock"
)

func cellsOf(t *testing.T, options string) (rows [][]string) {
	t.Helper()
	for _, line := range lines(generate(t, options)) {
		rows = append(rows, strings.Split(line, "|"))
	}
	return rows
}

func whole(cell string) int {
	n, _ := strconv.Atoi(cell)
	return n
}

func TestNexmarkHasItsProportions(t *testing.T) {
	for name, perSecond := range map[string]int{"persons": 200, "auctions": 600, "bids": 9200} {
		source := newSource(t, clock.NewManual(noon), "rows=10000,dataset="+name)
		times := lines(readAll(t, source, requestOf(dateTimeField.Field)))
		if !slices.IsSorted(times) || times[perSecond-1] >= "2025-01-01 00:00:01" || times[perSecond] < "2025-01-01 00:00:01" {
			t.Errorf("%s: the first second ends between %s and %s", name, times[perSecond-1], times[perSecond])
		}
	}
}

func TestNexmarkHasItsSkewAndSizes(t *testing.T) {
	persons, auctions, bids := cellsOf(t, "dataset=persons,rows=2000"), cellsOf(t, "dataset=auctions,rows=6000"), cellsOf(t, "dataset=bids,rows=46000")
	one := func(holds bool) int {
		if holds {
			return 1
		}
		return 0
	}
	for _, c := range []struct {
		name    string
		rows    [][]string
		measure func(row []string) int
		mean    float64
	}{
		{"person ids", persons, func(r []string) int { return whole(r[0]) }, 2000},
		{"a person's size", persons, func(r []string) int { return 8 + len(strings.Join(r[1:6], "")+r[7]) }, 200},
		{"an auction's size", auctions, func(r []string) int { return 48 + len(r[1]+r[2]+r[9]) }, 500},
		{"a bid's size", bids, func(r []string) int { return 32 + len(r[6]) }, 100},
		{"hot sellers", auctions, func(r []string) int { return one(whole(r[7])%100 == 0) }, 0.75},
		{"categories", auctions, func(r []string) int { return whole(r[8]) }, 12},
		{"expiry after opening", auctions, func(r []string) int { return one(r[6] > r[5]) }, 1},
		{"hot auctions", bids, func(r []string) int { return one(whole(r[0])%100 == 0) }, 0.5},
		{"hot bidders", bids, func(r []string) int { return one(whole(r[1])%100 == 1) }, 0.75},
		{"digits of prices", bids, func(r []string) int { return len(r[2]) }, 5.5},
		{"hot channels", bids, func(r []string) int { return one(slices.Contains(hotChannels, r[3])) }, 0.5},
		{"channel ids", bids, func(r []string) int { return one(strings.Contains(r[4], "&channel_id=")) }, 0.45},
	} {
		sum := 0
		for _, row := range c.rows {
			sum += c.measure(row)
		}
		if mean := float64(sum) / float64(len(c.rows)); math.Abs(mean/c.mean-1) > 0.03 {
			t.Errorf("%s: the mean is %.3f, want about %v", c.name, mean, c.mean)
		}
	}
}

func TestNexmarkRowsDependOnlyOnTheSeed(t *testing.T) {
	for _, d := range nexmarkDatasets {
		sorted := func(options string) []string {
			return slices.Sorted(slices.Values(lines(generate(t, "rows=500,dataset="+d.name+options))))
		}
		if want := sorted(""); !slices.Equal(sorted(",partitions=3"), want) || slices.Equal(sorted(",seed=1"), want) {
			t.Errorf("%s: want the same rows in three partitions, and others from another seed", d.name)
		}
	}
}
