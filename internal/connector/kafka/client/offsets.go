package client

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/segmentio/kafka-go/protocol/findcoordinator"
	"github.com/segmentio/kafka-go/protocol/listoffsets"
	"github.com/segmentio/kafka-go/protocol/offsetcommit"

	"stsql/internal/connector/kafka/batch"
)

// The places that Offsets finds besides a time.
const (
	Earliest int64 = -2
	// Stable is the end of what can be read: the first offset of an open transaction, or else the next to be written.
	Stable int64 = -1
)

// Unknown is the offset of a partition that has no record from a time on, or that could not be asked.
const Unknown int64 = -1

const (
	consumerID    = -1 // in place of a replica's
	readCommitted = 1
)

// Offsets returns, by topic and partition, the offset at a place or the first at or after a time in
// milliseconds. It puts one request to each broker. With an error it returns those that it has found.
func (c *Client) Offsets(ctx context.Context, at int64, topics ...Topic) (offsets map[string][]int64, err error) {
	offsets = map[string][]int64{}
	requests := map[string][]listoffsets.RequestTopic{}
	for _, topic := range topics {
		offsets[topic.Name] = slices.Repeat([]int64{Unknown}, len(topic.Leaders))
		wanted := map[string][]listoffsets.RequestPartition{}
		for p, leader := range topic.Leaders {
			if leader.Address == "" {
				err = NoLeader(topic.Name, int32(p))
				continue
			}
			wanted[leader.Address] = append(wanted[leader.Address], listoffsets.RequestPartition{Partition: int32(p), CurrentLeaderEpoch: batch.NoEpoch, Timestamp: at})
		}
		for leader, partitions := range wanted {
			requests[leader] = append(requests[leader], listoffsets.RequestTopic{Topic: topic.Name, Partitions: partitions})
		}
	}
	var mutex sync.Mutex
	var waiting sync.WaitGroup
	for leader, topics := range requests {
		waiting.Go(func() {
			request := &listoffsets.Request{ReplicaID: consumerID, IsolationLevel: readCommitted, Topics: topics}
			answer, failed := ask(ctx, c, leader, asking[*listoffsets.Response](request))
			mutex.Lock()
			defer mutex.Unlock()
			if failed == nil {
				failed = noteOffsets(offsets, answer)
			}
			err = cmp.Or(err, failed)
		})
	}
	waiting.Wait()
	return offsets, err
}

func noteOffsets(offsets map[string][]int64, answer *listoffsets.Response) (err error) {
	for _, topic := range answer.Topics {
		for _, p := range topic.Partitions {
			if err = cmp.Or(err, refusal(p.ErrorCode, topic.Topic)); p.ErrorCode == 0 && uint(p.Partition) < uint(len(offsets[topic.Topic])) {
				offsets[topic.Topic][p.Partition] = p.Offset
			}
		}
	}
	return err
}

// Commit stores the next offset of some partitions for a group, without joining it.
func (c *Client) Commit(ctx context.Context, group, topic string, offsets map[int32]int64) error {
	coordinator, err := askAny(ctx, c, asking[*findcoordinator.Response](&findcoordinator.Request{Key: group}))
	if err != nil {
		return err
	}
	if err := refusal(coordinator.ErrorCode, topic); err != nil {
		return err
	}
	const noGeneration, usualRetention = -1, -1
	request := &offsetcommit.Request{GroupID: group, GenerationID: noGeneration, RetentionTimeMs: usualRetention, Topics: []offsetcommit.RequestTopic{{Name: topic}}}
	for p, offset := range offsets {
		request.Topics[0].Partitions = append(request.Topics[0].Partitions,
			offsetcommit.RequestPartition{PartitionIndex: p, CommittedOffset: offset, CommittedLeaderEpoch: batch.NoEpoch})
	}
	answer, err := ask(ctx, c, joinAddress(coordinator.Host, coordinator.Port), asking[*offsetcommit.Response](request))
	if err != nil {
		return err
	}
	for _, answered := range answer.Topics {
		for _, p := range answered.Partitions {
			err = cmp.Or(err, refusal(p.ErrorCode, topic))
		}
	}
	return err
}
