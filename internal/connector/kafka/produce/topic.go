package produce

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	reader "stsql/internal/connector/kafka/client"
	"stsql/internal/connector/kafka/config"
)

// topic is what a producer has to know of its topic.
type topic struct {
	name string
	id   [16]byte
	// batchBytes is the size of the largest batch, and so of the largest record.
	batchBytes int
	// oldTransactions says that the cluster has not turned on the transaction protocol of Kafka 4.
	oldTransactions bool
}

func describeTopic(ctx context.Context, c *config.Config) (topic, error) {
	t := topic{name: c.Topic}
	client, err := newClient(c)
	if err != nil {
		return t, err
	}
	defer client.Close()
	// Unlike other requests, a ping tries each broker once and does not wait for any to come up.
	if err := client.Ping(ctx); errors.Is(err, context.DeadlineExceeded) {
		return t, err // a second look would be as slow
	} else if err != nil {
		return t, asAReader(ctx, c, err)
	}
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &t.name}}
	err = retry(ctx, func() error {
		response, err := request.RequestWith(ctx, client)
		if err != nil {
			return err
		}
		for _, described := range response.Topics {
			t.id = described.TopicID
			return kerr.ErrorForCode(described.ErrorCode)
		}
		return errIncomplete
	})
	if isMissing(err) {
		return t, asAReader(ctx, c, err)
	}
	if err == nil {
		t.batchBytes, err = batchLimit(ctx, client, t.name)
	}
	if err == nil {
		t.oldTransactions, err = hasOldTransactions(ctx, client)
	}
	return t, err
}

// asAReader returns the error that reading the topic gives, or else err. The reader's client tells
// what is wrong with an address, TLS, SASL or a name, and so both say it in the same words.
func asAReader(ctx context.Context, c *config.Config, err error) error {
	cluster, failure := reader.New(c)
	if failure == nil {
		defer cluster.Close()
		_, failure = cluster.Topic(ctx, c.Topic)
	}
	return cmp.Or(failure, err)
}

func hasOldTransactions(ctx context.Context, client *kgo.Client) (bool, error) {
	request := kmsg.NewPtrApiVersionsRequest()
	request.ClientSoftwareName, request.ClientSoftwareVersion = "stsql", "1"
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return false, err
	}
	return !slices.ContainsFunc(response.FinalizedFeatures, func(f kmsg.ApiVersionsResponseFinalizedFeature) bool {
		return f.Name == "transaction.version" && f.MaxVersionLevel >= 2
	}), kerr.ErrorForCode(response.ErrorCode)
}

// batchLimit reads a topic's max.message.bytes. A user who may not read it gets the default.
func batchLimit(ctx context.Context, client *kgo.Client, topic string) (int, error) {
	const setting, least = "max.message.bytes", 512 // the least that the client accepts
	request := kmsg.NewPtrDescribeConfigsRequest()
	request.Resources = []kmsg.DescribeConfigsRequestResource{
		{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: topic, ConfigNames: []string{setting}},
	}
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return 0, err
	}
	for _, resource := range response.Resources {
		for _, c := range resource.Configs {
			if c.Name == setting && c.Value != nil {
				if limit, err := strconv.Atoi(*c.Value); err == nil {
					return min(max(limit, least), mostBatchBytes), nil
				}
			}
		}
	}
	return defaultBatchBytes, nil
}
