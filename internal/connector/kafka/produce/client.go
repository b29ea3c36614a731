package produce

import (
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"stsql/internal/connector/kafka/config"
)

const (
	dialTimeout = 5 * time.Second
	// bufferBytes bounds the records that are on their way, unless one alone may be larger.
	bufferBytes = 16 << 20
	// defaultBatchBytes is Kafka's default for max.message.bytes.
	defaultBatchBytes = 1<<20 + 12
	// mostBatchBytes keeps a request well below the 100 MiB that brokers read by default.
	mostBatchBytes = 64 << 20
)

// newClient returns a client that has not connected yet. It never asks brokers to create a topic.
func newClient(c *config.Config, more ...kgo.Opt) (*kgo.Client, error) {
	options := []kgo.Opt{
		kgo.SeedBrokers(c.Brokers...), kgo.ClientID("stsql"), kgo.DisableClientMetrics(),
		kgo.DialTimeout(dialTimeout), kgo.RetryBackoffFn(backoff), kgo.RequestRetries(5),
		kgo.MetadataMinAge(250 * time.Millisecond),
	}
	tls, err := c.TLS.Load()
	if err != nil {
		return nil, err
	}
	if tls != nil {
		options = append(options, kgo.DialTLSConfig(tls))
	}
	if c.SASL.Mechanism != "" {
		options = append(options, kgo.SASL(mechanism(c.SASL)))
	}
	return kgo.NewClient(append(options, more...)...)
}

func mechanism(s config.SASL) sasl.Mechanism {
	switch auth := (scram.Auth{User: s.Username, Pass: string(s.Password)}); s.Mechanism {
	case config.ScramSHA256:
		return auth.AsSha256Mechanism()
	case config.ScramSHA512:
		return auth.AsSha512Mechanism()
	}
	return plain.Auth{User: s.Username, Pass: string(s.Password)}.AsMechanism()
}

func producerOptions(name string, t topic, timeout time.Duration) []kgo.Opt {
	versions := kversion.Stable()
	if t.oldTransactions {
		// Brokers of Kafka 4 offer the later versions even then, and refuse them.
		versions.SetMaxKeyVersion(kmsg.TxnOffsetCommit.Int16(), 4)
		versions.SetMaxKeyVersion(kmsg.EndTxn.Int16(), 4)
	}
	return []kgo.Opt{
		kgo.MaxVersions(versions), kgo.TransactionalID(name), kgo.TransactionTimeout(timeout),
		kgo.DefaultProduceTopic(t.name), kgo.RecordPartitioner(kgo.BasicConsistentPartitioner(partitioner)),
		kgo.ProducerBatchMaxBytes(int32(t.batchBytes)), kgo.MaxBufferedBytes(max(bufferBytes, t.batchBytes)),
	}
}

// partitioner places a key as Java clients do, by murmur2. A record with no key brings a number
// of its own in Partition.
func partitioner(topic string) func(*kgo.Record, int) int {
	byKey := kgo.StickyKeyPartitioner(nil).ForTopic(topic)
	return func(r *kgo.Record, partitions int) int {
		if r.Key == nil {
			return int(r.Partition) % partitions
		}
		return byKey.Partition(r, partitions)
	}
}

func backoff(failures int) time.Duration { return 5 * time.Millisecond << min(failures, 7) }

// retry repeats a request for as long as a broker answers that it is not ready for it.
func retry(ctx context.Context, request func() error) error {
	for failures := 0; ; failures++ {
		err := request()
		if !kerr.IsRetriable(err) && !errors.Is(err, kerr.ConcurrentTransactions) || isMissing(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(backoff(failures)):
		}
	}
}
