package local

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"syscall"
	"testing"
	"time"

	"stsql/internal/clock"
	"stsql/internal/connector"
	"stsql/internal/diag"
	"stsql/internal/sink"
	"stsql/internal/store"
	"stsql/internal/vfs"
)

var update = flag.Bool("update", false, "rewrite the stored sample in testdata")

// objects is a store with one object of each kind.
type objects struct {
	store       *store.Store
	stream      *Stream
	table, view *Table
}

func openObjects(fsys vfs.FS) (o objects, err error) {
	if o.store, err = store.Open(fsys, "data"); err != nil {
		return o, err
	}
	var errs [3]error
	o.stream, errs[0] = OpenStream(o.store, "s/", StreamSpec{Name: "s", Fields: fields, Partitions: 1, Clock: clock.NewManual(time.Unix(1e9, 0))})
	o.table, errs[1] = OpenTable(o.store, "t/", TableSpec{Name: "t", Fields: fields, Key: []int{0}})
	o.view, errs[2] = OpenTable(o.store, "v/", TableSpec{Name: "v", Fields: fields, Relays: true})
	return o, errors.Join(errs[:]...)
}

// facts is what the objects hold. The job writes the same rows to the stream and to the view.
type facts struct {
	inserted, output, view        []entry
	advanced, relayed, viewMarked int64
	table                         map[int64]int64
}

func (o objects) facts(t *testing.T) facts {
	f, stream, view := facts{table: map[int64]int64{}}, follow(t, o.stream, 5, nil), follow(t, o.view, 5, nil)
	read := func(s *scan, i int) (rows []entry, watermark int64) {
		for i < len(s.readers) && s.readers[i].status.State == connector.More {
			rows, watermark = append(rows, s.next(i)...), max(watermark, s.readers[i].status.Watermark)
		}
		return rows, watermark
	}
	f.inserted, f.advanced = read(stream, 0)
	f.output, f.relayed = read(stream, 1)
	f.view, f.viewMarked = read(view, 0)
	replay(t, f.table, readAll(t, o.table, nil))
	stream.close()
	view.close()
	return f
}

// workload makes random transactions, and knows what a crash may leave of them.
type workload struct {
	objects
	random  *rand.Rand
	writers []sink.Writer
	steps   int64
	acked   facts
	doubted []facts // the outcomes of the commits that have failed since the last that did not
}

func (w *workload) step() error {
	next, txn := w.acked, w.store.Begin()
	defer txn.Abort()
	w.steps++
	rows := numbered(10*w.steps, 10*w.steps+1+w.random.Int64N(4))
	var err error
	if w.random.IntN(2) == 0 {
		next.inserted, next.advanced, next.table = slices.Concat(next.inserted, rows), w.steps, maps.Clone(next.table)
		changes := batch(randomChanges(w.random, next.table, 4)...)
		err = cmp.Or(w.stream.Append(txn, batch(rows...)), w.stream.AdvanceWatermark(txn, w.steps), w.table.Apply(txn, changes))
		if next.output != nil {
			next.relayed = w.steps
		}
	} else {
		next.output, next.relayed, next.viewMarked = slices.Concat(next.output, rows), w.steps, w.steps
		next.view, err = next.output, w.checkpoint(txn, rows)
	}
	if err == nil {
		if err = txn.Commit(); err == nil {
			w.acked, w.doubted = next, nil
			return nil
		}
		w.doubted = append(w.doubted, next)
	}
	for _, writer := range w.writers {
		writer.Close()
	}
	w.writers = nil
	return err
}

func (w *workload) checkpoint(txn *store.Txn, rows []entry) error {
	for i, target := range []sink.Sink{w.stream, w.view} {
		if i == len(w.writers) {
			writer, err := target.Open(context.Background(), sink.Request{ID: "id", Name: "j", Store: w.store, Fields: fields, Relays: true})
			if err != nil {
				return err
			}
			w.writers = append(w.writers, writer)
		}
		for _, row := range rows {
			if err := w.writers[i].Write(relayed(w.steps, row)); err != nil {
				return err
			}
		}
		w.writers[i].EndStep(w.steps, false)
		if err := must(w.writers[i].Prepare(false)).Store(txn); err != nil {
			return err
		}
	}
	return nil
}

func runWorkload(t *testing.T, fsys vfs.FS, steps int) *workload {
	w := &workload{random: rand.New(rand.NewPCG(1, 2)), acked: facts{table: map[int64]int64{}}}
	var err error
	if w.objects, err = openObjects(fsys); err != nil {
		w.store = nil
		return w
	}
	for range steps {
		if err := w.step(); err != nil && !diag.IsPassing(err) {
			t.Fatalf("not a passing error: %v", err)
		}
	}
	return w
}

func TestEveryOperationMayFailOrBeTheLast(t *testing.T) {
	set(t, &segmentBytes, 300)
	set(t, &tableSlackBytes, 200)
	// After the first fault so many operations fail, and the crash comes after so many, or at the end.
	for _, fault := range []struct{ failures, crashAfter int }{{0, 0}, {1, 4}, {1, -1}, {12, -1}} {
		for first, reached := 0, true; reached; first++ {
			mem, ops := vfs.NewMem(), 0
			mem.Inject(func(vfs.Op) error {
				since := ops - first
				if ops++; since >= 0 && since == fault.crashAfter {
					mem.Crash(nil)
				} else if since >= 0 && since < fault.failures {
					return syscall.ENOSPC
				}
				return nil
			})
			w, when := runWorkload(t, mem, 16), fmt.Sprintf("%+v at operation %d", fault, first)
			if reached = ops > first; fault.crashAfter < 0 && w.store != nil {
				if got := w.facts(t); !reflect.DeepEqual(got, w.acked) {
					t.Fatalf("%s, before any crash:\ngot  %v\nwant %v", when, got, w.acked)
				}
			}
			got := must(openObjects(mem.Crash(rand.New(rand.NewPCG(uint64(first), 3))))).facts(t)
			if !slices.ContainsFunc(append(w.doubted, w.acked), func(f facts) bool { return reflect.DeepEqual(got, f) }) {
				t.Fatalf("%s:\ngot       %v\nwant      %v\nor one of %v", when, got, w.acked, w.doubted)
			}
		}
	}
}

func copyFolder(from vfs.FS, fromDir string, to vfs.FS, toDir string) vfs.FS {
	check(to.MkdirAll(toDir, 0o755))
	for _, entry := range must(from.ReadDir(fromDir)) {
		if entry.Name() != "LOCK" {
			data := must(vfs.ReadFile(from, filepath.Join(fromDir, entry.Name())))
			check(vfs.WriteFile(to, filepath.Join(toDir, entry.Name()), data, 0o644))
		}
	}
	return to
}

const sampleDir = "testdata/version1"

// writeSample stores some rows, then the positions of two scans, and then some more rows.
func writeSample(t *testing.T) {
	mem := vfs.NewMem()
	o := must(openObjects(mem))
	toStream, toView := startJob(o.store, o.stream, "j", true), startJob(o.store, o.view, "j", true)
	for k := range int64(2) {
		if k == 1 {
			txn := o.store.Begin()
			for key, source := range map[string]connector.Source{"stream scan": o.stream, "table scan": o.table} {
				scan := follow(t, source, 10, nil)
				scan.rest()
				txn.Put(key, string(scan.save()))
			}
			check(txn.Commit())
		}
		o.stream.add(batch(entry{k, 10, 1}))
		o.stream.advance(k + 1)
		o.table.change(batch(entry{7, k, 1}))
		toStream.publish(relayed(k, entry{k, 20, 1}), 30+k, false)
		toView.publish(relayed(k, entry{k, 40, 1}), 50+k, false)
	}
	check(os.RemoveAll(sampleDir))
	copyFolder(mem, "data", vfs.OS, sampleDir)
}

func TestTheStoredSampleCanBeRead(t *testing.T) {
	if *update {
		writeSample(t)
	}
	o := must(openObjects(copyFolder(vfs.OS, sampleDir, vfs.NewMem(), "data")))
	want := facts{
		inserted: []entry{{0, 10, 1}, {1, 10, 1}}, output: []entry{{0, 20, 1}, {1, 20, 1}}, view: []entry{{0, 40, 1}, {1, 40, 1}},
		advanced: 2, relayed: 31, viewMarked: 51, table: map[int64]int64{7: 1},
	}
	if got := o.facts(t); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	var saved string
	must(o.store.Get("stream scan", &saved))
	wantEqual(t, "the stream's later rows", readAll(t, o.stream, []byte(saved)), []entry{{1, 10, 1}, {1, 20, 1}})
	must(o.store.Get("table scan", &saved))
	wantEqual(t, "the table's later changes", readAll(t, o.table, []byte(saved)), []entry{{7, 0, -1}, {7, 1, 1}})

	txn := o.store.Begin()
	txn.Put("s/stream", map[string]any{"Version": 2, "Columns": "other"})
	txn.Put("t/table", map[string]any{"Version": 2})
	check(txn.Commit())
	_, err := OpenStream(o.store, "s/", StreamSpec{Name: "s"})
	wantError(t, err, "s is stored in format version 2")
	_, err = OpenTable(o.store, "t/", TableSpec{Name: "t"})
	wantError(t, err, "t is stored in format version 2")
}

// scanAll reads every file: opening a table does that, but a stream must be scanned.
func scanAll(fsys vfs.FS) error {
	o, err := openObjects(fsys)
	if err != nil {
		return err
	}
	splits, _, err := must(o.stream.List(connector.Request{Fields: fields})).Splits()
	for _, split := range splits {
		for cursor, status := must(split.Open(nil)), (connector.Status{}); err == nil && status.State == connector.More; {
			_, status, err = cursor.Next()
		}
	}
	return err
}

func TestDamagedRowsAreNeverRead(t *testing.T) {
	intact := copyFolder(vfs.OS, sampleDir, vfs.NewMem(), "data")
	for _, path := range must(filepath.Glob(sampleDir + "/*.data")) {
		data, name := must(os.ReadFile(path)), filepath.Join("data", filepath.Base(path))
		for at := range data {
			for _, damaged := range [][]byte{data[:at], slices.Concat(data[:at], []byte{data[at] ^ 0x10}, data[at+1:])} {
				fsys := copyFolder(intact, "data", vfs.NewMem(), "data")
				check(vfs.WriteFile(fsys, name, damaged, 0))
				wantError(t, scanAll(fsys), name)
			}
		}
	}
}
