package local

import (
	"maps"
	"math/rand/v2"
	"testing"

	"stsql/internal/connector"
)

func TestASlowFollowersChangesNetOut(t *testing.T) {
	table := tableOf(TableSpec{Key: []int{0}})
	table.change(batch(entry{1, 0, 1}, entry{2, 0, 1}))
	r := open(t, table, 10, true)
	wantEqual(t, "rows", r.rest(), []entry{{1, 0, 1}, {2, 0, 1}})
	for v := range int64(10_000) {
		table.change(batch(entry{1, v + 1, 1}, entry{2, v + 1, 1}, entry{3, v, 1}))
	}
	table.change(batch(entry{2, 0, 1}, entry{3, 0, -1}))
	wantEqual(t, "changes", r.rest(), []entry{{1, 0, -1}, {1, 10_000, 1}})
	r.wantState(connector.Pending)
}

func TestABoundedScanSeesOneVersion(t *testing.T) {
	table := tableOf(TableSpec{Key: []int{0}})
	table.change(batch(numbered(0, 4)...))
	r := open(t, table, 2, false)
	r.next()
	table.change(batch(entry{2, 0, -1}, entry{3, 9, 1}))
	wantEqual(t, "rows", r.rest(), numbered(2, 4))
	r.wantState(connector.Ended)
}

func TestAResultsWatermarkComesAfterItsChanges(t *testing.T) {
	table := tableOf(TableSpec{Relays: true})
	out := startJob(table.store, table, "j", true)
	r := open(t, table, 1, true)
	r.rest()
	out.publish(relayed(3, entry{1, 1, 1}, entry{1, 1, 1}), 10, false)
	wantEqual(t, "first block", r.next(), []entry{{1, 1, 1}})
	if r.status.Marked {
		t.Error("the watermark came before the last row")
	}
	out.publish(relayed(3, entry{1, 1, -1}), 20, false)
	out.checkpoint(true)
	for _, want := range []struct {
		weight, watermark int64
		state             connector.State
	}{{1, 10, connector.More}, {-1, 20, connector.Ended}} {
		wantEqual(t, "block", r.next(), []entry{{1, 1, want.weight}})
		if r.wantState(want.state); !r.status.Marked || r.status.Watermark != want.watermark {
			t.Errorf("got %+v, want the watermark %d", r.status, want.watermark)
		}
	}
}

// Those who wait for a job go by these figures.
func TestAFollowerTellsWhatItHasYetToRead(t *testing.T) {
	table := tableOf(TableSpec{Relays: false})
	out := startJob(table.store, table, "j", false)
	same := entry{1, 1, 1}
	out.publish(batch(same, same), 0, false)
	r := open(t, table, 1, true)
	out.publish(batch(same, same, same), 0, false)
	for i, partial := range []bool{true, false, true, true, false} {
		if r.next(); r.status.Backlog != int64(4-i) || r.status.Midway != partial {
			t.Errorf("after row %d: got %+v, want a backlog of %d and Midway %t", i+1, r.status, 4-i, partial)
		}
	}
}

func TestKeyedRowsSurviveCompaction(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	table := tableOf(TableSpec{Key: []int{0}})
	follower, followed, want := open(t, table, 64, true), map[int64]int64{}, map[int64]int64{}
	for round := range int64(400) {
		// The keys drift, so that old ones must be forgotten too.
		changes := []entry{{round - 1, 0, -1}}
		delete(want, round-1)
		for range 50 {
			e := entry{round + random.Int64N(100), random.Int64N(5), 1}
			if want[e.k] = e.v; random.IntN(4) == 0 {
				e.weight = -1
				delete(want, e.k)
			}
			changes = append(changes, e)
		}
		table.change(batch(changes...))
		if round%7 != 0 {
			continue
		}
		replay(t, followed, follower.rest())
		scanned := map[int64]int64{}
		if replay(t, scanned, open(t, table, 64, false).rest()); !maps.Equal(scanned, want) || !maps.Equal(followed, want) {
			t.Fatalf("round %d:\nscanned  %v\nfollowed %v\nwant     %v", round, scanned, followed, want)
		}
	}
	if rows := table.rows.(*keyedRows); rows.versions.Rows > 1500 || rows.keys.Len() > 200 || rows.count() != len(want) {
		t.Errorf("%d rows are counted as %d, and kept as %d versions of %d keys", len(want), rows.count(), rows.versions.Rows, rows.keys.Len())
	}
}

// replay applies changes, and fails unless each key has at most one row all along.
func replay(t *testing.T, rows map[int64]int64, changes []entry) {
	t.Helper()
	for _, e := range changes {
		switch v, has := rows[e.k]; {
		case e.weight == 1 && !has:
			rows[e.k] = e.v
		case e.weight == -1 && has && v == e.v:
			delete(rows, e.k)
		default:
			t.Fatalf("the change %v does not fit %v", e, rows)
		}
	}
}

func randomChanges(random *rand.Rand, rows map[int64]int64, count int) (changes []entry) {
	for range count {
		e := entry{random.Int64N(30), random.Int64N(5), 1}
		if rows[e.k] = e.v; random.IntN(4) == 0 {
			e.weight = -1
			delete(rows, e.k)
		}
		changes = append(changes, e)
	}
	return changes
}

func TestAResumedScanGetsTheNetChangesSinceItsVersion(t *testing.T) {
	set(t, &tableSlackBytes, 300)
	random, table := rand.New(rand.NewPCG(1, 2)), tableOf(TableSpec{Key: []int{0}})
	want, got := map[int64]int64{}, map[int64]int64{}
	change := func() {
		for range random.IntN(1 << random.IntN(7)) {
			table.change(batch(randomChanges(random, want, 5)...))
		}
	}
	var saved []byte
	for range 200 {
		scan := follow(t, table, 4, saved)
		table.Track("reader", scan.save())
		change()
		before, changes := maps.Clone(got), scan.rest()
		if replay(t, got, changes); !maps.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
		for _, e := range changes {
			if v, had := before[e.k]; had && v == e.v && e.weight == 1 {
				t.Fatalf("%v is no change", e)
			}
		}
		// The table goes on changing, and the scan reading, while the checkpoint is being stored.
		saved = scan.save()
		change()
		scan.rest()
		change()
		table.Track("reader", saved)
		if scan.close(); random.IntN(2) == 0 {
			table = must(OpenTable(table.store, "t/", TableSpec{Fields: fields, Key: []int{0}}))
			table.Track("reader", saved)
		}
		change()
	}
	table.Track("reader", nil)
	table.change(batch(entry{1, 1, 1}))
	wantFiles(t, table.store, 1, 1)
}

func TestAPausedReaderKeepsOnlyTheFileOfItsVersion(t *testing.T) {
	set(t, &tableSlackBytes, 300)
	table := tableOf(TableSpec{Key: []int{0}})
	table.change(batch(entry{1, 0, 1}, entry{2, 0, 1}))
	paused, unread := follow(t, table, 10, nil), follow(t, table, 10, nil)
	table.Track("unread", unread.save())
	paused.rest()
	saved := paused.save()
	table.Track("paused", saved)
	for v := range int64(500) {
		table.change(batch(entry{1, v + 1, 1}))
		wantFiles(t, table.store, 1, 2)
	}
	wantEqual(t, "changes", readAll(t, table, saved), []entry{{1, 0, -1}, {1, 500, 1}})
	wantEqual(t, "rows of a scan that had read none", readAll(t, table, unread.save()), []entry{{1, 500, 1}, {2, 0, 1}})

	paused.close()
	table.Track("paused", nil)
	table.change(batch(entry{3, 0, 1}))
	_, err := follow(t, table, 10, saved).places[0].Split.Open(nil)
	wantError(t, err, "does not hold any more")
}

func TestAWriterNetsTheChangesThatWait(t *testing.T) {
	for _, key := range [][]int{{0}, nil} {
		table := tableOf(TableSpec{Key: key})
		j := startJob(table.store, table, "j", false)
		j.publish(batch(entry{1, 0, 1}, entry{2, 0, 1}), 0, false)
		check(j.Write(batch(entry{2, 0, -1})))
		for v := range int64(netRows) {
			check(j.Write(batch(entry{1, v, -1}, entry{1, v + 1, 1})))
		}
		if _, bytes, _ := j.Waiting(); bytes > 1000 {
			t.Errorf("%d bytes wait", bytes)
		}
		j.checkpoint(false)
		wantEqual(t, "rows", readAll(t, table, nil), []entry{{1, netRows, 1}})
	}
}

func TestATableIsOpenedOnlyAsItWasStored(t *testing.T) {
	table := tableOf(TableSpec{})
	table.change(batch(entry{1, 1, 1}))
	for _, spec := range []TableSpec{{Fields: fields[:1]}, {Fields: fields, Key: []int{0}}, {Fields: fields, Relays: true}} {
		_, err := OpenTable(table.store, "t/", spec)
		wantError(t, err, "is stored with other columns")
	}
}
