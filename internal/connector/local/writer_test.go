package local

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"testing"

	"stsql/internal/connector"
	"stsql/internal/sink"
	"stsql/internal/store"
	"stsql/internal/vfs"
)

func TestOnlyACommitShowsRows(t *testing.T) {
	s := streamOf(StreamSpec{Partitions: 1})
	table := must(OpenTable(s.store, "t/", TableSpec{Fields: fields, Key: []int{0}}))
	ofStream, ofTable := open(t, s, 10, true), open(t, table, 10, true)
	for _, commits := range []bool{false, true} {
		txn, rows := s.store.Begin(), batch(numbered(0, 2)...)
		check(errors.Join(s.Append(txn, rows), s.AdvanceWatermark(txn, 5), table.Apply(txn, rows)))
		rows.Columns[0].Ints[0] = 99 // they were only lent
		if len(ofStream.rest())+len(ofTable.rest())+ofStream.wakes+ofTable.wakes+len(s.store.Keys(""))+len(s.store.Files("")) > 0 || ofStream.status.Marked {
			t.Fatal("something shows before the commit")
		}
		if commits {
			check(txn.Commit())
		}
		txn.Abort()
	}
	wantEqual(t, "the stream's rows", ofStream.rest(), numbered(0, 2))
	wantEqual(t, "the table's rows", ofTable.rest(), numbered(0, 2))
}

func TestANewWriterFencesTheOldAndDropsItsRows(t *testing.T) {
	set(t, &segmentBytes, 100)
	s := streamOf(StreamSpec{})
	for _, target := range []interface {
		sink.Sink
		connector.Source
	}{s, must(OpenTable(s.store, "t/", TableSpec{Fields: fields}))} {
		old := startJob(s.store, target, "j", false)
		old.publish(batch(numbered(0, 2)...), 0, false)
		for k := range int64(5) {
			check(old.Write(batch(entry{100 + k, 0, 1})))
		}
		late := s.store.Begin()
		check(must(old.Prepare(false)).Store(late))
		current := startJob(s.store, target, "j", false)
		current.publish(batch(numbered(2, 40)...), 0, false)
		if old.Close(); late.Commit() == nil {
			t.Error("the old writer could commit")
		}
		current.publish(batch(numbered(40, 41)...), 0, false)
		wantEqual(t, "rows", readAll(t, target, nil), numbered(0, 41))
	}
}

func TestAWritersRowsGoToItsFileAtOnce(t *testing.T) {
	mem := vfs.NewMem()
	s := must(OpenStream(must(store.Open(mem, "data")), "s/", StreamSpec{Fields: fields}))
	j := startJob(s.store, s, "j", false)
	if some, _, _ := j.Waiting(); some {
		t.Error("something waits after a commit")
	}
	check(j.Write(batch(numbered(0, 50_000)...)))
	some, bytes, _ := j.Waiting()
	if size := must(mem.Stat("data/00000001.data")).Size(); !some || bytes != 800_000 || size < 700_000 || len(readAll(t, s, nil)) > 0 {
		t.Errorf("%d bytes wait, of which the file has %d", bytes, size)
	}
	if j.Close(); len(must(mem.ReadDir("data"))) != 2 {
		t.Error("the file outlasts its writer")
	}
}

func TestAJobThatChangesRelaysGetsANewSplit(t *testing.T) {
	view := streamOf(StreamSpec{})
	startJob(view.store, view, "j", false).publish(batch(entry{1, 1, 1}), 0, false)
	s := follow(t, view, 10, nil)
	s.rest()
	relaying := startJob(view.store, view, "j", true)
	relaying.publish(relayed(5, entry{2, 2, 1}), 5, false)
	// The old split holds the watermark until the reader knows of the new one.
	s.next(0)
	s.readers[0].wantState(connector.Pending)
	wantEqual(t, "rows", s.rest(), []entry{{2, 2, 1}})
	s.readers[0].wantState(connector.Ended)
	wantEqual(t, "names", s.names(), []string{"job j", "job j"})
	if !s.more || s.places[0].Split.(connector.Identified).ID() == s.places[1].Split.(connector.Identified).ID() {
		t.Error("the view has ended, or its splits cannot be told apart")
	}
	resumed := follow(t, view, 10, s.save())
	relaying.checkpoint(true)
	if len(resumed.rest()) > 0 || len(resumed.readers) != 1 || resumed.more {
		t.Errorf("the resumed scan has the splits %q, and expects more: %t", resumed.names(), resumed.more)
	}
	resumed.readers[0].wantState(connector.Ended)
}

func TestAViewThatEndsAtOnceHasEnded(t *testing.T) {
	view := streamOf(StreamSpec{})
	s := follow(t, view, 10, nil)
	for range 2 { // as after a restart
		job{must(view.Open(context.Background(), sink.Request{ID: "j", Fields: fields})), view.store}.checkpoint(true)
	}
	if s.rest(); s.more || len(s.readers) != 1 {
		t.Errorf("the splits are %q, and more are expected: %t", s.names(), s.more)
	}
}

func TestAViewCanEndAndGoInOneTransaction(t *testing.T) {
	view := streamOf(StreamSpec{})
	j := startJob(view.store, view, "j", false)
	j.publish(batch(entry{1, 1, 1}), 0, false)
	txn := view.store.Begin()
	check(must(j.Prepare(true)).Store(txn))
	txn.Delete("s/")
	check(txn.Commit())
	wantEqual(t, "what is left", append(view.store.Keys(""), view.store.Files("")...), nil)
}

func TestWritersAndReadersWorkAtOnce(t *testing.T) {
	set(t, &segmentBytes, 2000)
	set(t, &tableSlackBytes, 2000)
	const writers, rounds = 4, 150
	st := must(store.Open(vfs.NewMem(), "data"))
	a, b := must(OpenStream(st, "a/", StreamSpec{Fields: fields, Partitions: 1, MaxRows: 20})), must(OpenStream(st, "b/", StreamSpec{Fields: fields}))
	table := must(OpenTable(st, "t/", TableSpec{Fields: fields, Key: []int{0}}))
	scans := []*scan{follow(t, a, 7, nil), follow(t, b, 7, nil), follow(t, table, 7, nil)}
	var writing, checkpoints sync.WaitGroup
	for i := range int64(writers) {
		writing.Go(func() {
			id, idle := fmt.Sprint(i), make(chan bool, 1)
			jobs := []job{startJob(st, a, id, false), startJob(st, b, id, false), startJob(st, table, id, false)}
			for round := range int64(rounds) {
				var parts []func(*store.Txn) error
				for _, j := range jobs {
					check(j.Write(batch(entry{i*rounds + round, 0, 1})))
				}
				idle <- true // the last checkpoint went on during those writes
				for n := range jobs {
					parts = append(parts, must(jobs[(n+int(i))%len(jobs)].Prepare(false)).Store)
				}
				checkpoints.Go(func() {
					check(commit(st, parts...))
					<-idle
				})
				a.add(batch(entry{-1 - i*rounds - round, 0, 1}))
			}
			idle <- true
		})
	}
	var reading sync.WaitGroup
	for i, want := range []int{2 * writers * rounds, writers * rounds, writers * rounds} {
		reading.Go(func() {
			seen := map[int64]int64{}
			for len(seen) < want {
				replay(t, seen, scans[i].rest())
				runtime.Gosched()
			}
		})
	}
	writing.Wait()
	reading.Wait()
	checkpoints.Wait()
}
