package external

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"
	"time"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/diag"
)

var pairs = Layout{Fields: []column.Field{{Name: "id", Type: column.BigInt}, {Name: "n", Type: column.BigInt}}, Key: []int{0}}

// fake is a table of pairs, in which a key may come twice.
type fake struct {
	mutex sync.Mutex
	rows  [][2]int64
	// err comes after the rows.
	err   error
	reads int
}

func (f *fake) set(err error, rows ...[2]int64) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.rows, f.err = rows, err
}

func (f *fake) Describe() string                       { return "fake" }
func (f *fake) Open(connector.Request) (Reader, error) { return f, nil }
func (f *fake) Close()                                 {}

func (f *fake) Read(_ context.Context, emit func(*column.Batch) error) (bool, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.reads++
	return false, errors.Join(emit(batchOf(f.rows)), f.err)
}

func batchOf(rows [][2]int64) *column.Batch {
	b := column.NewBatch(column.Types(pairs.Fields))
	for _, row := range rows {
		b.Columns[0].Ints, b.Columns[1].Ints, b.Rows = append(b.Columns[0].Ints, row[0]), append(b.Columns[1].Ints, row[1]), b.Rows+1
	}
	return b
}

// follower applies what a scan gives to a map.
type follower struct {
	*testing.T
	split   connector.Split
	cursor  connector.Cursor
	woken   chan struct{}
	rows    map[int64]int64
	changes int
}

func follow(t *testing.T, source *Source, request connector.Request, rows map[int64]int64) *follower {
	t.Helper()
	request.Fields, request.BatchRows = pairs.Fields, 3
	listing, err := source.List(request)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(listing.Close)
	splits, _, _ := listing.Splits()
	f := &follower{T: t, split: splits[0], woken: make(chan struct{}, 1), rows: rows}
	f.cursor, _ = f.split.Open(func() {
		select {
		case f.woken <- struct{}{}:
		default:
		}
	})
	t.Cleanup(f.cursor.Close)
	return f
}

// until reads up to a status that is wanted, or an error.
func (f *follower) until(wanted func(connector.Status) bool) (connector.Status, error) {
	for {
		block, status, err := f.cursor.Next()
		if block != nil {
			b := column.NewBatch(column.Types(pairs.Fields))
			block.Decode(b)
			for row, id := range b.Columns[0].Ints {
				if f.rows[id] = b.Columns[1].Ints[row]; b.Weight(row) < 0 {
					delete(f.rows, id)
				}
			}
			f.changes += b.Rows
		}
		if err != nil || wanted(status) {
			return status, err
		}
		if status.State != connector.More {
			<-f.woken
		}
	}
}

func isCurrent(s connector.Status) bool {
	return s.State == connector.Pending && !s.Stale && s.Fault == nil
}
func hasFault(s connector.Status) bool { return s.Fault != nil }

func (f *follower) poll() { f.split.(connector.Polled).Poll() }

func (f *follower) expect(wanted func(connector.Status) bool, rows map[int64]int64) connector.Status {
	f.Helper()
	status, err := f.until(wanted)
	if err != nil || !maps.Equal(f.rows, rows) {
		f.Fatalf("got %v and the error %v, want %v", f.rows, err, rows)
	}
	return status
}

func newSource(origin Origin) (*Source, *clock.Manual) {
	now := clock.NewManual(time.Unix(0, 0))
	return &Source{Name: "t", Layout: pairs, Origin: origin, Options: Options{Refresh: time.Minute}, Clock: now}, now
}

func TestChangesLeadToEachSnapshot(t *testing.T) {
	random, table := rand.New(rand.NewPCG(1, 2)), new(fake)
	source, _ := newSource(table)
	f := follow(t, source, connector.Request{Follow: true}, map[int64]int64{})
	f.expect(isCurrent, nil)
	for round := range 300 {
		want, before := map[int64]int64{}, maps.Clone(f.rows)
		var rows [][2]int64
		for range random.IntN(30) {
			id, n := random.Int64N(20), random.Int64N(2)
			want[id], rows = n, append(rows, [2]int64{id, n})
		}
		table.set(nil, rows...)
		if round%10 == 9 {
			held := column.NewBatch([]column.Type{column.BigInt})
			for id := range before {
				held.Columns[0].Ints, held.Rows = append(held.Columns[0].Ints, id), held.Rows+1
			}
			f.cursor.Close()
			f = follow(t, source, connector.Request{Follow: true, Held: held}, f.rows)
			f.expect(isCurrent, want)
			continue
		}
		f.changes = 0
		f.poll()
		f.expect(isCurrent, want)
		differences := 0
		for id := range int64(20) {
			old, had := before[id]
			if n, has := want[id]; has != had || n != old {
				differences++
			}
		}
		if f.changes != differences {
			t.Fatalf("%d changes lead from %v to %v", f.changes, before, want)
		}
	}
}

func TestRefreshGoesByTheClock(t *testing.T) {
	table := &fake{rows: [][2]int64{{1, 1}}}
	source, now := newSource(table)
	f := follow(t, source, connector.Request{Follow: true}, map[int64]int64{})
	<-f.woken
	f.expect(isCurrent, map[int64]int64{1: 1})
	now.Advance(time.Minute - 1)
	table.set(nil, [2]int64{2, 2})
	now.Advance(1)
	<-f.woken
	// The next set of changes replaces this one, which has not been taken.
	table.set(nil, [2]int64{1, 3})
	now.Advance(time.Minute)
	<-f.woken
	if f.expect(isCurrent, map[int64]int64{1: 3}); table.reads != 3 || f.changes != 2 {
		t.Errorf("%d reads gave %d changes", table.reads, f.changes)
	}
}

func TestOutageKeepsTheRows(t *testing.T) {
	down := diag.Passing(errors.New("down"))
	for stalls, state := range map[bool]connector.State{true: connector.Fetching, false: connector.Pending} {
		table := &fake{err: down}
		source, _ := newSource(table)
		source.Stalls = stalls
		f := follow(t, source, connector.Request{Follow: true, Background: true}, map[int64]int64{})
		if status := f.expect(hasFault, nil); status.State != connector.Fetching {
			t.Errorf("a table that has not loaded is in the state %d", status.State)
		}
		table.set(nil, [2]int64{1, 1}, [2]int64{2, 2})
		f.expect(isCurrent, map[int64]int64{1: 1, 2: 2})

		table.set(down, [2]int64{1, 5})
		f.poll()
		if status := f.expect(hasFault, map[int64]int64{1: 1, 2: 2}); status.State != state {
			t.Errorf("the state is %d, want %d", status.State, state)
		}
		table.set(nil, [2]int64{1, 5})
		f.expect(isCurrent, map[int64]int64{1: 5})
	}
}

func TestHopelessScansFail(t *testing.T) {
	for follows, cause := range map[bool]error{false: diag.Passing(errors.New("down")), true: errors.New("no such table")} {
		source, _ := newSource(&fake{rows: [][2]int64{{1, 1}}, err: cause})
		f := follow(t, source, connector.Request{Follow: follows}, map[int64]int64{})
		if _, err := f.until(hasFault); !errors.Is(err, cause) || len(f.rows) > 0 {
			t.Errorf("got %v and the error %v, want only %v", f.rows, err, cause)
		}
	}
}

// BenchmarkRefresh compares a snapshot with the one before, from which one row in a hundred differs.
func BenchmarkRefresh(b *testing.B) {
	for _, n := range []int{100_000, 1_000_000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			rows := make([][2]int64, n)
			for i := range rows {
				rows[i][0] = int64(i)
			}
			old, read := snapshot{rows: batchOf(rows)}, batchOf(rows)
			for i := 0; i < n; i += 100 {
				read.Columns[1].Ints[i]++
			}
			for b.Loop() {
				old.next(read, pairs.Key)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/row")
		})
	}
}
