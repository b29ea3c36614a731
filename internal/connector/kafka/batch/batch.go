// Package batch reads Kafka's record batches (magic 2), without allocating for each record.
//
// A batch is a header of big-endian numbers, and then its records, which may be compressed:
//
//	 0 base offset     8 length         12 leader epoch   16 magic          17 CRC-32C of the rest
//	21 attributes     23 last offset delta                27 base time      35 greatest time
//	43 producer id    51 producer epoch 53 base sequence  57 record count   61 records
package batch

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"slices"

	"stsql/internal/diag"
)

const (
	lengthEnd  = 12
	magicAt    = 16
	headerSize = 61

	codecBits        = 0x07
	logAppendTimeBit = 0x08
	transactionalBit = 0x10
	controlBit       = 0x20
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Batch is the bytes of one batch.
type Batch []byte

func (b Batch) int32At(i int) int32 { return int32(binary.BigEndian.Uint32(b[i:])) }
func (b Batch) int64At(i int) int64 { return int64(binary.BigEndian.Uint64(b[i:])) }
func (b Batch) has(bits byte) bool  { return b[22]&bits != 0 }
func (b Batch) producer() int64     { return b.int64At(43) }

// First and End bound the offsets that b had when it was written. Compaction may have taken any of them.
func (b Batch) First() int64 { return b.int64At(0) }

// End is the offset after the last.
func (b Batch) End() int64 { return b.First() + int64(b.int32At(23)) + 1 }

// Epoch counts the partition's leaders, up to the one that stored b.
func (b Batch) Epoch() int32 { return b.int32At(12) }

// Count is the number of records.
func (b Batch) Count() int { return int(b.int32At(57)) }

// IsCompressed reports whether the records take more room than b.
func (b Batch) IsCompressed() bool { return b.has(codecBits) }

// AppendTime returns when the broker stored b, in milliseconds, if that is the time of its records.
func (b Batch) AppendTime() (millis int64, ok bool) { return b.int64At(35), b.has(logAppendTimeBit) }

// isAbortMarker reads the key of a control batch's record, which is a version and then a type.
func (b Batch) isAbortMarker() bool {
	const abort = 0
	var f Buffer
	f.Add(b)
	return len(f.Records) > 0 && len(f.Records[0].Key) >= 4 && binary.BigEndian.Uint16(f.Records[0].Key[2:]) == abort
}

// NoEpoch stands for a leader epoch that is not known.
const NoEpoch = -1

// Position is an offset, with the epoch of the batch that was read last before it. Offsets alone do not
// tell records apart: a leader that lacks the end of the log gives the same ones to new records.
type Position struct {
	Offset int64
	Epoch  int32
}

// Aborted is a transaction that was aborted.
type Aborted struct{ Producer, First int64 }

// Committed cuts what a fetch from a position has returned into batches, checks them, and keeps those
// that have committed records. Next is the position to fetch after them. With an error it returns
// what comes before the batch that is at fault.
//
// The checksum is tested here and not with the records, since it covers the offsets too.
func Committed(data []byte, from Position, aborted []Aborted) (batches []Batch, next Position, err error) {
	slices.SortFunc(aborted, func(a, b Aborted) int { return cmp.Compare(a.First, b.First) })
	aborting := map[int64]bool{}
	for next = from; len(data) > magicAt; {
		size := lengthEnd + int(Batch(data).int32At(8))
		if magic := data[magicAt]; magic < 2 {
			return batches, next, diag.Errorf("offset %d is in a message format from before Kafka 0.11, which is not supported", next.Offset).
				Hintf("use the option start to read only newer records")
		}
		if size > len(data) {
			break // a broker cuts its answer at a number of bytes
		}
		b := Batch(data[:max(size, 0)])
		if size < headerSize || uint32(b.int32At(17)) != crc32.Checksum(b[21:], castagnoli) || int64(b.Count()) > b.End()-b.First() {
			return batches, next, diag.Passing(diag.Errorf("the batch at offset %d is damaged: its checksum or its length is wrong", next.Offset))
		}
		for ; len(aborted) > 0 && aborted[0].First < b.End(); aborted = aborted[1:] {
			aborting[aborted[0].Producer] = true
		}
		switch {
		case b.has(controlBit):
			if aborting[b.producer()] && b.isAbortMarker() {
				delete(aborting, b.producer())
			}
		case b.has(transactionalBit) && aborting[b.producer()]:
		case b.Count() > 0 && b.End() > next.Offset:
			batches = append(batches, b)
		}
		if data = data[size:]; b.End() > next.Offset {
			next = Position{b.End(), b.Epoch()}
		}
	}
	return batches, next, nil
}
