package avro

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"

	"stsql/internal/column"
	"stsql/internal/format"
)

// blockBytes is the size, before compression, at which a block is written.
const blockBytes = 256 << 10

// compressors are costly to make, and a job may write many small files.
var compressors = sync.Pool{New: func() any {
	compressor, _ := flate.NewWriter(nil, flate.DefaultCompression) // the level is valid
	return compressor
}}

// writer writes a container file with the codec deflate, which every implementation has to read.
type writer struct {
	to      io.Writer
	encoder *Encoder
	marker  [markerSize]byte
	// pending is what goes before the next block: at first the header.
	pending    []byte
	records    []byte
	count      int64
	compressed bytes.Buffer
}

// NewWriter returns the writer of a container file.
func NewWriter(to io.Writer, fields []column.Field) (format.Writer, error) {
	encoder, err := NewEncoder("Row", fields)
	if err != nil {
		return nil, err
	}
	w := &writer{to: to, encoder: encoder}
	_, _ = rand.Read(w.marker[:]) // it never fails
	settings := []string{"avro.schema", encoder.Schema, "avro.codec", "deflate"}
	w.pending = binary.AppendVarint([]byte(Magic), int64(len(settings)/2))
	for _, text := range settings {
		w.pending = appendWithLength(w.pending, []byte(text))
	}
	w.pending = append(binary.AppendVarint(w.pending, 0), w.marker[:]...)
	return w, nil
}

func (w *writer) Write(b *column.Batch) error {
	for row := range b.Rows {
		if w.records, w.count = w.encoder.Append(w.records, b.Columns, row), w.count+1; len(w.records) >= blockBytes {
			if err := w.writeBlock(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Flush does nothing, lest the blocks depend on timing.
func (w *writer) Flush() error { return nil }

func (w *writer) Close() error { return w.writeBlock() }

func (w *writer) writeBlock() error {
	if w.count > 0 {
		w.compressed.Reset()
		compressor := compressors.Get().(*flate.Writer)
		defer compressors.Put(compressor)
		compressor.Reset(&w.compressed)
		// Writing to memory does not fail.
		_, _ = compressor.Write(w.records)
		_ = compressor.Close()
		w.pending = append(appendWithLength(binary.AppendVarint(w.pending, w.count), w.compressed.Bytes()), w.marker[:]...)
	}
	_, err := w.to.Write(w.pending)
	w.pending, w.records, w.count = w.pending[:0], w.records[:0], 0
	return err
}
