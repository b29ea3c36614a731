package local

import (
	"fmt"
	"sync"
	"testing"

	"stsql/internal/column"
	"stsql/internal/connector"
)

var fields = []column.Field{{Name: "n", Type: column.BigInt}}

func appendRow(s *Stream, partition int, n int64) {
	b := column.NewBatch(column.Types(fields))
	b.Columns[0].Ints, b.Rows = []int64{n}, 1
	s.Append(partition, b)
	b.Columns[0].Ints[0] = -1
}

// blocks describes each block of a split.
func blocks(t *testing.T, split connector.Split, wanted []column.Field) (shown []string) {
	c, err := split.Open()
	for last := false; err == nil && !last; {
		var b connector.Block
		b, last, err = c.Next()
		out := column.NewBatch(column.Types(wanted))
		b.Decode(out)
		text := fmt.Sprint(out.Origin)
		for _, v := range out.Columns {
			text += fmt.Sprint(v.Ints)
		}
		shown = append(shown, text)
	}
	if err != nil {
		t.Error(err)
	}
	return shown
}

func TestSplitsAreSnapshots(t *testing.T) {
	s := New(fields, 2)
	for n := range int64(3) {
		appendRow(s, 1, 10+n)
	}
	wanted := append(s.Hidden(), fields...)
	splits, err := s.Splits(connector.Request{Fields: wanted, BatchRows: 2})
	if err != nil {
		t.Fatal(err)
	}
	appendRow(s, 1, 13)
	got := fmt.Sprint(blocks(t, splits[0], wanted), blocks(t, splits[1], wanted))
	want := "[{partition 0 row []}[][][]] [{partition 1 row [1 2]}[1 1][0 1][10 11] {partition 1 row [3]}[1][2][12]]"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestConcurrentUse(t *testing.T) {
	s := New(fields, 1)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for n := range int64(100) {
				appendRow(s, 0, n)
				splits, err := s.Splits(connector.Request{Fields: fields, BatchRows: 1000})
				if err != nil || len(blocks(t, splits[0], fields)) != 1 {
					t.Errorf("want one block; the error is %v", err)
				}
			}
		})
	}
	group.Wait()
}
