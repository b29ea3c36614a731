package batch

import (
	"encoding/binary"
	"errors"
	"iter"
	"slices"

	"stsql/internal/format/inflate"
)

// Record is one record. Its slices are nil for what is null.
type Record struct {
	Offset int64
	// Time is in milliseconds, and negative if there is none.
	Time       int64
	Key, Value []byte
	headers    []byte
	// Err says why the record's batch cannot be read. Only Offset is set then.
	Err error
}

// Buffer holds the records of some batches. They refer to its memory and to that of the batches.
type Buffer struct {
	Records  []Record
	inflated []byte
}

// Reset empties f and keeps its memory.
func (f *Buffer) Reset() {
	clear(f.Records)
	f.Records, f.inflated = f.Records[:0], f.inflated[:0]
}

var errMalformed = errors.New("its records are malformed")

// Add appends the records of b, in the order of their offsets. If they cannot be read, it appends
// as many that have an error.
func (f *Buffer) Add(b Batch) {
	before := len(f.Records)
	if err := f.add(b); err != nil {
		f.Records = f.Records[:before]
		// No more than could be there, whatever the header says.
		for i := range min(b.Count(), inflate.Limit/minRecordSize, len(b)*maxRatio) {
			f.Records = append(f.Records, Record{Offset: b.First() + int64(i), Time: -1, Err: err})
		}
	}
}

const (
	minRecordSize = 7
	maxRatio      = 16 // of records to bytes: the offset deltas differ, so they compress only so far
)

func (f *Buffer) add(b Batch) (err error) {
	data := []byte(b[headerSize:])
	if b.IsCompressed() {
		start := len(f.inflated)
		if f.inflated, err = appendInflated(f.inflated, data, b[22]&codecBits); err != nil {
			return err
		}
		data = f.inflated[start:]
	}
	first, least, end, baseTime := b.First(), b.First(), b.End(), b.int64At(27)
	appendTime, hasAppendTime := b.AppendTime()
	all := reader{data: data}
	for range b.Count() {
		r := reader{data: all.bytes()}
		if len(r.data) == 0 {
			return errMalformed
		}
		r.at++ // the attributes are not used
		time := baseTime + r.varint()
		if hasAppendTime {
			time = appendTime
		}
		offset, key, value := first+r.varint(), r.bytes(), r.bytes()
		if r.failed || offset < least || offset >= end {
			return errMalformed
		}
		f.Records, least = append(f.Records, Record{Offset: offset, Time: time, Key: key, Value: value, headers: r.data[r.at:]}), offset+1
	}
	return nil
}

// Between returns those of some records, which ascend, whose offsets are from first up to end.
func Between(records []Record, first, end int64) []Record {
	find := func(offset int64) int {
		i, _ := slices.BinarySearchFunc(records, offset, func(r Record, offset int64) int { return int(min(max(r.Offset-offset, -1), 1)) })
		return i
	}
	return records[find(first):find(end)]
}

// Headers gives the name and the value of each header.
func (r *Record) Headers() iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		headers := reader{data: r.headers}
		for range headers.varint() {
			if name, value := headers.bytes(), headers.bytes(); headers.failed || !yield(name, value) {
				return
			}
		}
	}
}

// reader reads the fields of records. After it has failed, its results mean nothing.
type reader struct {
	data   []byte
	at     int
	failed bool
}

func (r *reader) varint() int64 {
	if r.at < len(r.data) && r.data[r.at] < 0x80 {
		zigzag := int64(r.data[r.at])
		r.at++
		return zigzag>>1 ^ -(zigzag & 1)
	}
	value, size := binary.Varint(r.data[r.at:])
	if size <= 0 {
		r.failed = true
		return 0
	}
	r.at += size
	return value
}

// bytes reads a length and as many bytes.
func (r *reader) bytes() []byte {
	size := r.varint()
	if size < 0 {
		return nil
	}
	if size > int64(len(r.data)-r.at) {
		r.failed = true
		return nil
	}
	r.at += int(size)
	return r.data[r.at-int(size) : r.at]
}
