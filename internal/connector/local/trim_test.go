package local

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"stsql/internal/clock"
	"stsql/internal/connector"
	"stsql/internal/store"
)

func retaining(retention time.Duration) (*Stream, *clock.Manual) {
	now := clock.NewManual(time.Unix(1e9, 0))
	return streamOf(StreamSpec{Partitions: 1, Retention: retention, Clock: now}), now
}

func wantFiles(t *testing.T, st *store.Store, least, most int) {
	t.Helper()
	if files := len(st.Files("")); files < least || files > most {
		t.Fatalf("there are %d files, want %d to %d", files, least, most)
	}
}

func TestANewScanSeesExactlyTheRowsThatHaveNotExpired(t *testing.T) {
	const retention = 20 * time.Second
	random := rand.New(rand.NewPCG(1, 2))
	s, now := retaining(retention)
	j := startJob(s.store, s, "j", false)
	var stored [2][]entry // whose values are their times
	for k := range int64(600) {
		now.Advance(time.Duration(random.IntN(1<<random.IntN(6))) * time.Second)
		e, split := entry{k, now.Now().Unix(), 1}, random.IntN(3)
		switch split {
		case 0:
			s.add(batch(e))
		case 1:
			j.publish(batch(e), 0, false)
		}
		if split < 2 {
			stored[split] = append(stored[split], e)
		}
		want := slices.DeleteFunc(slices.Concat(stored[:]...), func(e entry) bool { return now.Now().Sub(time.Unix(e.v, 0)) > retention })
		wantEqual(t, fmt.Sprint("rows of round ", k), readAll(t, s, nil), want)
		wantFiles(t, s.store, 0, 12)
	}
	now.Advance(retention + time.Microsecond)
	check(s.Trim())
	wantFiles(t, s.store, 0, 0)
	j.publish(batch(entry{1, 1, 1}), 0, false)
	wantEqual(t, "rows after a reopening", readAll(t, must(OpenStream(s.store, "s/", StreamSpec{Fields: fields, Partitions: 1})), nil), []entry{{1, 1, 1}})
}

func TestExpiredRowsStayForThoseWhoHaveYetToReadThem(t *testing.T) {
	for _, holder := range []string{"listing", "cursor", "tracker", "nobody"} {
		s, now := retaining(time.Minute)
		s.add(batch(numbered(-5, 0)...))
		now.Advance(10 * time.Second)
		s.add(batch(numbered(0, 3)...))
		now.Advance(55 * time.Second)
		scan, want := follow(t, s, 1, nil), numbered(0, 9)
		saved := scan.save()
		switch holder {
		case "cursor":
			scan.next(0)
			want = want[1:]
		case "tracker":
			s.Track("reader", saved)
			fallthrough
		case "nobody":
			scan.close()
		}
		s.add(batch(numbered(3, 6)...))
		startJob(s.store, s, "later", false).publish(batch(numbered(6, 9)...), 0, false)
		now.Advance(time.Hour)
		check(s.Trim())
		wantEqual(t, "a new scan's rows", readAll(t, s, nil), nil)
		switch holder {
		case "nobody":
			_, _, err := must(s.List(connector.Request{Resume: saved})).Splits()
			wantError(t, err, "does not hold any more")
		case "tracker":
			wantEqual(t, holder, readAll(t, s, saved), want)
			s.Track("reader", nil)
		default:
			wantEqual(t, holder, scan.rest(), want)
		}
		check(s.Trim())
		wantFiles(t, s.store, 0, 0)
	}
}

func TestAFileInUseByAWriterDoesNotExpire(t *testing.T) {
	s, now := retaining(time.Minute)
	j, scan := startJob(s.store, s, "j", false), follow(t, s, 10, nil)
	j.publish(batch(entry{1, 1, 1}), 0, false)
	scan.rest()
	check(j.Write(batch(entry{2, 2, 1})))
	now.Advance(time.Hour)
	check(s.Trim())
	j.checkpoint(false)
	wantEqual(t, "rows", scan.rest(), []entry{{2, 2, 1}})
}

func TestAStoredWatermarkOutlastsTheRowsBeforeIt(t *testing.T) {
	s, now := retaining(time.Minute)
	for k := range int64(20) {
		s.add(batch(entry{k, k, 1}))
		s.advance(k)
		now.Advance(time.Hour)
	}
	check(s.Trim())
	r := open(t, must(OpenStream(s.store, "s/", StreamSpec{Fields: fields, Partitions: 1})), 10, true)
	if len(r.rest()) > 0 || r.status.Watermark != 19 || len(s.store.Keys("s/marks/")) != 1 {
		t.Errorf("got %+v, with the keys %q", r.status, s.store.Keys(""))
	}
}

func TestRetentionCanChange(t *testing.T) {
	s, now := retaining(0)
	for k := range int64(10) {
		s.add(batch(entry{k, -k, 1}))
		now.Advance(time.Minute)
	}
	for _, retention := range []time.Duration{3 * time.Minute, time.Hour, 0} { // what has expired does not come back
		check(commit(s.store, func(txn *store.Txn) error {
			return s.Alter(txn, StreamSpec{Fields: fields, Partitions: 1, Retention: retention})
		}))
		wantEqual(t, "rows", readAll(t, s, nil), numbered(7, 10))
	}
}

func TestMaxRowsKeepsTheLatestRowsOfAllSplits(t *testing.T) {
	const most = 40
	random, s := rand.New(rand.NewPCG(1, 2)), streamOf(StreamSpec{MaxRows: most})
	jobs := []job{startJob(s.store, s, "a", false), startJob(s.store, s, "b", false)}
	startJob(s.store, s, "quiet", false).checkpoint(true)
	empty := follow(t, s, 10, nil)
	if empty.close(); len(empty.names()) > 0 || !empty.more {
		t.Fatalf("the splits are %q", empty.names())
	}
	for k := range int64(1000) {
		i := random.IntN(2)
		if jobs[i].publish(batch(entry{k, 0, 1}), 0, false); random.IntN(20) == 0 {
			jobs[i].checkpoint(true)
			jobs[i] = startJob(s.store, s, fmt.Sprint(k), false)
		}
		rows := readAll(t, s, nil)
		all, latest := len(rows), len(slices.DeleteFunc(rows, func(e entry) bool { return e.k <= k-most }))
		if keys := len(s.store.Keys("")); latest != min(most, int(k)+1) || all > 2*most || keys > most {
			t.Fatalf("after row %d there are %d of the latest rows, %d in all, and %d keys", k, latest, all, keys)
		}
	}
}
