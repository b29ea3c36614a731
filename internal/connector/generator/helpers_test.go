package generator

import (
	"strings"
	"testing"
	"time"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/convert"
)

var noon = time.Date(2026, time.January, 1, 12, 0, 0, 0, time.UTC)

// optionsOf reads options that are written like "dataset=orders,rows=5".
func optionsOf(text string) map[string]string {
	options := map[string]string{}
	for option := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(option, "=")
		options[name] = value
	}
	return options
}

func newSource(t testing.TB, c clock.Clock, options string) *Source {
	t.Helper()
	source, err := New(optionsOf(options), c)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func requestOf(fields ...column.Field) connector.Request {
	return connector.Request{Fields: fields, BatchRows: 4096, Zone: time.UTC}
}

func list(t testing.TB, source *Source, request connector.Request) []connector.Split {
	t.Helper()
	listing, err := source.List(request)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(listing.Close)
	splits, more, err := listing.Splits()
	if err != nil || more {
		t.Fatal(more, err)
	}
	return splits
}

func open(t testing.TB, split connector.Split, wake func()) connector.Cursor {
	t.Helper()
	cursor, err := split.Open(wake)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cursor.Close)
	return cursor
}

// drain appends to all the rows that a cursor has now, and returns its last status.
func drain(t testing.TB, cursor connector.Cursor, all *column.Batch) connector.Status {
	t.Helper()
	batch := column.NewBatch(all.Types())
	for {
		block, status, err := cursor.Next()
		if err != nil {
			t.Fatal(err)
		}
		if block != nil {
			batch.Reset()
			if faults := block.Decode(batch); len(faults) > 0 {
				t.Fatal(faults)
			}
			for i, v := range batch.Columns {
				if v.Len() != batch.Rows {
					t.Fatalf("column %d has %d of %d rows", i, v.Len(), batch.Rows)
				}
			}
			all.Append(batch)
			block.Release()
		}
		if status.State != connector.More {
			return status
		}
	}
}

// readAll returns the rows of a scan that does not follow, one partition after the other.
func readAll(t testing.TB, source *Source, request connector.Request) *column.Batch {
	t.Helper()
	all := column.NewBatch(column.Types(request.Fields))
	for _, split := range list(t, source, request) {
		before := all.Rows
		status := drain(t, open(t, split, nil), all)
		size, _ := split.Size()
		if want := (connector.Status{State: connector.Ended, Position: size}); status != want || int64(all.Rows-before) != size {
			t.Fatalf("%s: read %d rows to %+v, want %+v", split.Name(), all.Rows-before, status, want)
		}
	}
	return all
}

func generate(t testing.TB, options string) *column.Batch {
	t.Helper()
	source := newSource(t, clock.NewManual(noon), options)
	return readAll(t, source, requestOf(source.Fields()...))
}

func lines(b *column.Batch) []string {
	all := make([]string, b.Rows)
	for row := range all {
		cells := make([]string, len(b.Columns))
		for i, v := range b.Columns {
			cells[i] = convert.String(v, row, time.UTC)
		}
		all[row] = strings.Join(cells, "|")
	}
	return all
}
