package batch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy/xerial"
	"github.com/twmb/franz-go/pkg/kmsg"

	"stsql/internal/format/inflate"
)

var value = bytes.Repeat([]byte("v"), 1000)

func encodeRecords(deltas ...int32) (data []byte) {
	for _, delta := range deltas {
		r := kmsg.Record{OffsetDelta: delta, Value: value}
		r.Length = int32(len(r.AppendTo(nil)) - 1)
		data = r.AppendTo(data)
	}
	return data
}

// encode returns a batch that was written with ten offsets from first.
func encode(first int64, attributes int16, count int32, records []byte) Batch {
	data := (&kmsg.RecordBatch{
		FirstOffset: first, Length: int32(headerSize - lengthEnd + len(records)), Magic: 2, Attributes: attributes,
		LastOffsetDelta: 9, NumRecords: count, Records: records,
	}).AppendTo(nil)
	binary.BigEndian.PutUint32(data[17:], crc32.Checksum(data[21:], castagnoli))
	return data
}

func TestEmptiedAndCutBatches(t *testing.T) {
	sparse := encode(0, 0, 2, encodeRecords(3, 5))
	data := slices.Concat(sparse, encode(20, 0, 0, nil), encode(30, 0, 1, encodeRecords(0))[:70])
	batches, next, err := Committed(data, Position{Offset: 4}, nil)
	if err != nil || next.Offset != 30 || len(batches) != 1 {
		t.Fatalf("got %d batches, next %d, %v", len(batches), next, err)
	}
	var buffer Buffer
	buffer.Add(batches[0])
	if got := Between(buffer.Records, 4, next.Offset); len(got) != 1 || got[0].Offset != 5 {
		t.Errorf("got %v", got)
	}
}

func TestOnlyAnAbortMarkerEndsAnAbortedTransaction(t *testing.T) {
	control := func(first int64, kind byte) Batch {
		r := kmsg.Record{Key: []byte{0, 0, 0, kind}}
		r.Length = int32(len(r.AppendTo(nil)) - 1)
		return encode(first, transactionalBit|controlBit, 1, r.AppendTo(nil))
	}
	rows := func(first int64) Batch { return encode(first, transactionalBit, 1, encodeRecords(0)) }
	const abort, unknown = 0, 99
	data := slices.Concat(rows(0), control(10, unknown), rows(20), control(30, abort), rows(40))
	batches, _, err := Committed(data, Position{}, []Aborted{{Producer: 0, First: 0}})
	if err != nil || len(batches) != 1 || batches[0].First() != 40 {
		t.Errorf("got %d batches, %v", len(batches), err)
	}
}

func TestDamage(t *testing.T) {
	good := encode(0, 0, 1, encodeRecords(0))
	for at, want := range map[int]string{100: "damaged", 26: "damaged", magicAt: "before Kafka 0.11"} {
		bad := encode(10, 0, 1, encodeRecords(0))
		bad[at] ^= 3
		if batches, next, err := Committed(slices.Concat(good, bad), Position{}, nil); len(batches) != 1 || next.Offset != 10 || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("byte %d: got %d batches, next %d, %v", at, len(batches), next, err)
		}
	}
}

const snappyCodec = 2

func TestBatchBeyondTheLimitSpoilsOnlyItself(t *testing.T) {
	var buffer Buffer
	buffer.Add(encode(0, snappyCodec, 1, binary.AppendUvarint(nil, inflate.Limit+1)))
	buffer.Add(encode(10, 0, 1, encodeRecords(0)))
	if len(buffer.Records) != 2 || !errors.Is(buffer.Records[0].Err, inflate.ErrTooLarge) || buffer.Records[1].Err != nil {
		t.Errorf("got %v", buffer.Records)
	}
}

func TestSnappyAsJavaFramesIt(t *testing.T) {
	var buffer Buffer
	for i := range int64(2) {
		buffer.Add(encode(10*i, snappyCodec, 2, xerial.Encode(nil, encodeRecords(0, 1))))
	}
	if len(buffer.Records) != 4 || slices.ContainsFunc(buffer.Records, func(r Record) bool { return !bytes.Equal(r.Value, value) }) {
		t.Errorf("got %v", buffer.Records)
	}
}

// FuzzRecords checks that a batch gives as many records as it says, whatever is in it.
func FuzzRecords(f *testing.F) {
	for codec := range int16(6) {
		f.Add(codec, encodeRecords(0, 1))
	}
	f.Add(int16(0), encodeRecords(1, 0))
	f.Add(int16(0), encodeRecords(0, 1)[:1500])
	f.Fuzz(func(t *testing.T, attributes int16, records []byte) {
		var buffer Buffer
		if buffer.Add(encode(0, attributes, 2, records)); len(buffer.Records) != 2 || buffer.Records[0].Offset >= buffer.Records[1].Offset {
			t.Fatalf("got %v", buffer.Records)
		}
		for range buffer.Records[0].Headers() {
			continue
		}
	})
}
