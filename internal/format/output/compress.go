package output

import (
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// Compressions has the suffix of files for the name of each compression.
var Compressions = map[string]string{"gzip": ".gz", "zstd": ".zst"}

// Compressor writes one compressed stream from each Reset up to Close. Such streams can be joined end to end.
type Compressor interface {
	io.WriteCloser
	Reset(w io.Writer)
}

// NewCompressor returns the compressor for the suffix of a file, or nil.
func NewCompressor(suffix string) Compressor {
	switch suffix {
	case ".gz":
		return gzip.NewWriter(nil)
	case ".zst":
		// Only an option can make this fail.
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20), zstd.WithZeroFrames(true))
		return encoder
	}
	return nil
}
