package kafka

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/connector/kafka/kafkatest"
)

func newCluster(t testing.TB, partitions int, options ...kfake.Opt) *kafkatest.Cluster {
	c := kafkatest.Start(t, options...)
	c.Create(topic, partitions)
	return c
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var codecs = []kgo.CompressionCodec{kgo.NoCompression(), kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression()}

// TestAgainstAnotherClient interleaves transactions of every codec, and stops and resumes scans anywhere.
func TestAgainstAnotherClient(t *testing.T) {
	const partitions = 3
	c := newCluster(t, partitions, kfake.NumBrokers(2))
	random := rand.New(rand.NewPCG(1, 2))
	var producers []*kgo.Client
	for i, codec := range codecs {
		producers = append(producers, c.Client(kgo.ProducerBatchCompression(codec), kgo.TransactionalID(fmt.Sprint("writer", i))))
		check(t, producers[i].BeginTransaction())
	}
	producers = append(producers, c.Client())
	for id := 0; id < 3000; {
		i, n := random.IntN(len(producers)), 1+random.IntN(60)
		check(t, producers[i].ProduceSync(t.Context(), kafkatest.Records(topic, random.IntN(partitions), orders(id, id+n)...)...).FirstErr())
		if id += n; i < len(codecs) && random.IntN(2) == 0 {
			check(t, producers[i].EndTransaction(t.Context(), random.IntN(3) > 0))
			check(t, producers[i].BeginTransaction())
		}
	}
	for _, producer := range producers[:len(codecs)] {
		check(t, producer.EndTransaction(t.Context(), kgo.TryAbort))
	}
	var want []string
	for _, r := range c.Read(topic) {
		id, _, _ := strings.Cut(strings.TrimPrefix(string(r.Value), `{"id":`), ",")
		want = append(want, fmt.Sprintf("%d|%d|%s", r.Partition, r.Offset, id))
	}
	if len(want) < 1000 || len(want) > 2900 {
		t.Fatalf("%d records are committed, which tests little", len(want))
	}
	for _, batchRows := range []int{1, 7, 50, 4096} {
		request := connector.Request{Fields: []column.Field{partitionField, offsetField, idField}, BatchRows: batchRows}
		expectRows(t, start(t, newSource(c.Options(topic)), request).drain(), want...)
		got := make([][]string, partitions)
		for request.Follow = true; len(slices.Concat(got...)) < len(want); {
			r := start(t, newSource(c.Options(topic)), request)
			for p := range got {
				enough := random.IntN(200)
				got[p] = append(got[p], must(r.until(p, func(s connector.Status, n int) bool { return n >= enough || caughtUp(s, n) }))...)
			}
			request.Resume = r.save()
			r.listing.Close()
		}
		expectRows(t, slices.Concat(got...), want...)
	}
}

func TestBoundedScanEndsWhereTheTopicDid(t *testing.T) {
	c := newCluster(t, 2)
	c.Write(topic, 0, orders(0, 3)...)
	open := c.Client(kgo.TransactionalID("open"))
	check(t, open.BeginTransaction())
	check(t, open.ProduceSync(t.Context(), kafkatest.Records(topic, 0, orders(3, 4)...)...).FirstErr())
	following := start(t, newSource(c.Options(topic)), connector.Request{Follow: true})
	expectRows(t, following.drain(), ids(0, 3)...)
	if state := following.places[0].Status.State; state != connector.Pending {
		t.Errorf("behind an open transaction the state is %v", state)
	}
	listing := must(newSource(c.Options(topic)).List(connector.Request{}))
	defer listing.Close()
	saved := must(listing.(connector.Saver).Save(nil))
	check(t, open.EndTransaction(t.Context(), kgo.TryCommit))
	c.Write(topic, 1, orders(4, 5)...)
	expectRows(t, start(t, newSource(c.Options(topic)), connector.Request{Resume: saved}).drain(), ids(0, 3)...)
	expectRows(t, following.take(0, 1), "3")
}

func TestBacklogLargerThanTheBuffers(t *testing.T) {
	c := newCluster(t, 64)
	padded := numbered(`{"id":%d,"shop":"`+strings.Repeat("x", 400_000)+`"}`, 0, 8)
	producer := c.Client(kgo.ProducerBatchCompression(kgo.NoCompression()))
	check(t, producer.ProduceSync(t.Context(), slices.Concat(kafkatest.Records(topic, 5, padded...), kafkatest.Records(topic, 63, padded...))...).FirstErr())
	r := start(t, newSource(c.Options(topic)), connector.Request{Follow: true})
	expectRows(t, r.take(63, 8), ids(0, 8)...)
	s := r.listing.(*scan)
	s.mutex.Lock()
	unread := s.partitions[5].cursor.queuedBytes
	s.mutex.Unlock()
	if unread > 1<<20 {
		t.Errorf("%d bytes were fetched ahead for a split that nobody reads", unread)
	}
	expectRows(t, r.drain(), ids(0, 8)...)
}

func TestCompaction(t *testing.T) {
	c := kafkatest.Start(t)
	check(t, c.CreateTopic(topic, 1, map[string]string{"cleanup.policy": "compact"}))
	for round := range 4 {
		records := kafkatest.Records(topic, 0, orders(20*round, 20*round+20)...)
		for i, r := range records {
			if r.Key = fmt.Append(nil, i); round == 1 && i%6 == 2 {
				r.Key = r.Value
			}
		}
		c.Produce(records...)
	}
	c.Compact()
	var want []string
	for _, r := range c.Read(topic) {
		want = append(want, fmt.Sprint(r.Offset))
	}
	if len(want) >= 80 {
		t.Fatal("nothing was compacted")
	}
	for _, batchRows := range []int{1, 2, 100} {
		expectRows(t, start(t, newSource(c.Options(topic)), connector.Request{BatchRows: batchRows}).drain(), want...)
	}
}

// minutes writes ten orders to each of two partitions, a minute apart.
func minutes(t *testing.T) *kafkatest.Cluster {
	c := newCluster(t, 2)
	for p := range 2 {
		records := kafkatest.Records(topic, p, orders(10*p, 10*p+10)...)
		for i, r := range records {
			r.Timestamp = epoch.Add(time.Duration(10*p+i) * time.Minute)
		}
		c.Produce(records...)
	}
	return c
}

func TestStart(t *testing.T) {
	c := minutes(t)
	for value, first := range map[string]int{
		"earliest": 0, "latest": 20, "2026-01-01 00:04:00": 4, "2026-01-01 00:04:00.0001": 5, "1960-01-01": 0, "2026-01-02": 20, "45 minutes": 15,
	} {
		s := newSource(c.Options(topic, "start", value))
		s.Clock = clock.NewManual(epoch.Add(time.Hour))
		expectRows(t, start(t, s, connector.Request{}).drain(), ids(first, 20)...)
	}
	// The first save has real offsets, so that what is written before a resume is not skipped.
	latest := newSource(c.Options(topic, "start", "latest"))
	saved := start(t, latest, connector.Request{Follow: true}).save()
	c.Write(topic, 1, orders(20, 22)...)
	expectRows(t, start(t, latest, connector.Request{Follow: true, Resume: saved}).drain(), ids(20, 22)...)
}

func TestRanges(t *testing.T) {
	c := minutes(t)
	at := func(minute time.Duration) int64 { return epoch.Add(minute * time.Minute).UnixMicro() }
	read := func(ranges map[string]connector.Range) *reading {
		return start(t, newSource(c.Options(topic)), connector.Request{Follow: true, Ranges: ranges})
	}
	r := read(map[string]connector.Range{"_partition": {Low: 1, High: 1}, "_offset": {Low: 3, High: 5}})
	expectRows(t, r.drain(), ids(13, 16)...)
	if _, more, _ := r.listing.Splits(); more || r.places[0].Status.State != connector.Ended {
		t.Error("the scan goes on past its range")
	}
	// A later record may have an earlier time, so the upper bound ends nothing.
	expectRows(t, read(map[string]connector.Range{"_timestamp": {Low: at(8), High: at(12)}}).drain(), ids(8, 20)...)
	expectRows(t, read(map[string]connector.Range{"_offset": {Low: 1000, High: math.MaxInt64}}).drain())
	expectRows(t, read(map[string]connector.Range{"_offset": {Low: math.MinInt64, High: -5}}).drain())
}

func TestLogAppendTime(t *testing.T) {
	c := newCluster(t, 1)
	// The fake broker does not stamp batches, so this is the answer to every fetch from the start.
	r := kmsg.Record{Length: 8, Value: []byte("{}")}
	stamped := (&kmsg.RecordBatch{
		Length: 49 + 9, Magic: 2, Attributes: 0x08, FirstTimestamp: 1, MaxTimestamp: epoch.UnixMilli(), NumRecords: 1, Records: r.AppendTo(nil),
	}).AppendTo(nil)
	binary.BigEndian.PutUint32(stamped[17:], crc32.Checksum(stamped[21:], crc32.MakeTable(crc32.Castagnoli)))
	c.Write(topic, 0, "{}")
	c.ControlKey(kmsg.Fetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		c.KeepControl()
		p := kmsg.NewFetchResponseTopicPartition()
		p.HighWatermark, p.LastStableOffset, p.RecordBatches = 1, 1, stamped
		return answerFetch(request, p), nil, asked(request).FetchOffset == 0
	})
	request := connector.Request{Fields: []column.Field{timestampField}, Follow: true}
	expectRows(t, start(t, newSource(c.Options(topic)), request).drain(), "2026-01-01 00:00:00")
	request.Ranges = map[string]connector.Range{"_timestamp": {Low: math.MinInt64, High: epoch.Add(-time.Hour).UnixMicro()}}
	early := start(t, newSource(c.Options(topic)), request)
	if rows := early.drain(); len(rows) > 0 || early.places[0].Status.State != connector.Ended {
		t.Errorf("got %q and %+v past the range", rows, early.places[0].Status)
	}
}

func TestReopeningStartsOver(t *testing.T) {
	r := start(t, newSource(minutes(t).Options(topic)), connector.Request{BatchRows: 2})
	r.take(0, 1)
	r.cursors[0].Close()
	r.cursors[0], r.places[0].Status = must(r.places[0].Split.Open(r.wake)), nil
	expectRows(t, r.drain(), ids(0, 20)...)
}

func BenchmarkRead(b *testing.B) {
	const n = 400_000
	values := numbered(`{"id":%d,"shop":"north","amount":12.50,"city":"Lisbon","ts":"2026-01-01 10:00:00.123"}`, 0, n)
	for i, name := range []string{"none", "gzip", "snappy", "lz4", "zstd"} {
		b.Run(name, func(b *testing.B) {
			c := newCluster(b, 1)
			producer := c.Client(kgo.ProducerBatchCompression(codecs[i]), kgo.ProducerBatchMaxBytes(16<<10))
			check(b, producer.ProduceSync(b.Context(), kafkatest.Records(topic, 0, values...)...).FirstErr())
			fields := []column.Field{idField, shopField}
			out := column.NewBatch(column.Types(fields))
			b.ReportAllocs()
			for b.Loop() {
				r := start(b, newSource(c.Options(topic)), connector.Request{Fields: fields, BatchRows: 4096})
				for state := connector.More; state != connector.Ended; {
					block, status, err := r.cursors[0].Next()
					if check(b, err); block != nil {
						out.Reset()
						block.Decode(out)
						block.Release()
					}
					if state = status.State; state == connector.Fetching {
						r.await()
					}
				}
				r.listing.Close()
			}
			b.ReportMetric(float64(n*b.N)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
