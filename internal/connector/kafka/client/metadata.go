package client

import (
	"context"
	"net"
	"slices"
	"strconv"
	"strings"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"stsql/internal/diag"
)

// metadataVersion is the latest that is used. Topic IDs came with 10.
const metadataVersion = 12

// TopicID tells a topic from an earlier one of the same name. It is zero if the brokers give none.
type TopicID [16]byte

// Topic is where a topic's partitions are.
type Topic struct {
	Name string
	ID   TopicID
	// Leaders is by partition.
	Leaders []Leader
}

// Leader is the broker that serves a partition.
type Leader struct {
	// Address is "" while there is none.
	Address string
	// Epoch rises with each election.
	Epoch int32
}

func joinAddress(host string, port int32) string {
	return net.JoinHostPort(host, strconv.Itoa(int(port)))
}

// describe asks for some topics, or for all if names is nil. It never creates one.
func (c *Client) describe(ctx context.Context, names []string) (*kmsg.MetadataResponse, error) {
	answer, err := askAny(ctx, c, func(k *conn) (*kmsg.MetadataResponse, error) { return k.describe(names) })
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

func (k *conn) describe(names []string) (*kmsg.MetadataResponse, error) {
	request := &kmsg.MetadataRequest{AllowAutoTopicCreation: false}
	for _, name := range names {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &name})
	}
	r, err := k.open(request, metadataVersion)
	if err != nil {
		return nil, err
	}
	answer := &kmsg.MetadataResponse{Version: request.Version}
	if body := r.fill(make([]byte, r.left)); r.err == nil && answer.ReadFrom(body) != nil {
		return nil, errNotKafka
	}
	return answer, r.err
}

func newTopic(name string, topic kmsg.MetadataResponseTopic, brokers []kmsg.MetadataResponseBroker) Topic {
	leaders := make([]Leader, len(topic.Partitions))
	for _, p := range topic.Partitions {
		i := slices.IndexFunc(brokers, func(broker kmsg.MetadataResponseBroker) bool { return broker.NodeID == p.Leader })
		if i >= 0 && uint(p.Partition) < uint(len(leaders)) {
			leaders[p.Partition] = Leader{joinAddress(brokers[i].Host, brokers[i].Port), p.LeaderEpoch}
		}
	}
	return Topic{name, topic.TopicID, leaders}
}

// Topics returns all topics but Kafka's own, by name.
func (c *Client) Topics(ctx context.Context) (topics []Topic, err error) {
	answer, err := c.describe(ctx, nil)
	if err != nil {
		return nil, err
	}
	for _, topic := range answer.Topics {
		if !topic.IsInternal && topic.Topic != nil {
			topics = append(topics, newTopic(*topic.Topic, topic, answer.Brokers))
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
	return newTopic(name, answer.Topics[0], answer.Brokers), refusal(answer.Topics[0].ErrorCode, name)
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
	return e.Hintf("stsql does not create topics; the cluster has %s", diag.List(names)).Suggest(name, names)
}
