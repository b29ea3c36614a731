package store

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"iter"
	"math"
	"os"
	"sync"

	"stsql/internal/vfs"
)

const (
	frameHeaderBytes = 8
	maxFrameBytes    = math.MaxInt32 - frameHeaderBytes
	readAheadBytes   = 64 << 10
	maxPooledBytes   = 4 << 20
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// frameSum depends on a frame's place, so that one in the wrong place is not believed.
func frameSum(place int64, length, payload []byte) uint32 {
	return crc32.Update(crc32.Update(uint32(place), castagnoli, length), castagnoli, payload)
}

func appendFrameHeader(dst []byte, place int64, payload []byte) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(payload)))
	return binary.LittleEndian.AppendUint32(dst, frameSum(place, dst[len(dst)-4:], payload))
}

// FrameBytes returns how far a frame moves the offset in a file.
func FrameBytes(frame []byte) int64 { return frameHeaderBytes + int64(len(frame)) }

// neededBytes returns how much of data its first frame needs, as far as data tells.
func neededBytes(data []byte) int64 {
	if len(data) < frameHeaderBytes {
		return frameHeaderBytes
	}
	return frameHeaderBytes + int64(binary.LittleEndian.Uint32(data))
}

// firstFrame returns the payload of the frame that data starts with, if it is whole and right.
func firstFrame(data []byte, place int64) (payload []byte, ok bool) {
	size := neededBytes(data)
	if size > int64(len(data)) {
		return nil, false
	}
	payload = data[frameHeaderBytes:size:size]
	return payload, binary.LittleEndian.Uint32(data[4:]) == frameSum(place, data[:4], payload)
}

var readBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Frames reads the frames between two offsets that Size has given, committed or not; the first is
// at 0. Each is valid until the next. Appends may go on meanwhile. Damage is an error that names the file.
func (f *File) Frames(from, to int64) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		if from >= to {
			return
		}
		if err := f.read(from, to, yield); err != nil {
			yield(nil, err)
		}
	}
}

func (f *File) read(at, to int64, yield func([]byte, error) bool) error {
	handle, err := f.openToRead(to)
	if err != nil {
		return err
	}
	if f.store != nil {
		defer handle.Close()
	}
	buffer := readBuffers.Get().(*[]byte)
	defer func() {
		if cap(*buffer) <= maxPooledBytes {
			readBuffers.Put(buffer)
		}
	}()
	var ahead []byte // what has been read from at on
	for at < to {
		need := neededBytes(ahead)
		if need > to-at {
			return f.Damaged("the frame at byte %d has a wrong length", dataHeaderBytes+at)
		}
		if have := len(ahead); need > int64(have) {
			size := min(max(need+frameHeaderBytes, readAheadBytes), to-at)
			if int64(cap(*buffer)) < size {
				*buffer = make([]byte, size)
			}
			copy((*buffer)[:size], ahead)
			ahead = (*buffer)[:size]
			if _, err := handle.ReadAt(ahead[have:], dataHeaderBytes+at+int64(have)); errors.Is(err, io.EOF) {
				return f.Damaged("it has been cut short")
			} else if err != nil {
				return diskError(err)
			}
			continue
		}
		payload, ok := firstFrame(ahead, f.number+at)
		if !ok {
			return f.Damaged("the frame at byte %d has a wrong checksum", dataHeaderBytes+at)
		}
		if !yield(payload, nil) {
			break
		}
		at, ahead = at+need, ahead[need:]
	}
	return nil
}

// openToRead returns a handle that can read up to an offset. That of a scratch file is its only one.
func (f *File) openToRead(to int64) (vfs.File, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.retired:
		return nil, f.fault
	case to > f.size:
		return nil, f.Damaged("it has %d bytes of frames, and %d are asked for", f.size, to)
	case to > f.written:
		if err := f.flush(); err != nil {
			return nil, err
		}
	}
	if f.store == nil {
		return f.handle, nil
	}
	handle, err := f.store.fsys.OpenFile(f.path, os.O_RDONLY, 0)
	if errors.Is(err, os.ErrNotExist) {
		return nil, f.Damaged("it is missing")
	}
	return handle, diskError(err)
}

// Damaged returns the error for a file that does not hold what it should.
func (f *File) Damaged(format string, args ...any) error { return damaged(f.path, format, args...) }
