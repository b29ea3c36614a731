// Package inflate decompresses blocks that are held whole in memory: Kafka's record batches, Avro's
// blocks and Parquet's pages. None can grow beyond Limit, whatever its bytes claim.
package inflate

import (
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/snappy/xerial"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// Limit is the most bytes that one block may take once it is decompressed.
const Limit = 128 << 20

// ErrTooLarge is the refusal of a block that takes more.
var ErrTooLarge = fmt.Errorf("it takes more than %d MB once decompressed, which is the limit", Limit>>20)

// Codec is a kind of compression.
type Codec int

// The codecs.
const (
	None Codec = iota
	Gzip
	Deflate
	Snappy // a bare block, or the framing of Java's Kafka clients
	LZ4Frame
	LZ4Block
	Zstd
	Brotli
	Bzip2
)

// inflater has the state of each codec, which is costly to make.
type inflater struct {
	source bytes.Reader
	gzip   gzip.Reader
	flate  io.ReadCloser
	lz4    *lz4.Reader
	zstd   *zstd.Decoder
}

var inflaters = sync.Pool{New: func() any { return new(inflater) }}

// Append appends to dst what src is the compressed form of. After an error it returns dst as it was.
func Append(dst, src []byte, codec Codec) ([]byte, error) {
	in := inflaters.Get().(*inflater)
	defer inflaters.Put(in)
	in.source.Reset(src)
	defer in.source.Reset(nil)
	switch longer, err := in.inflate(dst, src, codec); {
	case len(longer)-len(dst) > Limit, errors.Is(err, ErrTooLarge), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return dst, ErrTooLarge
	case err != nil:
		return dst, fmt.Errorf("it cannot be decompressed: %w", err)
	default:
		return longer, nil
	}
}

func (in *inflater) inflate(dst, src []byte, codec Codec) (_ []byte, err error) {
	switch codec {
	case Gzip:
		if err := in.gzip.Reset(&in.source); err != nil {
			return nil, err
		}
		return appendAll(dst, &in.gzip)
	case Deflate:
		if in.flate == nil {
			in.flate = flate.NewReader(&in.source)
		} else if err := in.flate.(flate.Resetter).Reset(&in.source, nil); err != nil {
			return nil, err
		}
		return appendAll(dst, in.flate)
	case Snappy:
		return appendSnappy(dst, src)
	case LZ4Frame:
		if in.lz4 == nil {
			in.lz4 = lz4.NewReader(nil)
		}
		in.lz4.Reset(&in.source)
		return appendAll(dst, in.lz4)
	case LZ4Block:
		return appendLZ4Block(dst, src)
	case Zstd:
		if in.zstd == nil {
			if in.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(Limit)); err != nil {
				return nil, err
			}
		}
		// With too little room the decoder would grow dst by just what one block needs.
		return in.zstd.DecodeAll(src, slices.Grow(dst, min(8*len(src), Limit)))
	case Brotli:
		return appendAll(dst, brotli.NewReader(&in.source))
	case Bzip2:
		return appendAll(dst, bzip2.NewReader(&in.source))
	}
	return append(dst, src...), nil
}

func appendAll(dst []byte, r io.Reader) ([]byte, error) {
	buffer := bytes.NewBuffer(dst)
	_, err := buffer.ReadFrom(io.LimitReader(r, Limit+1))
	return buffer.Bytes(), err
}

func appendSnappy(dst, src []byte) ([]byte, error) {
	if !bytes.HasPrefix(src, []byte("\x82SNAPPY\x00")) {
		size, err := s2.DecodedLen(src)
		if err == nil && size > Limit {
			return nil, ErrTooLarge
		}
		dst = slices.Grow(dst, size)
		added, err := s2.Decode(dst[len(dst):len(dst)+size], src)
		return dst[:len(dst)+len(added)], err
	}
	for room := min(4*len(src), Limit); ; room = min(4*room, Limit) {
		dst = slices.Grow(dst, room)
		added, err := xerial.DecodeCapped(dst[len(dst):], src)
		if !errors.Is(err, xerial.ErrDstTooSmall) {
			return dst[:len(dst)+len(added)], err
		} else if room == Limit {
			return nil, ErrTooLarge
		}
	}
}

// appendLZ4Block has to try sizes, since a block does not give its own. It starts with the room that dst has.
func appendLZ4Block(dst, src []byte) ([]byte, error) {
	const bestRatio = 255
	most := min(bestRatio*len(src), Limit)
	for room := min(max(cap(dst)-len(dst), len(src)), most); ; room = min(4*room, most) {
		dst = slices.Grow(dst, room)
		if size, err := lz4.UncompressBlock(src, dst[len(dst):len(dst)+room]); err == nil || room == most {
			return dst[:len(dst)+size], err
		}
	}
}
