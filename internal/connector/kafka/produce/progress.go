package produce

import (
	"cmp"
	"context"
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"stsql/internal/sink/spool"
)

// addGroup starts a transaction, with the group as a part of it.
func (p *producer) addGroup(ctx context.Context) error {
	request := kmsg.NewPtrAddOffsetsToTxnRequest()
	request.TransactionalID, request.ProducerID, request.ProducerEpoch, request.Group = p.name, p.id, p.epoch, p.name
	return retry(ctx, func() error {
		response, err := request.RequestWith(ctx, p.client)
		if err != nil {
			return err
		}
		return kerr.ErrorForCode(response.ErrorCode)
	})
}

// addNumber makes number the group's offset in partition 0, if the transaction commits.
func (p *producer) addNumber(ctx context.Context, number int64) error {
	partition := kmsg.NewTxnOffsetCommitRequestTopicPartition()
	partition.Offset = number
	request := kmsg.NewPtrTxnOffsetCommitRequest()
	request.TransactionalID, request.ProducerID, request.ProducerEpoch, request.Group = p.name, p.id, p.epoch, p.name
	request.Topics = []kmsg.TxnOffsetCommitRequestTopic{
		{Topic: p.topic.name, TopicID: p.topic.id, Partitions: []kmsg.TxnOffsetCommitRequestTopicPartition{partition}},
	}
	return retry(ctx, func() error {
		response, err := request.RequestWith(ctx, p.client)
		if err != nil {
			return err
		}
		if len(response.Topics) == 0 || len(response.Topics[0].Partitions) == 0 {
			return errIncomplete
		}
		return kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode)
	})
}

// confirm asks the brokers whether a commit has taken effect. The client's word is not enough,
// since it also reports success when it has chosen to abort.
func (p *producer) confirm(ctx context.Context, number int64) error {
	last, err := p.lastNumber(ctx)
	if err == nil && last != number {
		return errNotCommitted
	}
	return err
}

// lastNumber returns the number that was last committed, or spool.Unknown.
func (p *producer) lastNumber(ctx context.Context) (last int64, err error) {
	group := kmsg.NewOffsetFetchRequestGroup()
	group.Group = p.name
	group.Topics = []kmsg.OffsetFetchRequestGroupTopic{{Topic: p.topic.name, TopicID: p.topic.id, Partitions: []int32{0}}}
	request := kmsg.NewPtrOffsetFetchRequest()
	request.Groups, request.RequireStable = []kmsg.OffsetFetchRequestGroup{group}, true
	err = retry(ctx, func() error {
		response, err := request.RequestWith(ctx, p.client)
		if err != nil {
			return err
		}
		for _, group := range response.Groups {
			err = kerr.ErrorForCode(group.ErrorCode)
			if err == nil && len(group.Topics) > 0 && len(group.Topics[0].Partitions) > 0 {
				partition := group.Topics[0].Partitions[0]
				last = max(partition.Offset, spool.Unknown)
				return kerr.ErrorForCode(partition.ErrorCode)
			}
		}
		return cmp.Or(err, errIncomplete)
	})
	if errors.Is(err, kerr.GroupIDNotFound) {
		return spool.Unknown, nil
	}
	return last, err
}
