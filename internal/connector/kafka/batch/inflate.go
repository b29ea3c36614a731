package batch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy/xerial"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// maxInflated is the most bytes that the records of a Buffer may take.
const maxInflated = 512 << 20

var errTooLarge = fmt.Errorf("its records take more than %d MB", maxInflated>>20)

// The codecs, by their number in a batch's attributes.
const (
	gzipCodec = iota + 1
	snappyCodec
	lz4Codec
	zstdCodec
)

// inflater has the state of each codec, which is costly to make.
type inflater struct {
	source bytes.Reader
	gzip   gzip.Reader
	lz4    *lz4.Reader
	zstd   *zstd.Decoder
}

var inflaters = sync.Pool{New: func() any { return new(inflater) }}

// inflate appends to dst what src is the compressed form of.
func inflate(dst, src []byte, codec byte) ([]byte, error) {
	in := inflaters.Get().(*inflater)
	defer inflaters.Put(in)
	in.source.Reset(src)
	defer in.source.Reset(nil)
	longer, err := in.inflate(dst, src, codec)
	if err == nil && len(longer) > maxInflated {
		err = errTooLarge
	}
	if err != nil {
		return dst, fmt.Errorf("it cannot be decompressed: %w", err)
	}
	return longer, nil
}

func (in *inflater) inflate(dst, src []byte, codec byte) (_ []byte, err error) {
	switch codec {
	case gzipCodec:
		if err := in.gzip.Reset(&in.source); err != nil {
			return nil, err
		}
		return appendAll(dst, &in.gzip)
	case snappyCodec:
		return appendSnappy(dst, src)
	case lz4Codec:
		if in.lz4 == nil {
			in.lz4 = lz4.NewReader(nil)
		}
		in.lz4.Reset(&in.source)
		return appendAll(dst, in.lz4)
	case zstdCodec:
		if in.zstd == nil {
			if in.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxInflated)); err != nil {
				return nil, err
			}
		}
		// With too little room the decoder would grow dst by just what one batch needs.
		return in.zstd.DecodeAll(src, slices.Grow(dst, 8*len(src)))
	}
	return nil, fmt.Errorf("unknown codec %d", codec)
}

func appendAll(dst []byte, r io.Reader) ([]byte, error) {
	buffer := bytes.NewBuffer(dst)
	_, err := buffer.ReadFrom(io.LimitReader(r, int64(maxInflated-len(dst)+1)))
	return buffer.Bytes(), err
}

// appendSnappy reads both the framing of Java clients and a bare block.
func appendSnappy(dst, src []byte) ([]byte, error) {
	for room := 4*len(src) + 1; len(dst)+room/2 <= maxInflated; room *= 2 {
		dst = slices.Grow(dst, room)
		added, err := xerial.DecodeCapped(dst[len(dst):], src)
		if !errors.Is(err, xerial.ErrDstTooSmall) {
			return dst[:len(dst)+len(added)], err
		}
	}
	return nil, errTooLarge
}
