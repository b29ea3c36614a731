package produce

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"stsql/internal/sink/spool"
)

// A transaction that a crash leaves open holds up the topic's readers until it times out, so the
// timeout is short, and longer only for a Part that would need it on a slow link.
const (
	usualTimeout   = time.Minute
	longestTimeout = 15 * time.Minute // brokers' default for transaction.max.timeout.ms
	slowLink       = 256 << 10        // bytes a second
)

// target implements spool.Target.
type target struct {
	*topicSink
	name    string
	encoder *encoder

	topic    topic
	producer *producer
	// asked is the timeout that the producer was to have; brokers may have allowed less.
	asked time.Duration
	// slow says that a transaction has timed out, so that all get the longest timeout.
	slow bool
}

func (t *target) Progress() string {
	return fmt.Sprintf("the offset of the group %s in partition 0 of the topic '%s'", t.name, t.config.Topic)
}

func (t *target) Open(ctx context.Context) (int64, error) {
	last, err := t.open(ctx, t.timeoutFor(0))
	return last, t.explain(ctx, err)
}

func (t *target) open(ctx context.Context, timeout time.Duration) (last int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, t.patience)
	defer cancel()
	if t.topic, err = describeTopic(ctx, t.config); err != nil {
		return 0, err
	}
	t.asked = timeout
	for {
		t.producer, err = newProducer(ctx, t.config, t.name, t.topic, timeout)
		if timeout /= 2; !errors.Is(err, kerr.InvalidTransactionTimeout) || timeout < time.Second {
			break
		}
	}
	if err != nil {
		return 0, err
	}
	return t.producer.lastNumber(ctx)
}

func (t *target) Publish(ctx context.Context, number int64, rows spool.Rows) error {
	err := t.publish(ctx, number, rows)
	t.slow = t.slow || errors.Is(err, errOverdue)
	return t.explain(ctx, err)
}

func (t *target) publish(ctx context.Context, number int64, rows spool.Rows) error {
	if timeout := t.timeoutFor(rows.Bytes); t.producer.outdated || timeout > t.asked {
		if err := t.renew(ctx, timeout, number); err != nil {
			return err
		}
	}
	ctx, watch := t.producer.watch(ctx, t.patience)
	defer watch.stop()
	// Records with no key stay together, and so in order, and each Part takes the next partition.
	unkeyed := int32((int64(crc32.ChecksumIEEE([]byte(t.name))) + number) % math.MaxInt32)
	return t.producer.transact(ctx, watch, number, t.encoder.records(rows.Batches), unkeyed)
}

// renew replaces the producer, before publishing a number.
func (t *target) renew(ctx context.Context, timeout time.Duration, number int64) error {
	t.Close()
	last, err := t.open(ctx, timeout)
	if err == nil && last >= number {
		return kerr.ProducerFenced
	}
	return err
}

func (t *target) timeoutFor(bytes int64) time.Duration {
	if t.slow {
		return longestTimeout
	}
	// In whole steps, so that Parts of about one size do not each need a new producer.
	needed := time.Duration(bytes/slowLink) * time.Second
	return min(usualTimeout+needed.Truncate(usualTimeout), longestTimeout)
}

func (t *target) Close() {
	if t.producer != nil {
		t.producer.client.Close()
		t.producer = nil
	}
}
