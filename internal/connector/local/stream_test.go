package local

import (
	"slices"
	"testing"

	"stsql/internal/connector"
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
