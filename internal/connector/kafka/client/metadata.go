package client

import (
	"context"
	"net"
	"slices"
	"strconv"
	"strings"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/metadata"

	"stsql/internal/diag"
)

// Topic is where a topic's partitions are.
type Topic struct {
	Name string
	// Leaders has the address of each partition's leader, or "" while it has none.
	Leaders []string
}

func joinAddress(host string, port int32) string {
	return net.JoinHostPort(host, strconv.Itoa(int(port)))
}

// describe asks for some topics, or for all if names is nil. It never creates one.
func (c *Client) describe(ctx context.Context, names []string) (*metadata.Response, error) {
	answer, err := askAny[*metadata.Response](ctx, c, &metadata.Request{TopicNames: names, AllowAutoTopicCreation: false})
	if err != nil {
		return nil, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.brokers = nil
	for _, broker := range answer.Brokers {
		c.brokers = append(c.brokers, joinAddress(broker.Host, broker.Port))
	}
	return answer, nil
}

func newTopic(topic metadata.ResponseTopic, brokers []metadata.ResponseBroker) Topic {
	leaders := make([]string, len(topic.Partitions))
	for _, p := range topic.Partitions {
		i := slices.IndexFunc(brokers, func(broker metadata.ResponseBroker) bool { return broker.NodeID == p.LeaderID })
		if i >= 0 && uint(p.PartitionIndex) < uint(len(leaders)) {
			leaders[p.PartitionIndex] = joinAddress(brokers[i].Host, brokers[i].Port)
		}
	}
	return Topic{topic.Name, leaders}
}

// Topics returns all topics but Kafka's own, by name.
func (c *Client) Topics(ctx context.Context) (topics []Topic, err error) {
	answer, err := c.describe(ctx, nil)
	if err != nil {
		return nil, err
	}
	for _, topic := range answer.Topics {
		if !topic.IsInternal {
			topics = append(topics, newTopic(topic, answer.Brokers))
		}
	}
	slices.SortFunc(topics, func(a, b Topic) int { return strings.Compare(a.Name, b.Name) })
	return topics, nil
}

// Topic returns one topic.
func (c *Client) Topic(ctx context.Context, name string) (Topic, error) {
	answer, err := c.describe(ctx, []string{name})
	if err != nil {
		return Topic{}, err
	}
	if len(answer.Topics) == 0 || kafkago.Error(answer.Topics[0].ErrorCode) == kafkago.UnknownTopicOrPartition {
		return Topic{}, c.noSuchTopic(ctx, name)
	}
	return newTopic(answer.Topics[0], answer.Brokers), refusal(answer.Topics[0].ErrorCode, name)
}

func (c *Client) noSuchTopic(ctx context.Context, name string) error {
	e := diag.Errorf("there is no topic '%s' at %s", name, strings.Join(c.seeds, ","))
	topics, err := c.Topics(ctx)
	if err != nil {
		return e
	}
	if len(topics) == 0 {
		return e.Hintf("the cluster has no topics yet; create this one first")
	}
	names := make([]string, len(topics))
	for i, topic := range topics {
		names[i] = topic.Name
	}
	return e.Hintf("the topics are %s", diag.List(names)).Suggest(name, names)
}
