package store

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"

	"stsql/internal/diag"
	"stsql/internal/vfs"
)

// model is what a store holds: each key's value, and each file's frames.
type model map[string][]string

func modelOf(s *Store) (model, error) {
	m := model{}
	for _, key := range s.Keys("") {
		var value string
		if _, err := s.Get(key, &value); err != nil {
			return nil, err
		}
		m[key] = []string{value}
	}
	for _, name := range s.Files("") {
		var err error
		if m[name], err = readAll(must(s.File(name))); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// workload makes random transactions, and knows what a crash may leave of them.
type workload struct {
	t       *testing.T
	random  *rand.Rand
	store   *Store
	acked   model
	doubted []model // the outcomes of the commits that have failed since the last that did not
}

func (w *workload) step() {
	s, txn, next := w.store, w.store.Begin(), maps.Clone(w.acked)
	var used []*File
	var err error
	for range 1 + w.random.IntN(3) {
		folder, text := fmt.Sprintf("%d/", w.random.IntN(3)), strings.Repeat(fmt.Sprint(w.random.IntN(100)), w.random.IntN(20))
		old := slices.DeleteFunc(s.Files(folder), func(name string) bool { return next[name] == nil })
		switch choice := w.random.IntN(10); {
		case choice < 3:
			key := fmt.Sprint(folder, "key", choice)
			txn.Put(key, text)
			next[key] = []string{text}
		case choice == 3:
			txn.Delete(folder)
			maps.DeleteFunc(next, func(name string, _ []string) bool { return strings.HasPrefix(name, folder) })
		case choice == 4 && len(old) > 0:
			txn.Remove(must(s.File(old[0])))
			delete(next, old[0])
		default:
			var f *File
			if choice > 5 && len(old) > 0 {
				f = must(s.File(old[0]))
			} else {
				f = must(s.Create(folder))
			}
			if !slices.Contains(used, f) {
				used, err = append(used, f), cmp.Or(err, f.Rewind())
			}
			err = cmp.Or(err, f.Append([]byte(text)))
			txn.Keep(f, f.Size())
			next[f.Name()] = append(slices.Clip(next[f.Name()]), text)
		}
	}
	if err == nil && w.random.IntN(8) > 0 {
		if err = txn.Commit(); err != nil {
			w.doubted = append(w.doubted, next)
		} else {
			w.acked, w.doubted = next, nil
		}
	}
	if txn.Abort(); err != nil && !diag.IsPassing(err) {
		w.t.Fatalf("not a passing error: %v", err)
	}
	for _, f := range used {
		f.Discard()
	}
}

func (w *workload) run(fsys vfs.FS, steps int) {
	var err error
	if w.store, err = Open(fsys, "data"); err == nil {
		for range steps {
			w.step()
		}
	}
}

// verify recovers the store, and takes what it then holds as acknowledged.
func (w *workload) verify(fsys *vfs.Mem, when string) {
	w.t.Helper()
	s, err := Open(fsys, "data")
	if err != nil {
		w.t.Fatalf("%s: %v", when, err)
	}
	got, err := modelOf(s)
	if err != nil || !slices.ContainsFunc(append(w.doubted, w.acked), func(m model) bool { return reflect.DeepEqual(got, m) }) {
		w.t.Fatalf("%s: %v\ngot      %q\nwant     %q\nor one of %q", when, err, got, w.acked, w.doubted)
	}
	if entries, want := must(fsys.ReadDir("data")), len(s.Files(""))+2; len(entries) != want {
		w.t.Fatalf("%s: the folder has %v, want %d files", when, entries, want)
	}
	w.acked, w.doubted = got, nil
}

func newWorkload(t *testing.T, seed uint64) *workload {
	old := slackBytes
	slackBytes = 100
	t.Cleanup(func() { slackBytes = old })
	return &workload{t: t, random: rand.New(rand.NewPCG(seed, 1)), acked: model{}}
}

func TestEveryOperationMayFailOrBeTheLast(t *testing.T) {
	const steps = 20
	// After the first fault so many operations fail, and the crash comes after so many, or at the end.
	faults := []struct{ failures, crashAfter int }{{0, 0}, {1, 1}, {1, 4}, {1, 8}, {1, -1}, {4, 9}, {30, -1}}
	for seed := range uint64(2) {
		for _, fault := range faults {
			for first, reached := 0, true; reached; first++ {
				w, mem, ops := newWorkload(t, seed), vfs.NewMem(), 0
				mem.Inject(func(vfs.Op) error {
					since := ops - first
					if ops++; since >= 0 && since == fault.crashAfter {
						mem.Crash(nil)
					} else if since >= 0 && since < fault.failures {
						return syscall.ENOSPC
					}
					return nil
				})
				w.run(mem, steps)
				reached = ops > first
				when, random := fmt.Sprintf("seed %d, %+v at operation %d", seed, fault, first), rand.New(rand.NewPCG(uint64(first), 2))
				powerCut := *w
				powerCut.verify(mem.Crash(random), when)
				// What was shown after a kill must not be lost in a later power cut.
				killed := mem.Crash(nil)
				w.verify(killed, when+", killed")
				w.verify(killed.Crash(random), when+", killed and cut")
			}
		}
	}
}

func TestRecoveryMayCrashToo(t *testing.T) {
	w, mem, random := newWorkload(t, 7), vfs.NewMem(), rand.New(rand.NewPCG(1, 2))
	for round := range 500 {
		ops := random.IntN(4 << random.IntN(5))
		mem.Inject(func(vfs.Op) error {
			if ops--; ops < 0 {
				mem.Crash(nil)
			}
			return nil
		})
		w.run(mem, 1)
		if mem = mem.Crash([]*rand.Rand{nil, random}[random.IntN(2)]); len(w.doubted) > 0 || round%5 == 0 {
			doubted := w.doubted
			// A copy is looked at, so that the next Open finds the crash too, if it is clear what that left.
			looked := mem.Crash(nil)
			if w.verify(looked, fmt.Sprint("round ", round)); len(doubted) > 0 {
				mem = looked
			}
			mem = mem.Crash(nil)
		}
	}
}

func TestAFailedCommitChangesNothingAndCanBeRepeated(t *testing.T) {
	for first, failed := 0, true; failed; first++ {
		mem := vfs.NewMem()
		s, ops := must(Open(mem, "data")), 0
		f := must(s.Create("f"))
		attempt := func() error {
			txn := s.Begin()
			check(f.Append([]byte("frame")))
			txn.Keep(f, f.Size())
			txn.Put("key", "value")
			return txn.Commit()
		}
		mem.Inject(func(vfs.Op) error {
			if ops++; ops == first+1 {
				return syscall.ENOSPC
			}
			return nil
		})
		err := attempt()
		if failed = err != nil; failed {
			if got := must(modelOf(s)); len(got) > 0 || !diag.IsPassing(err) || !strings.Contains(err.Error(), "data") {
				t.Fatalf("%v left %q", err, got)
			}
			check(f.Rewind())
			check(attempt())
		}
		w := workload{t: t, acked: model{"key": {"value"}, f.Name(): {"frame"}}}
		w.verify(mem.Crash(rand.New(rand.NewPCG(1, 1))), fmt.Sprint("operation ", first))
	}
}

func TestNoOpenFileIsRemovedOrReplaced(t *testing.T) {
	w, mem := newWorkload(t, 3), vfs.NewMem()
	mem.Inject(func(op vfs.Op) error {
		moves := op.Kind == vfs.OpRemove || op.Kind == vfs.OpRename
		if moves && mem.IsOpen(op.Name) || op.Kind == vfs.OpRename && mem.IsOpen("data/"+manifestName) {
			t.Errorf("Windows would refuse %v", op)
		}
		return nil
	})
	w.run(mem, 100)
	f := must(w.store.Create("f"))
	check(f.Append(make([]byte, writeBufferBytes)))
	check(f.Rewind())
}

func TestAFailedSyncIsNotTriedAgain(t *testing.T) {
	for _, kind := range []vfs.OpKind{vfs.OpSync, vfs.OpSyncDir} {
		mem := vfs.NewMem()
		s := must(Open(mem, "data"))
		f := must(s.Create("f"))
		check(f.Append([]byte("frame")))
		mem.Inject(func(op vfs.Op) error { return map[vfs.OpKind]error{kind: syscall.EIO}[op.Kind] })
		for attempt := range 2 {
			if err := keepAll(s, f); !diag.IsPassing(err) {
				t.Errorf("attempt %d after a failed %s gave %v", attempt+1, kind, err)
			}
			mem.Inject(nil)
		}
	}
}
