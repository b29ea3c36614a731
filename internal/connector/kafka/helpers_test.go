package kafka

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/convert"
	"stsql/internal/diag"
)

const topic = "orders"

var (
	idField   = column.Field{Name: "id", Type: column.BigInt}
	shopField = column.Field{Name: "shop", Type: column.Varchar}
	epoch     = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newSource returns a stream of id and shop.
func newSource(options map[string]string) *Source {
	s := must(New(options))
	if err := s.Declare([]column.Field{idField, shopField}); err != nil {
		panic(err)
	}
	return s
}

// orders returns the values with the ids from first up to end, and ids the rows that they give.
func orders(first, end int) []string { return numbered(`{"id":%d,"shop":"north"}`, first, end) }
func ids(first, end int) []string    { return numbered("%d", first, end) }

func numbered(format string, first, end int) (texts []string) {
	for i := first; i < end; i++ {
		texts = append(texts, fmt.Sprintf(format, i))
	}
	return texts
}

// reading is a scan that a test reads.
type reading struct {
	t       testing.TB
	request connector.Request
	listing connector.Listing
	woken   chan struct{}
	places  []connector.Place
	cursors []connector.Cursor
	// hurry, if set, is a clock that races while the test waits.
	hurry *clock.Manual
}

// start lists a source and opens its splits. By default it reads id.
func start(t testing.TB, s *Source, request connector.Request) *reading {
	t.Helper()
	if request.Fields == nil {
		request.Fields = []column.Field{idField}
	}
	request.BatchRows = cmp.Or(request.BatchRows, 1024)
	r := &reading{t: t, woken: make(chan struct{}, 1)}
	request.Wake = r.wake
	listing, err := s.List(request)
	if err != nil {
		t.Fatal(err)
	}
	r.request, r.listing = request, listing
	r.hurry, _ = s.Clock.(*clock.Manual)
	t.Cleanup(listing.Close)
	r.relist()
	return r
}

func (r *reading) wake() {
	select {
	case r.woken <- struct{}{}:
	default:
	}
}

func (r *reading) relist() {
	splits, _, err := r.listing.Splits()
	if err != nil {
		r.t.Fatal(err)
	}
	for _, split := range splits {
		r.places, r.cursors = append(r.places, connector.Place{Split: split}), append(r.cursors, must(split.Open(r.wake)))
	}
}

// await waits to be woken.
func (r *reading) await() {
	r.t.Helper()
	var tick <-chan time.Time
	if r.hurry != nil {
		tick = time.Tick(time.Millisecond)
	}
	for hung := time.After(time.Minute); ; {
		select {
		case <-r.woken:
			return
		case <-tick:
			r.hurry.Advance(200 * time.Millisecond)
		case <-hung:
			r.t.Fatal("the reader was never woken")
		}
	}
}

// next reads one block of a split. A bad row is its error, and a deletion starts with a minus sign.
func (r *reading) next(split int) (rows []string, status connector.Status, err error) {
	block, status, err := r.cursors[split].Next()
	if last := r.places[split].Status; last != nil && status.Position < last.Position {
		r.t.Errorf("the position went back from %d to %d", last.Position, status.Position)
	}
	if r.places[split].Status = &status; block == nil {
		return nil, status, err
	}
	defer block.Release()
	out := column.NewBatch(column.Types(r.request.Fields))
	faults := block.Decode(out)
	if out.Rows > r.request.BatchRows {
		r.t.Errorf("a block has %d rows", out.Rows)
	}
	for row := range out.Rows {
		var values []string
		for _, v := range out.Columns {
			values = append(values, convert.String(v, row, time.UTC))
		}
		if rows = append(rows, strings.Join(values, "|")); out.Weight(row) < 0 {
			rows[row] = "-" + rows[row]
		}
	}
	for _, fault := range faults {
		offset := out.Origin.Lines[fault.Row]
		rows[fault.Row] = fmt.Sprintf("%s, %s %d: %s <%s>", out.Origin.Split, out.Origin.Unit, offset, diag.From(fault.Err).Message, block.Record(offset))
	}
	return rows, status, err
}

// until reads a split until done is true, given its status and the number of rows so far.
func (r *reading) until(split int, done func(connector.Status, int) bool) (all []string, err error) {
	r.t.Helper()
	for {
		rows, status, err := r.next(split)
		if all = append(all, rows...); err != nil || done(status, len(all)) {
			return all, err
		}
		if status.State != connector.More {
			r.await()
		}
	}
}

func caughtUp(s connector.Status, _ int) bool {
	return s.State != connector.More && s.State != connector.Fetching
}

// drain reads each split in turn for as long as it has rows.
func (r *reading) drain() (all []string) {
	r.t.Helper()
	for split := range r.cursors {
		rows, err := r.until(split, caughtUp)
		if err != nil {
			r.t.Fatal(err)
		}
		all = append(all, rows...)
	}
	return all
}

// take waits for at least n rows of a split.
func (r *reading) take(split, n int) []string {
	r.t.Helper()
	return must(r.until(split, func(_ connector.Status, rows int) bool { return rows >= n }))
}

func (r *reading) save() []byte { return must(r.listing.(connector.Saver).Save(r.places)) }

// asked returns the first partition of a fetch, and answerFetch an answer that has one.
func asked(request kmsg.Request) kmsg.FetchRequestTopicPartition {
	return request.(*kmsg.FetchRequest).Topics[0].Partitions[0]
}

func answerFetch(request kmsg.Request, p kmsg.FetchResponseTopicPartition) kmsg.Response {
	answer := request.ResponseKind().(*kmsg.FetchResponse)
	answer.Topics = []kmsg.FetchResponseTopic{{Topic: topic, Partitions: []kmsg.FetchResponseTopicPartition{p}}}
	return answer
}

func expectRows(t testing.TB, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got %d rows, want %d:\n%.2000s\nwant\n%.2000s", len(got), len(want), strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func expectError(t testing.TB, err error, passing bool, parts ...string) {
	t.Helper()
	if err == nil || diag.IsPassing(err) != passing || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(err.Error(), part) }) {
		t.Errorf("got %v (passing: %v), want %q (passing: %v)", err, diag.IsPassing(err), parts, passing)
	}
}
