package client

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"time"

	"github.com/segmentio/kafka-go/protocol/fetch"

	"stsql/internal/connector/kafka/batch"
)

// fetchVersion is the first that has zstd.
const fetchVersion = 10

// Fetch asks one broker for the committed records of some partitions that it leads.
type Fetch struct {
	Topic string
	From  []Place
	// PartitionBytes bounds the answer for each. The first that has records gets a whole batch even so.
	PartitionBytes int
	// Wait is how long the broker may wait for there to be a record.
	Wait time.Duration
}

// Place is an offset in a partition.
type Place struct {
	Partition int32
	Offset    int64
}

// Fetched is the answer for one partition.
type Fetched struct {
	// Batches are in Memory, which has no other partition's. The first may start before the offset asked for.
	Batches []batch.Batch
	Memory  *Memory
	// Next is the offset to fetch next.
	Next int64
	// Stable is the end of what can be read, and Written the end of what open transactions have added.
	Stable, Written int64
	Err             error
}

// Fetch returns the answers by partition. A broker that throttles its client leaves some out.
func (c *Client) Fetch(ctx context.Context, address string, f Fetch) (answers map[int32]Fetched, err error) {
	const noSession, mostBytes = -1, 32 << 20
	request := &fetch.Request{
		ReplicaID: consumerID, MaxWaitTime: int32(f.Wait.Milliseconds()), MinBytes: 1, MaxBytes: mostBytes,
		IsolationLevel: readCommitted, SessionEpoch: noSession, Topics: []fetch.RequestTopic{{Topic: f.Topic}},
	}
	offsets := make(map[int32]int64, len(f.From))
	for _, place := range f.From {
		offsets[place.Partition] = place.Offset
		request.Topics[0].Partitions = append(request.Topics[0].Partitions, fetch.RequestPartition{
			Partition: place.Partition, CurrentLeaderEpoch: anyEpoch, FetchOffset: place.Offset, LogStartOffset: -1, PartitionMaxBytes: int32(f.PartitionBytes),
		})
	}
	err = c.with(ctx, address, func(k *conn) error {
		size, err := k.send(request)
		if err != nil {
			return err
		}
		r := answerReader{in: k.in, left: size}
		r.skip(4 + 4) // the size and the request's number
		k.throttle = time.Duration(r.int32()) * time.Millisecond
		refused := refusal(r.int16(), f.Topic)
		r.skip(4) // the session
		answers = r.partitions(f.Topic, offsets)
		r.skip(r.left)
		return cmp.Or(r.err, refused)
	})
	return answers, err
}

// answerReader reads the answer to a fetch as it arrives. After an error it gives zeros.
type answerReader struct {
	in      *bufio.Reader
	left    int
	err     error
	scratch [8]byte
}

func (r *answerReader) partitions(topic string, offsets map[int32]int64) map[int32]Fetched {
	answers := make(map[int32]Fetched, len(offsets))
	for range r.length() {
		r.skip(int(r.int16())) // the topic's name
		for range r.length() {
			partition := r.int32()
			f := Fetched{Err: refusal(r.int16(), topic), Written: r.int64(), Stable: r.int64(), Next: offsets[partition]}
			r.skip(8) // the earliest offset
			var aborted []batch.Aborted
			for n := r.length(); n > 0 && r.err == nil; n-- {
				aborted = append(aborted, batch.Aborted{Producer: r.int64(), First: r.int64()})
			}
			f.Memory = newMemory(r.length())
			if r.fill(f.Memory.data); r.err != nil {
				return nil
			}
			if f.Err == nil {
				f.Batches, f.Next, f.Err = batch.Committed(f.Memory.data, f.Next, aborted)
			}
			answers[partition] = f
		}
	}
	return answers
}

// has reports whether size more bytes belong to the answer.
func (r *answerReader) has(size int) bool {
	if r.err == nil && (size < 0 || size > r.left) {
		r.err = errNotKafka
	}
	return r.err == nil
}

func (r *answerReader) fill(into []byte) []byte {
	if r.has(len(into)) {
		r.left -= len(into)
		_, r.err = io.ReadFull(r.in, into)
	}
	if r.err != nil {
		clear(into)
	}
	return into
}

func (r *answerReader) skip(size int) {
	if r.has(size) {
		r.left -= size
		_, r.err = r.in.Discard(size)
	}
}

func (r *answerReader) int16() int16 { return int16(binary.BigEndian.Uint16(r.fill(r.scratch[:2]))) }
func (r *answerReader) int32() int32 { return int32(binary.BigEndian.Uint32(r.fill(r.scratch[:4]))) }
func (r *answerReader) int64() int64 { return int64(binary.BigEndian.Uint64(r.fill(r.scratch[:8]))) }

// length reads the number of elements or bytes that follow, which is 0 for null.
func (r *answerReader) length() int {
	if n := max(int(r.int32()), 0); r.has(n) {
		return n
	}
	return 0
}
