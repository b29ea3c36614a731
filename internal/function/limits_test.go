package function

import (
	"math"
	"strconv"
	"strings"
	"testing"
)

func TestResultsAreBounded(t *testing.T) {
	const tooLong = "error: longer than 16 MiB"
	large, small := strings.Repeat("é", maxText/3), strings.Repeat("a", 10_001)
	check(t, utc, []example{
		{"hex", args{large}, tooLong},
		{"url_encode", args{large}, tooLong},
		{"string_split", args{large, ""}, tooLong},
		{"format", args{"{0}{0}", large}, tooLong},
		{"printf", args{strings.Repeat("%1$999999d", 1000), 1}, tooLong},
		{"json_array", args{large, large}, tooLong},
		{"json_object", args{large, large}, tooLong},
		{"list_append", args{array(large), large}, tooLong},
		{"||", args{array(large), array(large)}, tooLong},
		{"array_to_string", args{array(1, 2, 3), large}, tooLong},
		{"range", args{maxText / 2}, tooLong},
		{"generate_series", args{math.MinInt64, math.MaxInt64}, tooLong},
		{"regexp_count", args{strings.Repeat("a", maxMatches), ""}, "error: matches more than 1048576 times"},
		{"regexp_extract_all", args{small + small, "a|" + strings.Repeat("(b)", 999), 1}, "error: matches more than 10485 times"},
		{"levenshtein", args{small, small}, "error: too long for levenshtein"},
	})
}

func TestSeriesAtTheEndsOfBigInt(t *testing.T) {
	check(t, utc, []example{
		{"generate_series", args{math.MaxInt64 - 1, math.MaxInt64}, "[9223372036854775806,9223372036854775807]"},
		{"range", args{math.MaxInt64, math.MinInt64, math.MinInt64}, "[9223372036854775807,-1]"},
	})
}

func TestPatternCacheIsBounded(t *testing.T) {
	compiles := 0
	cache := patternCache[int]{known: map[string]compiled[int]{}, compile: func(text string) (int, error) {
		compiles++
		return strconv.Atoi(text)
	}}
	get := func(n int) {
		if got, err := cache.get([]byte(strconv.Itoa(n))); got != n || err != nil {
			t.Fatalf("got %d, %v for %d", got, err, n)
		}
	}
	for i := range 100 {
		get(i % 3)
	}
	if compiles != 3 {
		t.Errorf("three patterns were compiled %d times", compiles)
	}
	for i := range maxCachedPatterns {
		get(1000 + i)
	}
	if len(cache.known) > maxCachedPatterns/len("1000")+3 {
		t.Errorf("%d patterns are kept", len(cache.known))
	}
}
