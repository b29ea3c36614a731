package batch

import (
	"fmt"

	"stsql/internal/format/inflate"
)

// maxInflated is the most bytes that the records of a Buffer may take before it refuses a further batch.
const maxInflated = 512 << 20

// codecs is by the number in a batch's attributes.
var codecs = []inflate.Codec{inflate.None, inflate.Gzip, inflate.Snappy, inflate.LZ4Frame, inflate.Zstd}

// appendInflated appends to dst what src is the compressed form of.
func appendInflated(dst, src []byte, codec byte) ([]byte, error) {
	if int(codec) >= len(codecs) {
		return dst, fmt.Errorf("it has the unknown codec %d", codec)
	} else if len(dst) > maxInflated {
		return dst, fmt.Errorf("the small batches just before it take more than %d MB once decompressed, which is the limit", maxInflated>>20)
	}
	return inflate.Append(dst, src, codecs[codec])
}
