//go:build integration

package integration

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/connector/kafka"
	"stsql/internal/connector/kafka/kafkatest"
	"stsql/internal/diag"
)

// recordFormat makes kcat print a record as topicReader does. Values are CSV of one number.
const recordFormat = "%o %T %s"

// topicReader reads partition 0 of a topic through the Kafka source.
type topicReader struct {
	t       *testing.T
	source  *kafka.Source
	listing connector.Listing
	place   connector.Place
	cursor  connector.Cursor
	woken   chan struct{}
}

var recordFields = []column.Field{{Name: "_offset", Type: column.BigInt}, {Name: "_timestamp", Type: column.Timestamp}, {Name: "n", Type: column.BigInt}}

func require(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newTopicReader(t *testing.T, k kafkaBroker, topic string, request connector.Request) *topicReader {
	t.Helper()
	r := &topicReader{t: t, woken: make(chan struct{}, 1)}
	var err error
	r.source, err = kafka.New(map[string]string{"brokers": k.Addr(), "topic": topic, "format": "csv", "group": topic})
	require(t, err)
	require(t, r.source.Declare(recordFields[2:]))
	request.Fields, request.BatchRows = recordFields, 1000
	r.listing, err = r.source.List(request)
	require(t, err)
	t.Cleanup(r.listing.Close)
	splits, _, err := r.listing.Splits()
	require(t, err)
	r.place.Split = splits[0]
	r.cursor, err = splits[0].Open(func() {
		select {
		case r.woken <- struct{}{}:
		default:
		}
	})
	require(t, err)
	return r
}

// read goes on until the split ends or done, if there is one, is true.
func (r *topicReader) read(done func(rows int, status connector.Status) bool) (rows []string, err error) {
	for {
		block, status, err := r.cursor.Next()
		if r.place.Status = &status; block != nil {
			b := column.NewBatch(column.Types(recordFields))
			if faults := block.Decode(b); len(faults) > 0 {
				return rows, faults[0].Err
			}
			for i := range b.Rows {
				rows = append(rows, fmt.Sprint(b.Columns[0].Ints[i], b.Columns[1].Ints[i]/1000, b.Columns[2].Ints[i]))
			}
			block.Release()
		}
		if err != nil || status.State == connector.Ended || done != nil && done(len(rows), status) {
			return rows, err
		}
		if status.State != connector.More {
			select {
			case <-r.woken:
			case <-time.After(3 * time.Minute):
				r.t.Fatalf("stuck at %+v", status)
			}
		}
	}
}

func (r *topicReader) expect(want []string) {
	r.t.Helper()
	got, err := r.read(func(rows int, _ connector.Status) bool { return rows >= len(want) })
	if err != nil || len(want) == 0 || !slices.Equal(got, want) {
		r.t.Fatalf("got %d rows and %v, want %d:\n%.500s\nwant\n%.500s", len(got), err, len(want), strings.Join(got, ","), strings.Join(want, ","))
	}
}

// expectFailure reads on, and wants a lasting error before any further row.
func (r *topicReader) expectFailure(text string) {
	r.t.Helper()
	rows, err := r.read(func(rows int, _ connector.Status) bool { return rows > 0 })
	if len(rows) > 0 || err == nil || diag.IsPassing(err) || !strings.Contains(err.Error(), text) {
		r.t.Errorf("got %q and %v, want an error with %q", rows, err, text)
	}
}

func (r *topicReader) save() []byte {
	saved, err := r.listing.(connector.Saver).Save([]connector.Place{r.place})
	require(r.t, err)
	return saved
}

func numbers(first, end int) (texts []string) {
	for n := first; n < end; n++ {
		texts = append(texts, strconv.Itoa(n))
	}
	return texts
}

func (k kafkaBroker) writeNumbers(t *testing.T, topic string, first, end int, args ...string) {
	k.kcat(t, strings.Join(numbers(first, end), "\n")+"\n", append([]string{"-P", "-t", topic}, args...)...)
}

func (k kafkaBroker) client(t *testing.T, options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(k.Addr()))...)
	require(t, err)
	t.Cleanup(client.Close)
	return client
}

// eventually waits for something that the broker does in its own time.
func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	for tick := time.Tick(200 * time.Millisecond); !happened(); {
		select {
		case <-tick:
		case <-ctx.Done():
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

func TestReadingFromKafka(t *testing.T) {
	k := startKafka(t)
	t.Run("codecs", func(t *testing.T) { testCodecsAndTimes(t, k) })
	t.Run("compaction", func(t *testing.T) { testCompactedTransactions(t, k) })
	t.Run("retention", func(t *testing.T) { testGroupAndRetention(t, k) })
	t.Run("recreation", func(t *testing.T) { testTopicCreatedAgain(t, k) })
	t.Run("truncation", func(t *testing.T) { testTruncatedLog(t, k) })
	t.Run("restart", func(t *testing.T) { testFollowingThroughAKill(t, k) })
}

func testCodecsAndTimes(t *testing.T, k kafkaBroker) {
	// A topic with a codec of its own has the broker compress, and so frame snappy and lz4 as Java does.
	for _, stored := range []string{"producer", "gzip", "snappy", "lz4", "zstd"} {
		topic := k.newTopic(t, stored, 1, map[string]string{"compression.type": stored, "message.timestamp.type": "LogAppendTime"})
		for i, codec := range []string{"none", "gzip", "snappy", "lz4", "zstd"} {
			k.writeNumbers(t, topic, 20_000*i, 20_000*(i+1), "-X", "compression.codec="+codec)
		}
		all := k.committed(t, topic, recordFormat)
		newTopicReader(t, k, topic, connector.Request{}).expect(all)

		millis := strings.Fields(all[50_000])[1]
		from, err := strconv.ParseInt(millis+"000", 10, 64)
		require(t, err)
		first := slices.IndexFunc(all, func(line string) bool { return strings.Fields(line)[1] == millis })
		newTopicReader(t, k, topic, connector.Request{Ranges: map[string]connector.Range{"_timestamp": {Low: from, High: math.MaxInt64}}}).expect(all[first:])
	}
}

func testCompactedTransactions(t *testing.T, k kafkaBroker) {
	topic := k.newTopic(t, "log", 1, map[string]string{"cleanup.policy": "compact", "segment.ms": "100", "min.cleanable.dirty.ratio": "0"})
	producer := k.client(t, kgo.TransactionalID(topic))
	written := 0
	write := func(commits kgo.TransactionEndTry) {
		records := kafkatest.Records(topic, 0, numbers(written, written+50)...)
		for i, r := range records {
			if r.Key = []byte(strconv.Itoa(i)); i == 7 && written%200 == 0 {
				r.Key = r.Value
			}
		}
		require(t, producer.BeginTransaction())
		require(t, producer.ProduceSync(t.Context(), records...).FirstErr())
		require(t, producer.EndTransaction(t.Context(), commits))
		written += len(records)
	}
	for i := range 12 {
		write(i%3 != 1)
	}
	// Only a record that comes later closes the segment, which can then be cleaned.
	eventually(t, "the cleaner", func() bool {
		write(kgo.TryAbort)
		return len(k.committed(t, topic, "%o")) < 100
	})
	var got, want []string
	eventually(t, "the same records as kcat reads", func() bool {
		var err error
		got, err = newTopicReader(t, k, topic, connector.Request{}).read(nil)
		require(t, err)
		want = k.committed(t, topic, recordFormat)
		return len(got) == len(want) // or else the cleaner has run in between
	})
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func testGroupAndRetention(t *testing.T, k kafkaBroker) {
	topic := k.newTopic(t, "short", 1, nil)
	k.writeNumbers(t, topic, 0, 10)
	r := newTopicReader(t, k, topic, connector.Request{Follow: true})
	r.expect(k.committed(t, topic, recordFormat))
	saved, admin := r.save(), k.client(t)
	r.source.Track("job", saved)
	eventually(t, "the group's offset", func() bool {
		request := kmsg.NewPtrOffsetFetchRequest()
		request.Group = topic
		answer, err := request.RequestWith(t.Context(), admin)
		return err == nil && len(answer.Topics) == 1 && answer.Topics[0].Partitions[0].Offset == 10
	})

	k.writeNumbers(t, topic, 10, 30)
	trim := kmsg.NewPtrDeleteRecordsRequest()
	trim.Topics = []kmsg.DeleteRecordsRequestTopic{{Topic: topic, Partitions: []kmsg.DeleteRecordsRequestTopicPartition{{Offset: 25}}}}
	_, err := trim.RequestWith(t.Context(), admin)
	require(t, err)
	newTopicReader(t, k, topic, connector.Request{Follow: true, Resume: saved}).expectFailure("lost 15 records")
}

func testTopicCreatedAgain(t *testing.T, k kafkaBroker) {
	topic := k.newTopic(t, "twice", 1, nil)
	k.writeNumbers(t, topic, 0, 10)
	r := newTopicReader(t, k, topic, connector.Request{Follow: true})
	r.expect(k.committed(t, topic, recordFormat))
	remove := kmsg.NewPtrDeleteTopicsRequest()
	remove.TopicNames, remove.Topics = []string{topic}, []kmsg.DeleteTopicsRequestTopic{{Topic: &topic}}
	_, err := remove.RequestWith(t.Context(), k.client(t))
	require(t, err)
	k.writeNumbers(t, k.newTopic(t, "twice", 1, nil), 100, 130)
	r.expectFailure("the topic '" + topic + "'") // it may have been missed for long enough, on a slow machine
	_, err = r.source.List(connector.Request{Follow: true, Resume: r.save()})
	if err == nil || !strings.Contains(err.Error(), "another ID") {
		t.Errorf("got %v", err)
	}
}

// A broker that comes back without the end of its log is like a leader that was elected uncleanly.
func testTruncatedLog(t *testing.T, k kafkaBroker) {
	topic := k.newTopic(t, "cut", 1, nil)
	saveAtEnd := func() []byte {
		r := newTopicReader(t, k, topic, connector.Request{Follow: true})
		defer r.listing.Close()
		r.expect(k.committed(t, topic, recordFormat))
		return r.save()
	}
	k.writeNumbers(t, topic, 0, 10)
	atCut := saveAtEnd()
	segment := filepath.Join(k.dir, "data", topic+"-0", "00000000000000000000.log")
	kept, err := os.Stat(segment)
	require(t, err)
	k.writeNumbers(t, topic, 10, 20)
	pastCut := saveAtEnd()
	k.Kill()
	require(t, os.Truncate(segment, kept.Size()))
	k.restart(t)
	k.writeNumbers(t, topic, 100, 130)
	newTopicReader(t, k, topic, connector.Request{Follow: true, Resume: atCut}).expect(k.committed(t, topic, recordFormat)[10:])
	newTopicReader(t, k, topic, connector.Request{Follow: true, Resume: pastCut}).expectFailure("lost what was read from offset 10 on")
}

func testFollowingThroughAKill(t *testing.T, k kafkaBroker) {
	topic := k.newTopic(t, "live", 1, nil)
	r := newTopicReader(t, k, topic, connector.Request{Follow: true})
	k.writeNumbers(t, topic, 0, 10)
	r.expect(k.committed(t, topic, recordFormat))
	k.Kill()
	_, err := r.read(func(_ int, status connector.Status) bool { return diag.IsPassing(status.Fault) })
	require(t, err)
	k.restart(t)
	k.writeNumbers(t, topic, 10, 20)
	r.expect(k.committed(t, topic, recordFormat)[10:])
}
