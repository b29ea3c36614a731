package kafka

import (
	"errors"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"stsql/internal/clock"
	"stsql/internal/connector"
	"stsql/internal/connector/kafka/kafkatest"
	"stsql/internal/diag"
)

func hurried(options map[string]string) *Source {
	s := newSource(options)
	s.Clock = clock.NewManual(epoch)
	return s
}

func never(connector.Status, int) bool { return false }

func TestFollow(t *testing.T) {
	c := newCluster(t, 2)
	r := start(t, newSource(c.Options(topic)), connector.Request{Follow: true})
	producer := c.Client()
	for i := range 40 {
		check(t, producer.ProduceSync(t.Context(), kafkatest.Records(topic, i%2, orders(i, i+1)...)...).FirstErr())
		if i%4 < 2 {
			expectRows(t, r.take(i%2, 1), ids(i, i+1)...)
		} else {
			r.relist() // after which Empty is not said too early
			expectRows(t, r.drain(), ids(i, i+1)...)
		}
	}
	if s := r.places[1].Status; s.State != connector.Empty || s.Position != 20 || s.Backlog != 0 {
		t.Errorf("the status is %+v", s)
	}
}

func TestPartitionsAddedLaterAreReadFromTheirStart(t *testing.T) {
	c := newCluster(t, 1)
	c.Write(topic, 0, orders(0, 1)...)
	s := hurried(c.Options(topic, "start", "latest"))
	r := start(t, s, connector.Request{Follow: true})
	saved := r.save()
	grow := kmsg.NewPtrCreatePartitionsRequest()
	grow.Topics = []kmsg.CreatePartitionsRequestTopic{{Topic: topic, Count: 2}}
	must(grow.RequestWith(t.Context(), c.Client()))
	c.Write(topic, 1, orders(1, 3)...)
	r.await()
	r.relist()
	expectRows(t, r.drain(), ids(1, 3)...)
	expectRows(t, start(t, s, connector.Request{Follow: true, Resume: saved}).drain(), ids(1, 3)...)
}

func TestLeaderChanges(t *testing.T) {
	c := newCluster(t, 1, kfake.NumBrokers(3))
	r := start(t, newSource(c.Options(topic)), connector.Request{Follow: true})
	for i := range 3 {
		check(t, c.MoveTopicPartition(topic, 0, (c.LeaderFor(topic, 0)+1)%3))
		c.Write(topic, 0, orders(i, i+1)...)
		expectRows(t, r.take(0, 1), ids(i, i+1)...)
	}
	check(t, c.RemoveNode(c.LeaderFor(topic, 0)))
	c.Write(topic, 0, orders(3, 4)...)
	expectRows(t, r.take(0, 1), "3")
}

// outage makes a cluster hang up on every request while the result is set.
func outage(c *kafkatest.Cluster) *atomic.Bool {
	down := new(atomic.Bool)
	c.Control(func(kmsg.Request) (kmsg.Response, error, bool) {
		c.KeepControl()
		return nil, errors.New("down"), down.Load()
	})
	return down
}

func TestFollowingScanOutlastsAnOutage(t *testing.T) {
	c := newCluster(t, 1)
	down := outage(c)
	s := hurried(c.Options(topic))
	r := start(t, s, connector.Request{Follow: true})
	down.Store(true)
	r.relist()
	must(r.until(0, func(status connector.Status, _ int) bool {
		if status.State != connector.Fetching {
			t.Fatalf("the state is %v with the broker down", status.State)
		}
		return diag.IsPassing(status.Fault) && s.Clock.Now().Sub(epoch) > 3*patience
	}))
	down.Store(false)
	c.Write(topic, 0, orders(0, 2)...)
	expectRows(t, r.take(0, 2), ids(0, 2)...)
	if fault := r.places[0].Status.Fault; fault != nil {
		t.Errorf("the fault stays: %v", fault)
	}
}

func TestBoundedScanGivesUp(t *testing.T) {
	c := newCluster(t, 1)
	c.Write(topic, 0, orders(0, 2)...)
	c.ControlKey(kmsg.Fetch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		c.KeepControl()
		return nil, errors.New("down"), true
	})
	_, err := start(t, hurried(c.Options(topic)), connector.Request{}).until(0, never)
	expectError(t, err, true, "partition 0: ", "closed the connection")
}

func TestLostOffsets(t *testing.T) {
	c := newCluster(t, 1)
	c.Write(topic, 0, orders(0, 2)...)
	r := start(t, hurried(c.Options(topic)), connector.Request{Follow: true})
	r.drain()
	request := connector.Request{Follow: true, Resume: r.save()}
	r.listing.Close()
	c.Write(topic, 0, orders(2, 9)...)
	check(t, c.DeleteRecords(topic, 0, 7))
	_, err := start(t, newSource(c.Options(topic)), request).until(0, never)
	expectError(t, err, false, "lost 5 records", "offsets 2 to 6", "retention.ms")

	r = start(t, hurried(c.Options(topic)), connector.Request{Follow: true})
	expectRows(t, r.drain(), ids(7, 9)...)
	check(t, c.DeleteTopic(topic))
	_, err = r.until(0, never)
	expectError(t, err, false, "there is no topic 'orders'")

	c.Create(topic, 1)
	request.Resume = []byte(`{"version":1,"topic":"orders","partitions":[{"next":2}]}`)
	_, err = start(t, newSource(c.Options(topic)), request).until(0, never)
	expectError(t, err, false, "ends at offset 0, but has been read up to 2")
}

func TestForeignSaves(t *testing.T) {
	s := newSource(newCluster(t, 1).Options(topic))
	for saved, want := range map[string]string{
		`{"version":3,"partitions":7}`:                        "version 3",
		`{"version":1,"files":[]}`:                            "not that of a Kafka topic",
		`{"version":1,"topic":"other"}`:                       "'other', not 'orders'",
		`{"version":1,"topic":"orders","partitions":[{},{}]}`: "has 1 partition, but had 2",
	} {
		_, err := s.List(connector.Request{Resume: []byte(saved)})
		expectError(t, err, false, want)
	}
}

func TestGroupGetsTheSlowestReadersOffsets(t *testing.T) {
	c := newCluster(t, 1)
	c.Write(topic, 0, orders(0, 9)...)
	s := newSource(c.Options(topic, "group", "monitor"))
	for _, reader := range []struct {
		name string
		rows int
	}{{"slow", 4}, {"fast", 9}} {
		r := start(t, s, connector.Request{Follow: true, BatchRows: 1})
		r.take(0, reader.rows)
		s.Track(reader.name, r.save())
	}
	await := func(offset int64) {
		must(c.WaitGroupInfo(t.Context(), "monitor", func(g *kfake.GroupInfo) bool { return g != nil && g.Commits[topic][0].Offset == offset }))
	}
	await(4)
	s.Track("slow", nil)
	await(9)
}
