package kafka

import (
	"encoding/base64"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"stsql/internal/connector"
	"stsql/internal/connector/kafka/kafkatest"
)

// elect starts the next leader epoch of partition 0.
func elect(t *testing.T, c *kafkatest.Cluster) {
	check(t, c.MoveTopicPartition(topic, 0, c.LeaderFor(topic, 0)))
}

// judgeEpochs does what the fake broker leaves out: it refuses a fetch whose last epoch has ended
// before its offset, or is not in the log. The result takes the end of each epoch but the latest,
// with -1 for one that the log lacks.
func judgeEpochs(c *kafkatest.Cluster) (setEnds func(...int64)) {
	var ends atomic.Pointer[[]int64]
	ends.Store(new([]int64))
	c.ControlKey(kmsg.Fetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		c.KeepControl()
		from, ends := asked(request), *ends.Load()
		epoch := from.LastFetchedEpoch
		if epoch < 0 || int(epoch) >= len(ends) {
			return nil, nil, false
		}
		for ends[epoch] < 0 {
			epoch--
		}
		p := kmsg.NewFetchResponseTopicPartition()
		p.HighWatermark, p.LastStableOffset = ends[epoch], ends[epoch]
		p.DivergingEpoch.Epoch, p.DivergingEpoch.EndOffset = epoch, ends[epoch]
		return answerFetch(request, p), nil, epoch < from.LastFetchedEpoch || ends[epoch] < from.FetchOffset
	})
	return func(to ...int64) { ends.Store(&to) }
}

// twoEpochs writes three orders in each of two epochs.
func twoEpochs(t *testing.T) *kafkatest.Cluster {
	c := newCluster(t, 1)
	c.Write(topic, 0, orders(0, 3)...)
	elect(t, c)
	c.Write(topic, 0, orders(3, 6)...)
	return c
}

func TestTruncatedLog(t *testing.T) {
	for want, ends := range map[string][]int64{"from offset 4 on": {3, 4}, "from offset 3 on": {3, -1}} {
		c := twoEpochs(t)
		setEnds := judgeEpochs(c)
		r := start(t, newSource(c.Options(topic)), connector.Request{Follow: true})
		expectRows(t, r.drain(), ids(0, 6)...)
		saved := r.save()
		setEnds(ends...)
		elect(t, c)
		c.Write(topic, 0, orders(6, 9)...)
		for _, r := range []*reading{r, start(t, newSource(c.Options(topic)), connector.Request{Follow: true, Resume: saved})} {
			rows, err := r.until(0, never)
			expectRows(t, rows)
			expectError(t, err, false, "read up to offset 6", want, "unclean")
		}
	}
}

func TestEpochThatWasCompactedAwayIsNoTruncation(t *testing.T) {
	c := twoEpochs(t)
	r := start(t, newSource(c.Options(topic)), connector.Request{Follow: true})
	r.drain()
	saved := r.save()
	r.listing.Close()
	elect(t, c)
	c.Write(topic, 0, orders(6, 9)...)
	judgeEpochs(c)(6, -1)
	expectRows(t, start(t, newSource(c.Options(topic)), connector.Request{Follow: true, Resume: saved}).drain(), ids(6, 9)...)
}

func TestLeaderThatLacksUnreadRecords(t *testing.T) {
	c := newCluster(t, 1)
	c.Write(topic, 0, orders(0, 3)...)
	var isShort atomic.Bool
	isShort.Store(true)
	c.ControlKey(kmsg.Fetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		c.KeepControl()
		p := kmsg.NewFetchResponseTopicPartition()
		p.HighWatermark, p.LastStableOffset = 0, 0
		return answerFetch(request, p), nil, isShort.Load()
	})
	const want = "ends at offset 0, but had records up to 3"
	_, err := start(t, hurried(c.Options(topic)), connector.Request{}).until(0, never)
	expectError(t, err, true, want)

	r := start(t, hurried(c.Options(topic)), connector.Request{Follow: true})
	must(r.until(0, func(status connector.Status, _ int) bool { return status.Fault != nil }))
	expectError(t, r.places[0].Status.Fault, true, want)
	isShort.Store(false)
	expectRows(t, r.take(0, 3), ids(0, 3)...)
}

// A position has to name the epoch of the batch before it, wherever a block ends.
func TestCleanElectionsAreNoTruncation(t *testing.T) {
	c := newCluster(t, 1)
	setEnds, aborter := judgeEpochs(c), c.Client(kgo.TransactionalID("aborter"))
	var ends []int64
	for round := range 3 {
		check(t, aborter.BeginTransaction())
		check(t, aborter.ProduceSync(t.Context(), kafkatest.Records(topic, 0, "aborted")...).FirstErr())
		check(t, aborter.EndTransaction(t.Context(), kgo.TryAbort))
		c.Write(topic, 0, orders(3*round, 3*round+3)...)
		ends = append(ends, c.PartitionInfo(topic, 0).HighWatermark)
		elect(t, c)
	}
	setEnds(ends...)
	for _, batchRows := range []int{1, 2, 3, 100} {
		var got []string
		for request := (connector.Request{Follow: true, BatchRows: batchRows}); len(got) < 9; {
			r := start(t, newSource(c.Options(topic)), request)
			got = append(got, r.take(0, 1)...)
			request.Resume = r.save()
			r.listing.Close()
		}
		expectRows(t, got, ids(0, 9)...)
	}
}

// Since version 11 a former leader answers a fetch too, unless it is told which epoch it is asked in.
func TestFetchesNameTheLeadersEpoch(t *testing.T) {
	c := newCluster(t, 1)
	elect(t, c)
	c.Write(topic, 0, orders(0, 1)...)
	others := c.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Count: -1, Observe: true, When: func(request kmsg.Request) bool {
		return asked(request).CurrentLeaderEpoch != 1
	}})
	expectRows(t, start(t, newSource(c.Options(topic)), connector.Request{}).drain(), "0")
	if others.Hits() > 0 {
		t.Error("a fetch did not name epoch 1")
	}
}

func TestTopicCreatedAgain(t *testing.T) {
	for name, versions := range map[string]*kversion.Versions{"fetched by name": kversion.V2_8_0(), "fetched by ID": kversion.Stable()} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t, 1, kfake.MaxVersions(versions))
			c.Write(topic, 0, orders(0, 2)...)
			r := start(t, hurried(c.Options(topic)), connector.Request{Follow: true})
			expectRows(t, r.drain(), ids(0, 2)...)
			saved := r.save()
			check(t, c.DeleteTopic(topic))
			c.Create(topic, 1)
			c.Write(topic, 0, orders(10, 15)...)
			rows, err := r.until(0, never)
			expectError(t, err, false, "another ID", "created again")
			if name == "fetched by ID" {
				expectRows(t, rows)
			}
			_, err = newSource(c.Options(topic)).List(connector.Request{Follow: true, Resume: saved})
			expectError(t, err, false, "another ID", "reset = true")
		})
	}
}

func TestStoredVersions(t *testing.T) {
	c := newCluster(t, 1)
	c.Write(topic, 0, orders(0, 3)...)
	id := c.TopicInfo(topic).TopicID
	latest := func(next int) string {
		return fmt.Sprintf(`{"version":2,"topic":"orders","topic_id":%q,"partitions":[{"origin":0,"next":%d,"epoch":0}]}`, base64.RawURLEncoding.EncodeToString(id[:]), next)
	}
	for _, stored := range []string{`{"version":1,"topic":"orders","partitions":[{"origin":0,"next":1}]}`, latest(1)} {
		r := start(t, newSource(c.Options(topic)), connector.Request{Follow: true, Resume: []byte(stored)})
		expectRows(t, r.drain(), ids(1, 3)...)
		if got := string(r.save()); got != latest(3) {
			t.Errorf("%s is saved as %s", stored, got)
		}
	}
}

func TestEachVersionOfFetch(t *testing.T) {
	for _, versions := range []*kversion.Versions{kversion.V2_1_0(), kversion.V2_3_0(), kversion.V2_7_0(), kversion.V3_1_0()} {
		c := newCluster(t, 2, kfake.MaxVersions(versions))
		c.Write(topic, 0, orders(0, 2)...)
		c.Write(topic, 1, orders(2, 4)...)
		expectRows(t, start(t, newSource(c.Options(topic)), connector.Request{}).drain(), ids(0, 4)...)
	}
}

func TestLeaderThatNamesAnotherReplica(t *testing.T) {
	c := newCluster(t, 1)
	c.Write(topic, 0, orders(0, 2)...)
	c.ControlKey(kmsg.Fetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		c.KeepControl()
		p := kmsg.NewFetchResponseTopicPartition()
		p.HighWatermark, p.LastStableOffset, p.PreferredReadReplica = 2, 2, 1
		return answerFetch(request, p), nil, request.GetVersion() >= 11
	})
	expectRows(t, start(t, newSource(c.Options(topic)), connector.Request{}).drain(), ids(0, 2)...)
}
