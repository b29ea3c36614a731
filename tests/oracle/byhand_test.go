package oracle

import "testing"

// These answers were worked out by hand, so that the oracle itself is held to something.

// streamOf takes pairs of a key and a time in seconds.
func streamOf(lag int64, pairs ...[2]int64) scan {
	s := &stream{splits: 1}
	for _, pair := range pairs {
		values := make(row, len(streamFields))
		values[0], values[streamTime] = pair[0], onTime(pair[1]*second)
		s.records = append(s.records, record{values: values})
	}
	return scan{s, &lag}
}

func TestOracleCountsABehindRowInItsOpenWindows(t *testing.T) {
	input := streamOf(2*second, [][2]int64{{1, 1}, {2, 9}, {4, 3}, {8, 12}, {16, 5}, {32, 10}}...)
	g := &grouping{
		window:     &window{time: cell("ts", timestamp, streamTime), slide: 5 * second, size: 10 * second},
		aggregates: []aggregate{{function: "SUM", argument: cell("k", integer, 0)}},
	}
	var found tally
	got := each(g.eval(input.eval(&found), &found), func(r row) string { return row{r[1], r[3]}.key() })
	want := []string{"1970-01-01 00:00:05|1", "1970-01-01 00:00:10|7", "1970-01-01 00:00:15|58", "1970-01-01 00:00:20|40"}
	if err := sameRows(got, want); err != nil {
		t.Error(err)
	}
	if found.lateInWindows != 2 {
		t.Errorf("got %d late rows, want 2", found.lateInWindows)
	}
}

func TestOraclePairsABehindRowOnlyWithOpenPartners(t *testing.T) {
	width, ts := len(streamFields), cell("ts", timestamp, streamTime)
	j := &join{
		kind:   fullJoin,
		left:   side{streamOf(0, [][2]int64{{1, 0}, {2, 15}}...), width, ts},
		right:  side{streamOf(0, [][2]int64{{9, 20}, {1, 2}, {2, 16}}...), width, ts},
		before: 10 * second,
		after:  10 * second,
		on:     []expr{comparison(cell("a.k", integer, 0), "=", cell("b.k", integer, width))},
	}
	var found tally
	got := each(j.eval(&found), func(r row) string { return row{r[0], r[width]}.key() })
	if err := sameRows(got, []string{"1|NULL", "2|2", "NULL|9"}); err != nil {
		t.Error(err)
	}
	if found.lateInJoins != 1 {
		t.Errorf("got %d late rows, want 1", found.lateInJoins)
	}
}
