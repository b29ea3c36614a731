package produce

import (
	"context"
	"errors"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"stsql/internal/column"
	"stsql/internal/connector/kafka/kafkatest"
	"stsql/internal/sink"
	"stsql/internal/sink/spool"
)

// stages are the requests of a transaction, in order.
var stages = []kmsg.Key{kmsg.AddOffsetsToTxn, kmsg.Produce, kmsg.TxnOffsetCommit, kmsg.EndTxn}

// atEachStage runs a test with one Part published and the next committed, on brokers with the
// transactions of Kafka 3 and with those of Kafka 4.
func atEachStage(t *testing.T, test func(*job, kmsg.Key, sink.Part)) {
	for name, options := range map[string][]kfake.Opt{"3": {kfake.MaxVersions(kversion.V3_6_0())}, "4": nil} {
		for _, stage := range stages {
			t.Run(stage.Name()+" in Kafka "+name, func(t *testing.T) {
				t.Parallel()
				j := newJob(t, kafkatest.Start(t, append(options, kfake.SeedTopics(1, "out"))...))
				w := j.open()
				j.publish(w, "a|1")
				test(j, stage, j.commit(w, "b|2", "c|3"))
				j.expect("NULL=a,1", "NULL=b,2", "NULL=c,3")
			})
		}
	}
}

// before calls do when the next request of a kind arrives. The broker then serves it, unless do fails.
func (j *job) before(key kmsg.Key, do func() error) {
	var done atomic.Bool
	j.cluster.ControlKey(key.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		if done.Swap(true) {
			return nil, nil, false
		}
		err := do()
		return nil, err, err != nil
	})
}

func TestALostConnection(t *testing.T) {
	atEachStage(t, func(j *job, stage kmsg.Key, part sink.Part) {
		j.before(stage, func() error { return errors.New("hang up") })
		j.must(part.Publish(j.Context()))
	})
}

func TestAnErrorThatNeedsANewProducer(t *testing.T) {
	atEachStage(t, func(j *job, stage kmsg.Key, part sink.Part) {
		j.cluster.Fault(kfake.Fault{Keys: []kmsg.Key{stage}, Err: kerr.InvalidProducerIDMapping})
		j.must(part.Publish(j.Context()))
	})
}

// The process stops waiting just as the broker does the work, and then dies. At EndTxn the rows are committed.
func TestACrashWithARequestOnItsWay(t *testing.T) {
	atEachStage(t, func(j *job, stage kmsg.Key, part sink.Part) {
		ctx, cancel := context.WithCancel(j.Context())
		defer cancel()
		disk := j.disk
		j.before(stage, func() error {
			disk = disk.Crash(nil)
			cancel()
			return nil
		})
		if err := part.Publish(ctx); err != nil && !errors.Is(err, context.Canceled) {
			j.Fatal(err)
		}
		j.boot(disk)
		j.open()
	})
}

func TestAZombieIsFenced(t *testing.T) {
	atEachStage(t, func(j *job, stage kmsg.Key, part sink.Part) {
		arrived, replaced, result := make(chan struct{}), make(chan struct{}), make(chan error)
		j.before(stage, func() error {
			close(arrived)
			j.cluster.SleepControl(func() { <-replaced })
			return nil
		})
		go func() { result <- part.Publish(j.Context()) }()
		<-arrived
		j.kill()
		j.open()
		close(replaced)
		j.expectError(<-result, lasting, "another writer has taken over")
	})
}

// mutable is a listener whose connections can be made to swallow answers.
type mutable struct {
	net.Listener
	// mutings counts how often the connections that were open at the time were muted.
	mutings atomic.Int64
}

type mutableConn struct {
	net.Conn
	listener *mutable
	born     int64
}

func (l *mutable) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return mutableConn{conn, l, l.mutings.Load()}, err
}

func (c mutableConn) Write(data []byte) (int, error) {
	if c.listener.mutings.Load() > c.born {
		return len(data), nil
	}
	return c.Conn.Write(data)
}

func TestACommitThatIsNeverAnswered(t *testing.T) {
	listener := new(mutable)
	j := newJob(t, kafkatest.Start(t, kfake.SeedTopics(1, "out"), kfake.ListenFn(func(network, address string) (_ net.Listener, err error) {
		listener.Listener, err = net.Listen(network, address)
		return listener, err
	})))
	w := j.open()
	j.publish(w, "a|1")
	var resent atomic.Bool
	j.before(kmsg.EndTxn, func() error {
		listener.mutings.Add(1)
		j.before(kmsg.Produce, func() error { resent.Store(true); return nil })
		return nil
	})
	j.sink.patience = 300 * time.Millisecond
	part := j.commit(w, "b|2")
	for err := part.Publish(t.Context()); err != nil; err = part.Publish(t.Context()) {
		j.expectError(err, passing, "")
		j.sink.patience *= 2
	}
	j.expect("NULL=a,1", "NULL=b,2")
	if listener.mutings.Load() != 1 || resent.Load() {
		t.Errorf("muted %d times; rows sent again: %t", listener.mutings.Load(), resent.Load())
	}
}

func TestAnAbortIsNotTakenForACommit(t *testing.T) {
	j := start(t, 1)
	w := j.open()
	j.publish(w, "a|1")
	j.cluster.ControlKey(kmsg.EndTxn.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		j.cluster.DropControl()
		request.(*kmsg.EndTxnRequest).Commit = false
		return nil, nil, false
	})
	j.publish(w, "b|2")
	j.expect("NULL=a,1", "NULL=b,2")
}

func TestACrashBeforePublishing(t *testing.T) {
	j := start(t, 1)
	w := j.open()
	j.commit(w, "a|1")
	j.must(w.Write(j.batch("never|committed")))
	j.kill()
	j.publish(j.open(), "b|2")
	j.expect("NULL=a,1", "NULL=b,2")
}

func TestAFailedTransactionHoldsUpNoReader(t *testing.T) {
	j := start(t, 1)
	w := j.open()
	j.publish(w, "a|1")
	j.cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.TxnOffsetCommit}, Err: kerr.GroupAuthorizationFailed})
	j.expectError(j.commit(w, "b|2").Publish(t.Context()), lasting, "grant the user Read on groups")
	j.cluster.Write("out", 0, "other")
	j.expect("NULL=a,1", "NULL=other")
}

func TestExpiredOffsets(t *testing.T) {
	j := start(t, 1)
	expire := func() {
		request := kmsg.NewPtrDeleteGroupsRequest()
		request.Groups = []string{"stsql-id"}
		response, err := request.RequestWith(t.Context(), j.cluster.Client())
		j.must(err)
		j.must(kerr.ErrorForCode(response.Groups[0].ErrorCode))
		j.clock.Advance(8 * 24 * time.Hour)
	}
	w := j.open()
	j.publish(w, "a|1")
	expire()
	j.commit(w, "b|2")
	j.kill()
	w = j.open()
	j.expect("NULL=a,1", "NULL=b,2")

	j.commit(w, "c|3")
	j.kill()
	expire()
	_, err := j.tryOpen()
	j.expectError(err, lasting, "has lost the offset of the group stsql-id")
}

func TestAMissingTopicIsNotCreated(t *testing.T) {
	j := newJob(t, kafkatest.Start(t, kfake.AllowAutoTopicCreation(), kfake.SeedTopics(1, "orders")), "topic", "ordres")
	_, err := j.tryOpen()
	j.expectError(err, lasting, "there is no topic 'ordres'")
	j.expectError(err, lasting, "did you mean orders?")
	if j.cluster.TopicInfo("ordres") != nil {
		t.Error("the topic was created")
	}
}

func TestADeletedTopic(t *testing.T) {
	j := start(t, 1)
	w := j.open()
	j.publish(w, "a|1")
	j.must(j.cluster.DeleteTopic("out"))
	j.expectError(j.commit(w, "b|2").Publish(t.Context()), lasting, "there is no topic 'out'")
}

func TestAnUnreachableBroker(t *testing.T) {
	j := start(t, 1)
	w := j.open()
	j.publish(w, "a|1")
	j.cluster.Close()
	j.expectError(j.commit(w, "b|2").Publish(t.Context()), passing, "cannot reach the Kafka broker")
	_, err := j.tryOpen()
	j.expectError(err, passing, "cannot reach the Kafka broker")
}

func TestAuthorisation(t *testing.T) {
	for _, c := range []struct {
		key  kmsg.Key
		err  *kerr.Error
		hint string
	}{
		{kmsg.Metadata, kerr.TopicAuthorizationFailed, "Write and Read on it"},
		{kmsg.Produce, kerr.TopicAuthorizationFailed, "Write and Read on it"},
		{kmsg.InitProducerID, kerr.TransactionalIDAuthorizationFailed, "Write on transactional IDs with the prefix stsql-"},
		{kmsg.OffsetFetch, kerr.GroupAuthorizationFailed, "Read on groups with the prefix stsql-"},
	} {
		t.Run(c.key.Name(), func(t *testing.T) {
			j := start(t, 1)
			j.cluster.Fault(kfake.Fault{Keys: []kmsg.Key{c.key}, Err: c.err, Count: -1})
			w, err := j.tryOpen()
			if err == nil {
				err = j.commit(w, "a|1").Publish(t.Context())
			}
			j.expectError(err, lasting, c.hint)
		})
	}
}

func TestARecordThatIsTooLarge(t *testing.T) {
	large := strings.Repeat("x", 2<<20)
	j := start(t, 1, "key", "k")
	err := j.commit(j.open(), "a|1", "b|"+large).Publish(t.Context())
	j.expectError(err, lasting, "with the key 'b' is too large")
	j.expectError(err, lasting, "max.message.bytes")
	j.expect()

	j.must(j.cluster.DeleteTopic("out"))
	j.must(j.cluster.CreateTopic("out", 1, map[string]string{"max.message.bytes": "3000000"}))
	j = newJob(t, j.cluster, "key", "k")
	j.publish(j.open(), "b|"+large)
	if records := j.records(); len(records) != 1 || records[0] != "b=b,"+large {
		t.Errorf("a topic with a higher limit has %d records", len(records))
	}
}

func TestAnOverdueTransactionGetsTheLongestTimeout(t *testing.T) {
	// What a late commit is told by the transactions of Kafka 3, and by those of Kafka 4.
	for _, refusal := range []*kerr.Error{kerr.ProducerFenced, kerr.InvalidTxnState} {
		j := start(t, 1)
		s, err := New(j.options)
		j.must(err)
		target := &target{topicSink: s.(*topicSink), name: "stsql-id"}
		target.encoder, err = newEncoder(target.config, pairFields, nil, time.UTC)
		j.must(err)
		defer target.Close()
		_, err = target.Open(t.Context())
		j.must(err)
		target.producer.timeout = 0 // so that any transaction is late
		j.cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.EndTxn}, Err: refusal})
		err = target.Publish(t.Context(), 1, spool.Rows{Batches: func(yield func(*column.Batch, error) bool) { yield(j.batch("a|1"), nil) }})
		j.expectError(err, passing, "took longer than the brokers allow")
		if got := target.timeoutFor(0); got != longestTimeout {
			t.Errorf("after %s the timeout is %v", refusal.Message, got)
		}
	}
}

func TestTimeoutsGrowWithThePartAndFitTheBrokers(t *testing.T) {
	for bytes, want := range map[int64]time.Duration{0: time.Minute, 10 << 20: time.Minute, 100 << 20: 7 * time.Minute, 1 << 40: 15 * time.Minute} {
		if got := new(target).timeoutFor(bytes); got != want {
			t.Errorf("%d bytes get %v, want %v", bytes, got, want)
		}
	}
	j := start(t, 1)
	j.cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.InitProducerID}, Err: kerr.InvalidTransactionTimeout, Count: -1, When: func(r kmsg.Request) bool {
		return r.(*kmsg.InitProducerIDRequest).TransactionTimeoutMillis > 20_000
	}})
	j.publish(j.open(), "a|1")
	j.expect("NULL=a,1")
}
