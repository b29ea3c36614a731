package inflate

import (
	"bytes"
	"encoding/binary"
	"errors"
	"testing"

	"github.com/klauspost/compress/gzip"
)

func TestWhatGrowsBeyondTheLimitIsRefused(t *testing.T) {
	megabyte := make([]byte, 1<<20)
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	if _, err := w.Write(megabyte); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	// A zstd frame that does not give its size, with blocks that each repeat a byte 128K times.
	repeats := append([]byte("\x28\xb5\x2f\xfd\x00\x38"), bytes.Repeat([]byte("\x02\x00\x10x"), 1<<15)...)
	for codec, block := range map[Codec][]byte{
		Gzip:   bytes.Repeat(zipped.Bytes(), 4096),
		Zstd:   repeats,
		Snappy: binary.AppendUvarint(nil, Limit+1),
	} {
		if got, err := Append([]byte("kept"), block, codec); !errors.Is(err, ErrTooLarge) || string(got) != "kept" {
			t.Errorf("codec %d: got %d bytes and %v", codec, len(got), err)
		}
	}
}
