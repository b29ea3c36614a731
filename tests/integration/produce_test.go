//go:build integration

package integration

import (
	"context"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/connector/kafka/produce"
	"stsql/internal/diag"
	"stsql/internal/sink"
	"stsql/internal/store"
	"stsql/internal/vfs"
)

// topicWriter plays a job's part for the Kafka sink. Its rows are a key and a value, as CSV.
type topicWriter struct {
	t       *testing.T
	sink    sink.Sink
	request sink.Request
	writer  sink.Writer
}

func newTopicWriter(t *testing.T, k kafkaBroker, topic, key string) *topicWriter {
	w := &topicWriter{t: t, request: sink.Request{
		ID: rand.Text(), Prefix: "job/", Zone: time.UTC, Clock: clock.System{},
		Fields: []column.Field{{Name: "k", Type: column.Varchar}, {Name: "v", Type: column.Varchar}},
	}}
	options := map[string]string{"brokers": k.Addr(), "topic": topic, "format": "csv"}
	if key != "" {
		options["key"] = key
	}
	var err error
	w.sink, err = produce.New(options)
	w.must(err)
	w.request.Store, err = store.Open(vfs.OS, t.TempDir())
	w.must(err)
	t.Cleanup(func() { w.request.Store.Close() })
	return w
}

func (w *topicWriter) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// persist repeats do while its errors are passing, as a job does.
func (w *topicWriter) persist(do func() error) error {
	deadline := time.Now().Add(3 * time.Minute)
	err := do()
	for ; diag.IsPassing(err) && time.Now().Before(deadline); err = do() {
		time.Sleep(100 * time.Millisecond)
	}
	return err
}

// open starts a writer, and leaves the earlier one as it is.
func (w *topicWriter) open() *topicWriter {
	w.t.Helper()
	w.must(w.persist(func() (err error) {
		w.writer, err = w.sink.Open(w.t.Context(), w.request)
		return err
	}))
	w.t.Cleanup(w.writer.Close)
	return w
}

// write takes rows such as "key,value", or "key" for a retraction.
func (w *topicWriter) write(rows ...string) {
	b := column.NewBatch(column.Types(w.request.Fields))
	for _, row := range rows {
		key, value, added := strings.Cut(row, ",")
		b.Columns[0].AppendText([]byte(key))
		b.Columns[1].AppendText([]byte(value))
		b.Rows, b.Weights = b.Rows+1, append(b.Weights, map[bool]int64{true: 1, false: -1}[added])
	}
	w.must(w.writer.Write(b))
}

func (w *topicWriter) commit(rows ...string) sink.Part {
	w.write(rows...)
	part, err := w.writer.Prepare(false)
	w.must(err)
	txn := w.request.Store.Begin()
	w.must(part.Store(txn))
	w.must(txn.Commit())
	return part
}

func (w *topicWriter) publish(part sink.Part) error {
	return w.persist(func() error { return part.Publish(w.t.Context()) })
}

func (w *topicWriter) expectLasting(err error, text string) {
	w.t.Helper()
	if err == nil || diag.IsPassing(err) || !strings.Contains(err.Error(), text) {
		w.t.Fatalf("got %v, want a lasting error with %q", err, text)
	}
}

// expectRecords waits for the records, since a commit returns before its markers are written.
func (w *topicWriter) expectRecords(k kafkaBroker, topic, format string, want ...string) {
	w.t.Helper()
	w.must(w.persist(func() error {
		got := k.committed(w.t, topic, format)
		if strings.HasPrefix(format, "%p ") {
			sortByPartition(got)
		}
		if len(got) < len(want) {
			return diag.Passing(fmt.Errorf("%s has %d records, want %d", topic, len(got), len(want)))
		} else if !slices.Equal(got, want) {
			return fmt.Errorf("%s has %d records, want %d:\n%.2000s\nwant\n%.2000s", topic, len(got), len(want), fmt.Sprint(got), fmt.Sprint(want))
		}
		return nil
	}))
}

// sortByPartition orders lines that start with a partition of one digit.
func sortByPartition(lines []string) {
	slices.SortStableFunc(lines, func(a, b string) int { return int(a[0]) - int(b[0]) })
}

func TestWritingToKafka(t *testing.T) {
	k := startKafka(t)
	for _, test := range []struct {
		name string
		run  func(*testing.T, kafkaBroker)
	}{
		{"placement", testPlacement}, {"tombstones", testTombstones}, {"zombie", testZombie},
		{"refusals", testRefusals}, {"large", testLargePart}, {"interrupted", testInterruptedWriters},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, k) })
	}

	// A cluster that was upgraded from Kafka 3 is like this until its operator says otherwise.
	useOldTransactions(t, k)
	t.Run("old_zombie", func(t *testing.T) { testZombie(t, k) })
	t.Run("old_interrupted", func(t *testing.T) { testInterruptedWriters(t, k) })
}

func useOldTransactions(t *testing.T, k kafkaBroker) {
	client, err := kgo.NewClient(kgo.SeedBrokers(k.Addr()))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	const safeDowngrade = 2
	request := kmsg.NewPtrUpdateFeaturesRequest()
	request.FeatureUpdates = []kmsg.UpdateFeaturesRequestFeatureUpdate{{Feature: "transaction.version", MaxVersionLevel: 1, UpgradeType: safeDowngrade}}
	if response, err := request.RequestWith(t.Context(), client); err != nil || response.ErrorCode != 0 {
		t.Fatalf("downgrading transactions: %+v, %v", response, err)
	}
	k.restart(t) // so that the broker is sure to know
}

func testPlacement(t *testing.T, k kafkaBroker) {
	ours, theirs := k.newTopic(t, "ours", 7, nil), k.newTopic(t, "theirs", 7, nil)
	var rows, lines []string
	for i := range 2000 {
		key := strings.Repeat("é", i%5) + fmt.Sprint(i%211)
		rows = append(rows, fmt.Sprintf("%s,%d", key, i))
		lines = append(lines, key+"="+rows[i]+"\n")
	}
	k.kcat(t, strings.Join(lines, ""), "-P", "-t", theirs, "-K=", "-X", "partitioner=murmur2_random", "-X", "enable.idempotence=true")
	want := k.committed(t, theirs, "%p %k %s")
	if sortByPartition(want); len(want) != len(rows) {
		t.Fatalf("kcat wrote %d records", len(want))
	}
	w := newTopicWriter(t, k, ours, "k").open()
	for some := range slices.Chunk(rows, 300) {
		w.must(w.commit(some...).Publish(t.Context()))
	}
	w.expectRecords(k, ours, "%p %k %s", want...)
}

func testTombstones(t *testing.T, k kafkaBroker) {
	topic := k.newTopic(t, "table", 1, map[string]string{"cleanup.policy": "compact"})
	w := newTopicWriter(t, k, topic, "")
	w.request.Key = []int{0}
	w.must(w.publish(w.open().commit("a,1", "a", "a,2", "b,1", "a")))
	w.expectRecords(k, topic, "%k=%s", "a=a,1", "a=a,2", "b=b,1", "a=NULL")
}

func testZombie(t *testing.T, k kafkaBroker) {
	topic := k.newTopic(t, "out", 1, nil)
	w := newTopicWriter(t, k, topic, "").open()
	w.must(w.publish(w.commit("a,1")))
	zombie := w.commit("b,2")
	w.open()
	w.expectLasting(zombie.Publish(t.Context()), "another writer has taken over")
	w.must(w.publish(w.commit("c,3")))
	w.expectRecords(k, topic, "%s", "a,1", "b,2", "c,3")
}

func testRefusals(t *testing.T, k kafkaBroker) {
	w := newTopicWriter(t, k, "mistyped", "")
	_, err := w.sink.Open(t.Context(), w.request)
	w.expectLasting(err, "there is no topic 'mistyped'")

	w = newTopicWriter(t, k, k.newTopic(t, "compacted", 1, map[string]string{"cleanup.policy": "compact"}), "").open()
	w.expectLasting(w.publish(w.commit("a,1")), "needs a key")

	large := "b," + strings.Repeat("x", 2<<20)
	narrow, wide := k.newTopic(t, "narrow", 1, nil), k.newTopic(t, "wide", 1, map[string]string{"max.message.bytes": "3000000"})
	w = newTopicWriter(t, k, narrow, "").open()
	w.expectLasting(w.publish(w.commit("a,1", large)), "max.message.bytes")
	k.kcat(t, "other\n", "-P", "-t", narrow)
	w.expectRecords(k, narrow, "%s", "other")
	w = newTopicWriter(t, k, wide, "").open()
	w.must(w.publish(w.commit(large)))
	w.expectRecords(k, wide, "%s", large)

	if strings.Contains(k.kcat(t, "", "-L"), "mistyped") {
		t.Error("the mistyped topic was created")
	}
}

func testLargePart(t *testing.T, k kafkaBroker) {
	const batches, batchRows, mostHeap = 200, 1000, 100 << 20 // 200 MB in all
	topic := k.newTopic(t, "out", 4, nil)
	w := newTopicWriter(t, k, topic, "k").open()
	w.must(w.publish(w.commit("first,0")))
	rows, noise := make([]string, batchRows), make([]byte, 500)
	for batch := range batches {
		for i := range rows {
			rand.Read(noise)
			rows[i] = fmt.Sprintf("%d,%x", batch*batchRows+i, noise)
		}
		w.write(rows...)
	}
	part, done := w.commit(), make(chan error, 1)
	go func() { done <- w.publish(part) }()
	var peak uint64
	for len(done) == 0 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		peak = max(peak, stats.HeapAlloc)
		time.Sleep(50 * time.Millisecond)
	}
	w.must(<-done)
	if t.Logf("the heap reached %d MB", peak>>20); peak > mostHeap {
		t.Error("that is too much")
	}
	w.expectRecords(k, topic, "record", slices.Repeat([]string{"record"}, 1+batches*batchRows)...)
}

// Writers are cut off at random moments and replaced, and once the broker is killed under one.
func testInterruptedWriters(t *testing.T, k kafkaBroker) {
	topic := k.newTopic(t, "out", 1, nil)
	w := newTopicWriter(t, k, topic, "k").open()
	var want []string
	took := 50 * time.Millisecond
	for round := range 60 {
		rows := make([]string, 2000)
		for i := range rows {
			rows[i] = fmt.Sprintf("%d,%d", i, round)
		}
		want = append(want, rows...)
		part, moment := w.commit(rows...), mathrand.N(took+took/4)
		switch {
		case round == 30:
			done := make(chan error)
			go func() { done <- w.publish(part) }()
			time.Sleep(moment)
			k.restart(t)
			w.must(<-done)
		case round%3 == 2:
			ctx, cancel := context.WithTimeout(t.Context(), moment)
			_ = part.Publish(ctx)
			cancel()
			w.writer.Close()
			w.open()
		default:
			start := time.Now()
			w.must(w.publish(part))
			took = min(time.Since(start), time.Second)
		}
	}
	w.expectRecords(k, topic, "%s", want...)
}
