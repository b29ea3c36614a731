package kafka

import (
	"context"

	"stsql/internal/connector/kafka/client"
	"stsql/internal/connector/kafka/config"
)

// Topic is a line of SHOW TOPICS.
type Topic struct {
	Name       string
	Partitions int
	// Records is the number of offsets, which is too many after compaction or transactions.
	// It is negative if a partition could not be asked.
	Records int64
}

// Topics lists the topics of the cluster that options give, by name, without Kafka's own.
func Topics(ctx context.Context, options map[string]string) ([]Topic, error) {
	cluster, err := config.ParseCluster(options)
	if err != nil {
		return nil, err
	}
	c, err := client.New(cluster)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	found, err := c.Topics(ctx)
	if err != nil {
		return nil, err
	}
	// What cannot be counted is still listed.
	earliest, _ := c.Offsets(ctx, client.Earliest, found...)
	stable, _ := c.Offsets(ctx, client.Stable, found...)
	topics := make([]Topic, len(found))
	for i, topic := range found {
		topics[i] = Topic{Name: topic.Name, Partitions: len(topic.Leaders)}
		for p, first := range earliest[topic.Name] {
			end := stable[topic.Name][p]
			if first == client.Unknown || end == client.Unknown {
				topics[i].Records = -1
				break
			}
			topics[i].Records += max(end-first, 0)
		}
	}
	return topics, ctx.Err()
}
