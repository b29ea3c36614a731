package local

import (
	"slices"
	"testing"

	"stsql/internal/connector"
)

func TestRowsComeInOrderAcrossSegments(t *testing.T) {
	all := numbered(0, 3*segmentRows+5)
	for _, appended := range []int{1000, segmentRows, len(all)} {
		s := New(fields, 1)
		for entries := range slices.Chunk(all, appended) {
			s.Append(batch(entries...))
		}
		for _, batchRows := range []int{7, 4096, 2 * segmentRows} {
			r := open(t, s, batchRows, false)
			wantEqual(t, "rows", r.rest(), all)
			r.wantState(connector.Ended)
		}
	}
}

func TestOnlyAFollowerSeesLaterRows(t *testing.T) {
	s := New(fields, 1)
	s.Append(batch(numbered(0, 3)...))
	bounded, follower := open(t, s, 2, false), open(t, s, 2, true)
	wantEqual(t, "first rows", follower.rest(), numbered(0, 3))
	follower.wantState(connector.Empty)
	s.Append(batch(numbered(3, 6)...))
	if follower.wakes == 0 {
		t.Error("the follower was not woken")
	}
	wantEqual(t, "later rows", follower.rest(), numbered(3, 6))
	wantEqual(t, "bounded rows", bounded.rest(), numbered(0, 3))
}

func TestAMarkEndsItsBlock(t *testing.T) {
	s := New(fields, 1)
	s.AdvanceWatermark(5)
	s.Append(batch(numbered(0, 3)...))
	s.AdvanceWatermark(10)
	s.AdvanceWatermark(20)
	s.Append(batch(numbered(3, 5)...))
	s.AdvanceWatermark(15) // it would go back
	s.Append(batch(numbered(5, 6)...))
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

func TestAJobsMarksAreThinnedButNeverComeEarly(t *testing.T) {
	const rows = 5000
	s := New(fields, 0)
	out := s.NewOutput("j", true)
	for k := range int64(rows) {
		out.Publish(relayed(k, entry{k, -k, 1}), k+1, false)
	}
	if marks := len(s.logs[0].marks); marks > 10 {
		t.Errorf("%d marks are kept for %d rows", marks, rows)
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
	s := New(fields, 1)
	out := s.NewOutput("j", true)
	r := open(t, s, 10, true)
	r.rest()
	r.wantState(connector.Pending)

	s.AdvanceWatermark(50)
	out.Publish(relayed(40, entry{1, 1, 1}), 40, false)
	out.Publish(relayed(60, entry{2, 2, 1}), 60, true)
	r.rest()
	wantEqual(t, "arrival watermarks", r.arrivals, []int64{50, 60})
	r.wantState(connector.Idle)

	out.End()
	r.rest()
	r.wantState(connector.Ended)
}

func TestTrimSparesWhatACursorHasYetToRead(t *testing.T) {
	const end = 4*segmentRows + 10
	s := New(fields, 1)
	s.Append(batch(numbered(0, end)...))
	slow := open(t, s, segmentRows, true)
	slow.next()
	s.Trim(20)
	late := open(t, s, segmentRows, false)
	wantEqual(t, "rows that are kept for the cursor", late.rest(), numbered(segmentRows, end))
	wantEqual(t, "the cursor's rows", slow.rest(), numbered(segmentRows, end))

	s.Trim(20)
	s.Append(batch(numbered(end, end+segmentRows)...))
	wantEqual(t, "rows that are kept at last", open(t, s, 100, false).rest(), numbered(3*segmentRows, end+segmentRows))
	wantEqual(t, "the cursor's later rows", slow.rest(), numbered(end, end+segmentRows))
}

func TestAClosedCursorHoldsNoRows(t *testing.T) {
	s := New(fields, 1)
	s.Append(batch(numbered(0, 2*segmentRows)...))
	open(t, s, 10, true).Close()
	s.Trim(0)
	s.Append(batch(entry{7, 7, 1}))
	wantEqual(t, "rows", open(t, s, 10, false).rest(), []entry{{7, 7, 1}})
}
