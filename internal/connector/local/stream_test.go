package local

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/store"
)

func TestRowsComeInOrderAcrossSegments(t *testing.T) {
	set(t, &segmentBytes, 100<<10)
	all := numbered(0, 3*frameRows+5)
	for _, appended := range []int{1000, frameRows, len(all)} {
		s := streamOf(StreamSpec{Partitions: 1})
		for entries := range slices.Chunk(all, appended) {
			s.add(batch(entries...))
		}
		for _, batchRows := range []int{7, 4096, 2 * frameRows} {
			r := open(t, s, batchRows, false)
			wantEqual(t, "rows", r.rest(), all)
			r.wantState(connector.Ended)
		}
	}
}

func TestOnlyAFollowerSeesLaterRows(t *testing.T) {
	s := streamOf(StreamSpec{Partitions: 1})
	s.add(batch(numbered(0, 3)...))
	bounded, follower := open(t, s, 2, false), open(t, s, 2, true)
	wantEqual(t, "first rows", follower.rest(), numbered(0, 3))
	follower.wantState(connector.Empty)
	s.add(batch(numbered(3, 6)...))
	if follower.wakes == 0 {
		t.Error("the follower was not woken")
	}
	wantEqual(t, "later rows", follower.rest(), numbered(3, 6))
	wantEqual(t, "bounded rows", bounded.rest(), numbered(0, 3))
}

func TestAMarkEndsItsBlock(t *testing.T) {
	s := streamOf(StreamSpec{Partitions: 1})
	s.advance(5)
	s.add(batch(numbered(0, 3)...))
	s.advance(10)
	s.advance(20)
	s.add(batch(numbered(3, 5)...))
	s.advance(15) // it would go back
	s.add(batch(numbered(5, 6)...))
	r := open(t, s, 100, true)
	for _, want := range []struct {
		rows      []entry
		watermark int64
	}{{nil, 5}, {numbered(0, 3), 20}, {numbered(3, 6), 0}} {
		wantEqual(t, "rows", r.next(), want.rows)
		if r.status.Watermark != want.watermark || r.status.Marked != (want.watermark > 0) {
			t.Errorf("got %+v, want the watermark %d", r.status, want.watermark)
		}
	}
	r.wantState(connector.Empty)
}

func TestAJobsMarksNeverComeEarly(t *testing.T) {
	const rows = 5000
	s := streamOf(StreamSpec{Partitions: 0})
	out := startJob(s.store, s, "j", true)
	for k := range int64(rows) {
		out.publish(relayed(k, entry{k, -k, 1}), k+1, false)
	}
	r, read := open(t, s, 300, true), 0
	for r.status.State == connector.More {
		if read += len(r.next()); r.status.Watermark > int64(read) {
			t.Fatalf("the watermark %d came after only %d rows", r.status.Watermark, read)
		}
	}
	wantEqual(t, "arrival watermarks", r.arrivals, progression(nil, rows, 0, 1))
	if r.status.Watermark != rows {
		t.Errorf("the last watermark is %d, want %d", r.status.Watermark, rows)
	}
}

func TestAJobsSplitFollowsTheJob(t *testing.T) {
	s := streamOf(StreamSpec{Partitions: 1})
	out := startJob(s.store, s, "j", true)
	r := open(t, s, 10, true)
	r.rest()
	r.wantState(connector.Pending)

	s.advance(50)
	out.publish(relayed(40, entry{1, 1, 1}), 40, false)
	out.publish(relayed(60, entry{2, 2, 1}), 60, true)
	r.rest()
	wantEqual(t, "arrival watermarks", r.arrivals, []int64{50, 60})
	r.wantState(connector.Idle)

	out.checkpoint(true)
	r.rest()
	r.wantState(connector.Ended)
}
func TestSingleRowsAreReadInFullBlocks(t *testing.T) {
	s := streamOf(StreamSpec{Partitions: 1})
	for _, e := range numbered(0, 250) {
		s.add(batch(e))
	}
	r := open(t, s, 100, false)
	for start := int64(0); start < 250; start += 100 {
		wantEqual(t, "block", r.next(), numbered(start, min(start+100, 250)))
	}
}

func TestAConstantHasJustItsRows(t *testing.T) {
	rows := batch(numbered(0, 5)...)
	s := Constant(fields, rows)
	rows.Reset()
	first := follow(t, s, 2, nil)
	wantEqual(t, "first block", first.next(0), numbered(0, 2))
	wantEqual(t, "resumed rows", readAll(t, s, first.save()), numbered(2, 5))
	if first.rest(); first.more || s.Endless() || first.readers[0].status.State != connector.Ended {
		t.Error("it does not end")
	}
}

func TestAResumedScanGetsEachRowAndMarkOnce(t *testing.T) {
	set(t, &segmentBytes, 500)
	random, s := rand.New(rand.NewPCG(1, 2)), streamOf(StreamSpec{Partitions: 1})
	var saved []byte
	var got []entry
	var end, marked, delivered int64
	for range 400 {
		n := random.Int64N(12)
		if s.add(batch(numbered(end, end+n)...)); n > 0 && random.IntN(3) == 0 {
			marked = end + n
			s.advance(marked)
		}
		end += n
		scan := follow(t, s, 1+random.IntN(9), saved)
		for range random.IntN(6) {
			got = append(got, scan.next(0)...)
			if status := scan.readers[0].status; status.Marked {
				if status.Watermark <= delivered || status.Watermark != int64(len(got)) {
					t.Fatalf("the mark %d came after %d rows and the mark %d", status.Watermark, len(got), delivered)
				}
				delivered = status.Watermark
			}
		}
		saved = scan.save()
		scan.rest() // reading ahead changes nothing
		scan.close()
	}
	wantEqual(t, "rows", append(got, readAll(t, s, saved)...), numbered(0, end))
	if delivered < marked-100 {
		t.Errorf("the last mark was %d of %d", delivered, marked)
	}
}

func TestALaterFormatOfPositionIsRefused(t *testing.T) {
	for _, source := range []connector.Source{streamOf(StreamSpec{}), tableOf(TableSpec{})} {
		_, err := source.List(connector.Request{Resume: []byte(`{"Version":2,"Places":"other"}`)})
		wantError(t, err, "format version 2")
	}
}

func TestAStreamGainsColumnsWhileInUse(t *testing.T) {
	s := streamOf(StreamSpec{Partitions: 1})
	old, follower := startJob(s.store, s, "old", true), follow(t, s, 10, nil)
	s.add(batch(entry{1, 1, 1}))
	wider := StreamSpec{Name: "s", Partitions: 1, Fields: []column.Field{{Name: "note", Type: column.Varchar}, fields[1], {Name: "K", Type: column.BigInt}}}
	check(commit(s.store, func(txn *store.Txn) error { return s.Alter(txn, wider) }))
	row := batch(entry{-2, 2, 1})
	row.Columns = slices.Insert(row.Columns, 0, column.NewVector(column.Varchar))
	row.Columns[0].AppendText([]byte("new"))
	s.add(row)
	old.publish(relayed(7, entry{3, 3, 1}), 7, false)
	wantEqual(t, "the old scan's rows", follower.rest(), []entry{{1, 1, 1}, {2, -2, 1}, {3, 3, 1}})
	wantEqual(t, "arrival watermarks", follower.readers[1].arrivals, []int64{7})

	wider.Fields = append(wider.Fields, column.Field{Name: "x", Type: column.Double})
	var got []string
	splits, _, _ := must(must(OpenStream(s.store, "s/", wider)).List(connector.Request{Fields: wider.Fields, BatchRows: 10, Zone: time.UTC})).Splits()
	for _, split := range splits {
		for cursor, status := must(split.Open(nil)), (connector.Status{}); status.State == connector.More; {
			var block connector.Block
			block, status, _ = cursor.Next()
			b := column.NewBatch(column.Types(wider.Fields))
			if block.Decode(b); !b.Columns[3].IsNull(0) {
				t.Error("the last column has a value")
			}
			got = append(got, block.Record(b.Origin.Lines[0]))
		}
	}
	wantEqual(t, "rows", got, []string{`{"note":null,"v":1,"K":1,"x":null}`, `{"note":"new","v":-2,"K":2,"x":null}`, `{"note":null,"v":3,"K":3,"x":null}`})

	_, err := OpenStream(s.store, "s/", StreamSpec{Name: "s", Partitions: 1, Fields: []column.Field{{Name: "k", Type: column.Date}}})
	wantError(t, err, "column k of s is stored as BIGINT")
	wantError(t, s.Alter(s.store.Begin(), StreamSpec{Fields: fields, Partitions: 2}), "has 1 partition")
}
