package broker

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"os"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Load creates a topic with a partition for each file, and a record for each line. Records are not
// compressed, and come in batches of up to 64 KiB.
func (b *Broker) Load(ctx context.Context, topic string, files []string) error {
	if err := b.CreateTopic(ctx, topic, len(files), nil); err != nil {
		return err
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(b.Addr()), kgo.DefaultProduceTopic(topic), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.ProducerBatchMaxBytes(64<<10))
	if err != nil {
		return err
	}
	defer client.Close()
	for partition, path := range files {
		if err := loadFile(ctx, client, int32(partition), path); err != nil {
			return err
		}
	}
	return nil
}

func loadFile(ctx context.Context, client *kgo.Client, partition int32, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var sent kgo.FirstErrPromise
	lines := bufio.NewScanner(file)
	for lines.Scan() && ctx.Err() == nil {
		client.Produce(ctx, &kgo.Record{Value: bytes.Clone(lines.Bytes()), Partition: partition}, sent.Promise())
	}
	return errors.Join(sent.Err(), lines.Err(), ctx.Err())
}
