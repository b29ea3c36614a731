package spool

import (
	"math/rand/v2"
	"syscall"
	"testing"

	"stsql/internal/operator/operatortest"
	"stsql/internal/sink"
	"stsql/internal/vfs"
)

func TestRowsAppearOnlyWhenPublished(t *testing.T) {
	w := newWorld(t)
	writer := w.open()
	part := w.commit(writer, 1, 2, 3)
	if some, _, _ := writer.Waiting(); some {
		t.Error("rows are waiting after Prepare")
	}
	w.must(writer.Write(operatortest.Ints([]int64{4})))
	if some, bytes, _ := writer.Waiting(); !some || bytes == 0 {
		t.Error("a written row is not waiting")
	}
	w.expect()
	w.must(part.Publish(t.Context()))
	w.must(part.Publish(t.Context()))
	w.expect(1, 2, 3)
	w.publish(writer, 5)
	w.expect(1, 2, 3, 4, 5)
	w.expectNoFiles()
}

func TestEmptyPartsLeaveTheTargetAlone(t *testing.T) {
	w := newWorld(t)
	writer := w.open()
	w.must(writer.Write(operatortest.Ints([]int64{})))
	w.publish(writer)
	if w.server.calls != 0 || len(w.store.Keys("job/")) != 0 {
		t.Errorf("%d calls and the keys %v for no rows", w.server.calls, w.store.Keys("job/"))
	}
}

func TestCloseDropsWhatIsNotCommitted(t *testing.T) {
	w := newWorld(t)
	writer := w.open()
	many := operatortest.Ints(make([]int64, 20_000)) // enough to reach the disk
	w.must(writer.Write(many))
	part, err := writer.Prepare(false)
	w.must(err)
	txn := w.store.Begin()
	w.must(part.Store(txn))
	txn.Abort()
	w.must(writer.Write(many))
	writer.Close()
	w.expectNoFiles()
	if w.server.connections != 0 {
		t.Errorf("%d connections are left open", w.server.connections)
	}
	w.publish(w.open(), 1)
	w.expect(1)
}

func TestFaultAtEachStage(t *testing.T) {
	for _, point := range []string{"reminder before", "reminder after", "before", "after"} {
		for name, recoverFrom := range map[string]func(*world, sink.Writer, sink.Part){
			"retry":   func(w *world, _ sink.Writer, part sink.Part) { w.must(part.Publish(w.Context())) },
			"reopen":  func(w *world, writer sink.Writer, _ sink.Part) { writer.Close(); w.open() },
			"restart": func(w *world, _ sink.Writer, _ sink.Part) { w.kill(); w.open() },
		} {
			t.Run(point+"/"+name, func(t *testing.T) {
				w := newWorld(t)
				writer := w.open()
				part := w.commit(writer, 1, 2, 3)
				w.server.failAt(point)
				w.expectPassing(part.Publish(t.Context()))
				w.expectPassing(part.Publish(t.Context()))
				w.server.fault = nil
				recoverFrom(w, writer, part)
				w.expect(1, 2, 3)
				w.expectNoFiles()
			})
		}
	}
}

func TestALostAnswerIsResolvedAtOnce(t *testing.T) {
	w := newWorld(t)
	w.server.fault = func(when string) error { return map[string]error{"after": errDown}[when] }
	w.publish(w.open(), 1)
	w.expect(1)
}

func TestAZombieStaysFenced(t *testing.T) {
	w := newWorld(t)
	zombie := w.open()
	part := w.commit(zombie, 1)
	successor := w.open()
	w.expectLasting(part.Publish(t.Context()), "fenced")
	w.expectLasting(part.Publish(t.Context()), "fenced")
	zombie.Close()
	w.publish(successor, 2)
	w.expect(1, 2)
}

func TestATargetThatForgets(t *testing.T) {
	t.Run("while the job is down", func(t *testing.T) {
		w := newWorld(t)
		w.publish(w.open(), 1)
		w.kill()
		w.forget()
		w.publish(w.open(), 2)
		w.expect(1, 2)
	})
	for _, point := range []string{"reminder before", "before", "after"} {
		t.Run("while the job is idle, and then a crash "+point, func(t *testing.T) {
			w := newWorld(t)
			writer := w.open()
			w.publish(writer, 1)
			w.forget()
			w.server.failAt(point)
			w.expectPassing(w.commit(writer, 2).Publish(t.Context()))
			w.kill()
			w.server.fault = nil
			w.open()
			w.expect(1, 2)
		})
	}
	for _, closing := range []bool{false, true} {
		t.Run("after a full disk", func(t *testing.T) {
			w := newWorld(t)
			writer := w.open()
			w.publish(writer, 1)
			part := w.commit(writer, 2)
			w.disk.Inject(func(vfs.Op) error { return syscall.ENOSPC })
			w.must(part.Publish(t.Context()))
			w.disk.Inject(nil)
			if closing {
				writer.Close()
				w.forget()
				w.publish(w.open(), 3)
			} else {
				w.publish(writer, 3)
			}
			w.expectNoFiles()
			w.kill()
			w.forget()
			w.open()
			w.expect(1, 2, 3)
		})
	}
	for point, answer := range map[string]int64{"before": 1, "after": 2} {
		t.Run("a Part in doubt "+point, func(t *testing.T) {
			w := newWorld(t)
			writer := w.open()
			w.publish(writer, 1)
			w.server.failAt(point)
			w.expectPassing(w.commit(writer, 2, 3).Publish(t.Context()))
			w.kill()
			w.forget()
			w.server.fault = nil
			_, err := w.tryOpen()
			w.expectLasting(err, "cannot tell whether the last 2 rows were published")
			w.expectLasting(err, "to 2 if they are there or to 1 if not")
			w.server.last = answer
			w.open()
			w.expect(1, 2, 3)
		})
	}
}

func TestAnOldCopyOfTheStoreIsRefused(t *testing.T) {
	w := newWorld(t)
	w.publish(w.open(), 1)
	old := w.disk
	w.kill()
	w.publish(w.open(), 2)
	w.boot(old.Crash(nil))
	_, err := w.tryOpen()
	w.expectLasting(err, "no record of")
}

func TestALaterVersionIsRefused(t *testing.T) {
	w := newWorld(t)
	txn := w.store.Begin()
	txn.Put("job/last", entry{Version: version + 1})
	w.must(txn.Commit())
	_, err := w.tryOpen()
	w.expectLasting(err, "has version 2")
}

// The job counts from 1, while the disk and the server fail, the power goes, and the server
// forgets whenever the store has no Part in doubt.
func TestEveryRowArrivesOnceThroughRandomFaults(t *testing.T) {
	const rows = 60
	for seed := range uint64(80) {
		random := rand.New(rand.NewPCG(seed, 0))
		sometimes := func(oneIn int, err error) error { return map[bool]error{true: err}[random.IntN(oneIn) == 0] }
		w := newWorld(t)
		w.server.fault = func(string) error { return sometimes(5, errDown) }
		// run is one life of the job. It reports whether it has reached the end.
		run := func() bool {
			var position int64
			_, err := w.store.Get("position", &position)
			w.must(err)
			writer, err := w.tryOpen()
			for err == nil && position < rows {
				var part sink.Part
				if part, err = w.tryCommit(writer, position+1, position+2, position+3); err != nil || random.IntN(8) == 0 {
					break
				}
				for err = part.Publish(t.Context()); err != nil && random.IntN(2) == 0; err = part.Publish(t.Context()) {
					w.expectPassing(err)
				}
				var last entry
				if _, _ = w.store.Get("job/last", &last); last.Stage != inDoubt && random.IntN(4) == 0 {
					w.forget()
				}
				position += 3
			}
			if err != nil {
				w.expectPassing(err)
			}
			if writer != nil && random.IntN(2) == 0 {
				writer.Close()
			}
			return err == nil && position == rows
		}
		for done := false; !done; {
			w.disk.Inject(func(vfs.Op) error { return sometimes(30, syscall.EIO) })
			if done = run(); !done && random.IntN(2) == 0 {
				w.boot(w.disk.Crash(random))
			}
		}
		want := make([]int64, rows)
		for i := range want {
			want[i] = int64(i + 1)
		}
		w.expect(want...)
	}
}
