package client

import (
	"cmp"
	"context"
	"time"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/twmb/franz-go/pkg/kmsg"

	"stsql/internal/connector/kafka/batch"
)

// The versions of Fetch that are used, each named for what it adds.
const (
	fetchWithZstd    = 10
	fetchWithEpochs  = 12
	fetchWithTopicID = 13
)

// Fetch asks one broker for the committed records of some partitions that it leads.
type Fetch struct {
	Topic string
	// TopicID, unless it is zero, has the broker refuse another topic of the same name.
	TopicID TopicID
	From    []Place
	// PartitionBytes bounds the answer for each. The first that has records gets a whole batch even so.
	PartitionBytes int
	// Wait is how long the broker may wait for there to be a record.
	Wait time.Duration
}

// Place is a position in a partition.
type Place struct {
	Partition int32
	batch.Position
	// LeaderEpoch is that of the broker which is asked. Without it a former leader would answer
	// too, whose log may be too short to judge the position by.
	LeaderEpoch int32
}

// Fetched is the answer for one partition.
type Fetched struct {
	// Batches are in Memory, which has no other partition's. The first may start before the offset asked for.
	Batches []batch.Batch
	Memory  *Memory
	// Next is the position to fetch next.
	Next batch.Position
	// Stable is the end of what can be read, and Written the end of what open transactions have added.
	Stable, Written int64
	Err             error

	// isRedirected says that the broker has named another replica in place of giving records.
	isRedirected bool
}

// Fetch returns the answers by partition. A broker that throttles its client leaves some out.
func (c *Client) Fetch(ctx context.Context, address string, f Fetch) (map[int32]Fetched, error) {
	return ask(ctx, c, address, func(k *conn) (map[int32]Fetched, error) {
		version := f.version(k.newest[protocol.Fetch])
		r, err := k.open(f.request(version), version)
		if err != nil {
			return nil, err
		}
		k.throttle = time.Duration(r.int32()) * time.Millisecond
		refused := refusal(r.int16(), f.Topic)
		r.skip(4) // the session
		answers := f.readTopics(r, version)
		r.skip(r.left)
		for _, answer := range answers {
			if answer.isRedirected {
				k.newest[protocol.Fetch] = fetchWithZstd // which a leader has to serve itself
			}
		}
		return answers, cmp.Or(r.err, refused)
	})
}

func (f Fetch) version(newest int16) int16 {
	switch {
	case newest >= fetchWithTopicID && f.TopicID != TopicID{}:
		return fetchWithTopicID
	case newest >= fetchWithEpochs:
		return fetchWithEpochs
	}
	return fetchWithZstd
}

func (f Fetch) request(version int16) *kmsg.FetchRequest {
	const noSession, mostBytes = -1, 32 << 20
	topic := kmsg.FetchRequestTopic{Topic: f.Topic, TopicID: f.TopicID}
	for _, place := range f.From {
		p := kmsg.NewFetchRequestTopicPartition()
		p.Partition, p.FetchOffset, p.PartitionMaxBytes = place.Partition, place.Offset, int32(f.PartitionBytes)
		if version >= fetchWithEpochs { // the metadata of older brokers may have outdated ones
			p.CurrentLeaderEpoch, p.LastFetchedEpoch = place.LeaderEpoch, place.Epoch
		}
		topic.Partitions = append(topic.Partitions, p)
	}
	request := kmsg.NewPtrFetchRequest()
	request.ReplicaID, request.IsolationLevel, request.SessionEpoch = consumerID, readCommitted, noSession
	request.MaxWaitMillis, request.MinBytes, request.MaxBytes = int32(f.Wait.Milliseconds()), 1, mostBytes
	request.Topics = []kmsg.FetchRequestTopic{topic}
	return request
}

func (f Fetch) readTopics(r *answerReader, version int16) map[int32]Fetched {
	from := make(map[int32]batch.Position, len(f.From))
	for _, place := range f.From {
		from[place.Partition] = place.Position
	}
	answers := make(map[int32]Fetched, len(from))
	for range r.length() {
		if version >= fetchWithTopicID {
			r.skip(len(f.TopicID))
		} else {
			r.skipString()
		}
		for range r.length() {
			partition := r.int32()
			if answers[partition] = f.readPartition(r, version, from[partition]); r.err != nil {
				return nil
			}
		}
		r.skipTags()
	}
	return answers
}

func (f Fetch) readPartition(r *answerReader, version int16, from batch.Position) Fetched {
	answer := Fetched{Err: refusal(r.int16(), f.Topic), Written: r.int64(), Stable: r.int64(), Next: from}
	r.skip(8) // the earliest offset
	var aborted []batch.Aborted
	for n := r.length(); n > 0 && r.err == nil; n-- {
		aborted = append(aborted, batch.Aborted{Producer: r.int64(), First: r.int64()})
		r.skipTags()
	}
	namesReplica := version >= fetchWithEpochs && r.int32() >= 0
	answer.Memory = newMemory(r.length())
	r.fill(answer.Memory.data)
	const divergingEpoch = 0
	for tag := range r.tags() {
		if tag != divergingEpoch {
			continue
		}
		switch epoch, end := r.int32(), r.int64(); {
		case epoch < 0 || end < 0:
		case end < from.Offset:
			answer.Err = cmp.Or[error](answer.Err, TruncatedError{End: end})
		default:
			// A replica that has copied a compacted log lacks the epochs of which no batch is left.
			from.Epoch = epoch
		}
	}
	if r.err == nil && answer.Err == nil {
		answer.isRedirected = namesReplica && len(answer.Memory.data) == 0
		answer.Batches, answer.Next, answer.Err = batch.Committed(answer.Memory.data, from, aborted)
	}
	return answer
}
