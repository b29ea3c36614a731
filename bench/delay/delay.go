// Package delay measures how long a record takes from a Kafka producer to the output of a
// continuous filter, and to that of a bare consumer of the same topic. It is not public API.
package delay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	// warmUp is how long records are sent before any counts, for the broker's compiler to settle.
	warmUp = 5 * time.Second
	// patience bounds the wait for a reader to start, and to print the last record.
	patience = 30 * time.Second
)

// A Trial is one run of the producer and both readers.
type Trial struct {
	// Stsql and Consumer are the paths of the two programs.
	Stsql, Consumer string
	// Topic must exist and be empty.
	Broker, Topic           string
	Partitions, Parallelism int
	// Rate is in records a second.
	Rate   int
	Length time.Duration
}

// Percentiles sum up the delays of one reader.
type Percentiles struct {
	P50, P99 time.Duration
}

// A Result covers the records after the warm-up that pass the filter, for both readers alike.
type Result struct {
	Rate, Records   int
	Stsql, Consumer Percentiles
}

// A record is both what is sent and what is printed.
type record struct {
	ID int `json:"id"`
	// Sent counts from the start of the trial, on the monotonic clock.
	Sent time.Duration `json:"sent"`
}

const filter = `CREATE STREAM orders (id BIGINT, sent BIGINT, shop VARCHAR, amount INT)
  WITH (connector = 'kafka', brokers = '%s', topic = '%s');
SELECT id, sent FROM orders WHERE amount >= 50 EMIT FINAL`

// amount lets every other record pass the filter, starting with the first.
func amount(id int) int { return 99 - id%2*98 }

func passes(id int) bool { return amount(id) >= 50 }

// Run fails unless each reader prints every record that passes the filter once.
func (t Trial) Run(ctx context.Context) (Result, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	skipped := t.Rate * int(warmUp.Seconds())
	count := skipped + max(int(float64(t.Rate)*t.Length.Seconds()), 2)
	start := time.Now()
	stsql, err := startReader(ctx, start, (count+1)/2, t.Stsql,
		"--parallelism", fmt.Sprint(t.Parallelism), "--format", "jsonl", "-c", fmt.Sprintf(filter, t.Broker, t.Topic))
	if err != nil {
		return Result{}, err
	}
	defer stsql.stop()
	consumer, err := startReader(ctx, start, count, t.Consumer, t.Broker, t.Topic)
	if err != nil {
		return Result{}, err
	}
	defer consumer.stop()

	err = t.produce(ctx, start, count, func() error {
		return errors.Join(stsql.await(ctx, stsql.first), consumer.await(ctx, consumer.first))
	})
	if err != nil {
		return Result{}, err
	}
	result := Result{Rate: t.Rate}
	for r, figures := range map[*reader]*Percentiles{stsql: &result.Stsql, consumer: &result.Consumer} {
		if err := r.await(ctx, r.last); err != nil {
			return Result{}, err
		}
		delays, err := delaysOf(r.lines, skipped, count)
		if err != nil {
			return Result{}, fmt.Errorf("%s %w", r.name, err)
		}
		result.Records, *figures = len(delays), percentiles(delays)
	}
	return result, nil
}

// produce sends one record, waits for the readers to be ready, and sends the rest at a steady rate.
func (t Trial) produce(ctx context.Context, start time.Time, count int, ready func() error) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(t.Broker), kgo.DefaultProduceTopic(t.Topic), kgo.ProducerLinger(0),
		kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	if err != nil {
		return err
	}
	defer client.Close()
	var sent kgo.FirstErrPromise
	send := func(id int) {
		value := fmt.Appendf(nil, `{"id":%d,"sent":%d,"shop":"shop-%d","amount":%d}`, id, time.Since(start), id%1000, amount(id))
		// In pairs, so that every partition has records that pass.
		client.Produce(ctx, &kgo.Record{Value: value, Partition: int32(id / 2 % t.Partitions)}, sent.Promise())
	}
	send(0)
	if err := ready(); err != nil {
		return err
	}
	first := time.Now()
	for id := 1; id < count && ctx.Err() == nil; id++ {
		time.Sleep(time.Until(first.Add(time.Duration(id) * time.Second / time.Duration(t.Rate))))
		send(id)
	}
	return errors.Join(sent.Err(), ctx.Err())
}

func percentiles(delays []time.Duration) Percentiles {
	slices.Sort(delays)
	rank := func(percent int) time.Duration { return delays[(len(delays)*percent+99)/100-1] }
	return Percentiles{P50: rank(50), P99: rank(99)}
}
