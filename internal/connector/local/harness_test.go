package local

import (
	"context"
	"strings"
	"testing"
	"time"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/sink"
	"stsql/internal/store"
)

var fields = []column.Field{{Name: "k", Type: column.BigInt}, {Name: "v", Type: column.BigInt}}

// entry is a row of two columns and its weight.
type entry struct{ k, v, weight int64 }

func batch(entries ...entry) *column.Batch {
	b := column.NewBatch(column.Types(fields))
	for _, e := range entries {
		b.Columns[0].Ints, b.Columns[1].Ints = append(b.Columns[0].Ints, e.k), append(b.Columns[1].Ints, e.v)
		b.Rows, b.Weights = b.Rows+1, append(b.Weights, e.weight)
	}
	return b
}

// numbered returns rows whose keys run from start up to end.
func numbered(start, end int64) (entries []entry) {
	for k := start; k < end; k++ {
		entries = append(entries, entry{k, -k, 1})
	}
	return entries
}

// relayed returns rows with one arrival watermark.
func relayed(arrival int64, entries ...entry) *column.Batch {
	b, arrivals := batch(entries...), column.NewVector(column.Timestamp)
	arrivals.Ints = progression(nil, b.Rows, arrival, 0)
	b.Columns = append(b.Columns, arrivals)
	return b
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func commit(st *store.Store, changes ...func(*store.Txn) error) error {
	txn := st.Begin()
	defer txn.Abort()
	for _, change := range changes {
		if err := change(txn); err != nil {
			return err
		}
	}
	return txn.Commit()
}

func streamOf(spec StreamSpec) *Stream {
	spec.Name, spec.Fields = "s", fields
	return must(OpenStream(store.NewVolatile(), "s/", spec))
}

func tableOf(spec TableSpec) *Table {
	spec.Name, spec.Fields = "t", fields
	return must(OpenTable(store.NewVolatile(), "t/", spec))
}

func (s *Stream) add(b *column.Batch) {
	check(commit(s.store, func(txn *store.Txn) error { return s.Append(txn, b) }))
}

func (s *Stream) advance(watermark int64) {
	check(commit(s.store, func(txn *store.Txn) error { return s.AdvanceWatermark(txn, watermark) }))
}

func (t *Table) change(b *column.Batch) {
	check(commit(t.store, func(txn *store.Txn) error { return t.Apply(txn, b) }))
}

// job is a writer that has made its first commit.
type job struct {
	sink.Writer
	store *store.Store
}

func startJob(st *store.Store, target sink.Sink, id string, relays bool) job {
	j := job{must(target.Open(context.Background(), sink.Request{ID: id, Name: id, Store: st, Fields: fields, Relays: relays})), st}
	j.checkpoint(false)
	return j
}

func (j job) checkpoint(final bool) { check(commit(j.store, must(j.Prepare(final)).Store)) }

func (j job) publish(b *column.Batch, watermark int64, idle bool) {
	check(j.Write(b))
	j.EndStep(watermark, idle)
	j.checkpoint(false)
}

// set changes a variable for the length of a test.
func set(t *testing.T, variable *int64, value int64) {
	old := *variable
	*variable = value
	t.Cleanup(func() { *variable = old })
}

// reader reads a source's last split.
type reader struct {
	connector.Cursor
	t        *testing.T
	wakes    int
	arrivals []int64
	status   connector.Status
}

func open(t *testing.T, source connector.Source, batchRows int, follow bool) *reader {
	t.Helper()
	listing, err := source.List(connector.Request{Fields: fields, BatchRows: batchRows, Zone: time.UTC, Follow: follow, Wake: func() {}})
	if err != nil {
		t.Fatal(err)
	}
	defer listing.Close()
	splits, _, err := listing.Splits()
	if err != nil {
		t.Fatal(err)
	}
	r := &reader{t: t}
	if r.Cursor, err = splits[len(splits)-1].Open(func() { r.wakes++ }); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

func (r *reader) next() (entries []entry) {
	r.t.Helper()
	block, status, err := r.Next()
	if r.status = status; err != nil {
		r.t.Fatal(err)
	}
	if block == nil {
		return nil
	}
	b := column.NewBatch(column.Types(fields))
	block.Decode(b)
	defer block.Release()
	for row := range b.Rows {
		entries = append(entries, entry{b.Columns[0].Ints[row], b.Columns[1].Ints[row], b.Weight(row)})
	}
	if block, ok := block.(connector.Relayed); ok {
		r.arrivals = block.Arrivals(r.arrivals)
	}
	return entries
}

// rest reads all that there is for now.
func (r *reader) rest() []entry {
	r.t.Helper()
	entries := r.next()
	for r.status.State == connector.More {
		entries = append(entries, r.next()...)
	}
	return entries
}

func (r *reader) wantState(want connector.State) {
	r.t.Helper()
	if r.status.State != want {
		r.t.Errorf("the state is %d, want %d", r.status.State, want)
	}
}

func wantEqual[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("%s: number %d is %v, want %v", what, i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("%s: got %d, want %d", what, len(got), len(want))
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}
