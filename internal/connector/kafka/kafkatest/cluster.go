// Package kafkatest runs Kafka brokers inside a test, and writes and reads their topics with a
// client that shares no code with the source.
package kafkatest

import (
	"context"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// patience only turns a hang into a failure.
const patience = time.Minute

// Cluster is some brokers on the loopback interface. They stop when the test ends.
type Cluster struct {
	*kfake.Cluster
	t testing.TB
	// options and clientOptions are what it takes to get in.
	options       map[string]string
	clientOptions []kgo.Opt
}

// Start starts one broker, unless options ask for more.
func Start(t testing.TB, options ...kfake.Opt) *Cluster {
	t.Helper()
	fake, err := kfake.NewCluster(append([]kfake.Opt{kfake.NumBrokers(1)}, options...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(fake.Close)
	return &Cluster{Cluster: fake, t: t}
}

// Brokers returns the value of the option brokers.
func (c *Cluster) Brokers() string { return strings.Join(c.ListenAddrs(), ",") }

// Options returns the connector's options for a topic, and more given as name, value, name, value.
func (c *Cluster) Options(topic string, more ...string) map[string]string {
	options := map[string]string{"connector": "kafka", "brokers": c.Brokers(), "topic": topic}
	maps.Copy(options, c.options)
	for i := 0; i < len(more); i += 2 {
		options[more[i]] = more[i+1]
	}
	return options
}

// Create makes a topic.
func (c *Cluster) Create(topic string, partitions int) {
	c.t.Helper()
	if err := c.CreateTopic(topic, int32(partitions), nil); err != nil {
		c.t.Fatal(err)
	}
}

// Client returns a client that writes each record to the partition that the record names.
func (c *Cluster) Client(options ...kgo.Opt) *kgo.Client {
	c.t.Helper()
	all := []kgo.Opt{kgo.SeedBrokers(c.ListenAddrs()...), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0)}
	client, err := kgo.NewClient(append(append(all, c.clientOptions...), options...)...)
	if err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(client.Close)
	return client
}

// Produce writes records and waits until they are stored.
func (c *Cluster) Produce(records ...*kgo.Record) {
	c.t.Helper()
	client := c.Client()
	defer client.Close()
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	defer cancel()
	if err := client.ProduceSync(ctx, records...).FirstErr(); err != nil {
		c.t.Fatal(err)
	}
}

// Write adds a record with no key for each value.
func (c *Cluster) Write(topic string, partition int, values ...string) {
	c.t.Helper()
	c.Produce(Records(topic, partition, values...)...)
}

// Records returns a record with no key for each value.
func Records(topic string, partition int, values ...string) []*kgo.Record {
	records := make([]*kgo.Record, len(values))
	for i, value := range values {
		records[i] = &kgo.Record{Topic: topic, Partition: int32(partition), Value: []byte(value)}
	}
	return records
}

// Read returns the committed records that a topic holds now, by partition and then by offset.
func (c *Cluster) Read(topic string) (records []*kgo.Record) {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	defer cancel()
	for _, info := range c.PartitionInfos(topic) {
		// The markers that end transactions are kept, since the last offset may be one's.
		client := c.Client(kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords(),
			kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{topic: {info.Partition: kgo.NewOffset().AtStart()}}))
		for next := info.LogStartOffset; next < info.LastStableOffset; {
			fetches := client.PollFetches(ctx)
			if err := fetches.Err(); err != nil {
				c.t.Fatal(err)
			}
			for record := range fetches.RecordsAll() {
				if next = record.Offset + 1; !record.Attrs.IsControl() && next <= info.LastStableOffset {
					records = append(records, record)
				}
			}
		}
		client.Close()
	}
	return records
}
