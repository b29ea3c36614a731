package spool

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/operator/operatortest"
	"stsql/internal/sink"
	"stsql/internal/store"
	"stsql/internal/vfs"
)

var (
	errDown   = diag.Passing(errors.New("the server is down"))
	errFenced = errors.New("fenced")
)

// server is an outside system that holds numbers.
type server struct {
	rows  []int64
	last  int64
	epoch int
	// connections is how many targets are open, and calls how often one has published.
	connections, calls int
	// fault is asked before each "open", and "before" and "after" rows are published.
	fault func(when string) error
}

func (s *server) ask(when string) error {
	if s.fault == nil {
		return nil
	}
	return s.fault(when)
}

// failAt has the server go down at a point, and stay down.
func (s *server) failAt(point string) {
	down := false
	s.fault = func(when string) error {
		if down = down || when == point; down {
			return errDown
		}
		return nil
	}
}

type connection struct {
	*server
	own int
}

func (c *connection) Open(context.Context) (int64, error) {
	c.connections++
	if err := c.ask("open"); err != nil {
		return 0, err
	}
	c.epoch++
	c.own = c.epoch
	return c.last, nil
}

func (c *connection) Publish(_ context.Context, number int64, rows Rows) error {
	c.calls++
	if c.own != c.epoch {
		return errFenced
	}
	var values []int64
	for b, err := range rows.Batches {
		if err != nil {
			return err
		}
		values = append(values, b.Columns[0].Ints...)
	}
	prefix := ""
	if len(values) == 0 {
		prefix = "reminder "
	}
	if err := c.ask(prefix + "before"); err != nil {
		return err
	}
	c.rows, c.last = append(c.rows, values...), number
	return c.ask(prefix + "after")
}

func (c *connection) Close()           { c.connections-- }
func (c *connection) Progress() string { return "the test's number" }

// world is a job's store and its target.
type world struct {
	*testing.T
	disk   *vfs.Mem
	store  *store.Store
	clock  *clock.Manual
	server *server
	keeps  bool // the target is a Keeper
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, clock: clock.NewManual(time.Unix(1e9, 0)), server: &server{last: Unknown}}
	w.boot(vfs.NewMem())
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) boot(disk *vfs.Mem) {
	w.Helper()
	s, err := store.Open(disk, "data")
	w.must(err)
	w.disk, w.store = disk, s
}

func (w *world) kill() { w.boot(w.disk.Crash(nil)) }

// forget is a long pause, in which the server's number expires.
func (w *world) forget() {
	w.clock.Advance(8 * 24 * time.Hour)
	w.server.last = Unknown
}

func (w *world) tryOpen() (sink.Writer, error) {
	request := sink.Request{ID: "id", Store: w.store, Prefix: "job/", Fields: []column.Field{{Name: "n", Type: column.BigInt}}, Clock: w.clock}
	if w.keeps {
		return Open(w.Context(), request, &keeper{connection{server: w.server}})
	}
	return Open(w.Context(), request, &connection{server: w.server})
}

func (w *world) open() sink.Writer {
	w.Helper()
	writer, err := w.tryOpen()
	w.must(err)
	return writer
}

// tryCommit makes a checkpoint of some rows, with the last of them as the job's position.
func (w *world) tryCommit(writer sink.Writer, rows ...int64) (sink.Part, error) {
	for some := range slices.Chunk(rows, 2) {
		if err := writer.Write(operatortest.Ints(some)); err != nil {
			return nil, err
		}
	}
	part, err := writer.Prepare(false)
	w.must(err)
	txn := w.store.Begin()
	w.must(part.Store(txn))
	if len(rows) > 0 {
		txn.Put("position", rows[len(rows)-1])
	}
	return part, txn.Commit()
}

func (w *world) commit(writer sink.Writer, rows ...int64) sink.Part {
	w.Helper()
	part, err := w.tryCommit(writer, rows...)
	w.must(err)
	return part
}

func (w *world) publish(writer sink.Writer, rows ...int64) {
	w.Helper()
	w.must(w.commit(writer, rows...).Publish(w.Context()))
}

func (w *world) expect(rows ...int64) {
	w.Helper()
	if !slices.Equal(w.server.rows, rows) {
		w.Fatalf("the target has %v, want %v", w.server.rows, rows)
	}
}

func (w *world) expectNoFiles() {
	w.Helper()
	entries, err := w.disk.ReadDir("data")
	w.must(err)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".data") {
			w.Errorf("%s is left over", entry.Name())
		}
	}
}

func (w *world) expectLasting(err error, text string) {
	w.Helper()
	if err == nil || diag.IsPassing(err) || !strings.Contains(err.Error(), text) {
		w.Fatalf("got %v, want a lasting error with %q", err, text)
	}
}

func (w *world) expectPassing(err error) {
	w.Helper()
	if !diag.IsPassing(err) {
		w.Fatalf("got %v, want a passing error", err)
	}
}
