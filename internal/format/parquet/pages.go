package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"stsql/internal/column"
	"stsql/internal/format/inflate"
)

const (
	maxPageValues = 1 << 25
	maxPageHeader = 16 << 20
)

var codecs = map[format.CompressionCodec]inflate.Codec{
	format.Uncompressed: inflate.None, format.Snappy: inflate.Snappy, format.Gzip: inflate.Gzip, format.Brotli: inflate.Brotli,
	format.Zstd: inflate.Zstd, format.Lz4Raw: inflate.LZ4Block, format.Lz4: inflate.LZ4Block,
}

// pages reads those of one leaf in one row group.
type pages struct {
	file  io.ReaderAt
	codec format.CompressionCodec
	// The next page is at offset, and none goes beyond end. Left is how many entries the rest have.
	offset, end, left int64
	stored, inflated  []byte
}

// page is a header that has been checked.
type page struct {
	format.PageHeader
	offset   int64 // of the body
	count    int   // of entries
	encoding format.Encoding
}

// start moves to the first page of a column chunk. It keeps the buffers.
func (r *pages) start(file io.ReaderAt, end int64, chunk *format.ColumnChunk) error {
	meta := &chunk.MetaData
	if _, known := codecs[meta.Codec]; !known {
		return unsupportedError{fmt.Errorf("the codec %s is not supported", meta.Codec)}
	} else if chunk.CryptoMetadata.Value != nil || chunk.FilePath != "" {
		return unsupportedError{errors.New("columns that are encrypted, or kept in another file, are not supported")}
	}
	r.file, r.codec, r.offset, r.end, r.left = file, meta.Codec, meta.DataPageOffset, end, meta.NumValues
	if first := meta.DictionaryPageOffset; first > 0 && first < r.offset {
		r.offset = first
	}
	return nil
}

// next reads a page's header.
func (r *pages) next() (p page, err error) {
	if r.left <= 0 {
		return p, errLevels
	} else if r.offset < int64(len(Magic)) || r.offset >= r.end {
		return p, errors.New("a page lies outside the file")
	}
	size, err := 0, errShort
	for want := int64(256); errors.Is(err, errShort) && want <= maxPageHeader; want *= 16 {
		r.stored = column.Resize(r.stored, int(min(want, r.end-r.offset)))
		if _, err := r.file.ReadAt(r.stored, r.offset); err != nil {
			return p, err
		}
		size, err = unmarshal(r.stored, &p.PageHeader)
	}
	if err != nil {
		return p, fmt.Errorf("the header of the page at byte %d: %w", r.offset, err)
	}
	p.offset = r.offset + int64(size)
	r.offset = p.offset + int64(p.CompressedPageSize)
	switch p.Type {
	case format.DictionaryPage:
		p.count = int(p.DictionaryPageHeader.V.NumValues)
	case format.DataPage:
		p.count, p.encoding = int(p.DataPageHeader.V.NumValues), p.DataPageHeader.V.Encoding
	case format.DataPageV2:
		p.count, p.encoding = int(p.DataPageHeaderV2.V.NumValues), p.DataPageHeaderV2.V.Encoding
	}
	if p.Type != format.DictionaryPage {
		r.left -= int64(p.count)
	}
	switch {
	case p.count < 0 || r.left < 0 || p.CompressedPageSize < 0 || p.UncompressedPageSize < 0 || r.offset > r.end:
		return p, fmt.Errorf("the page at byte %d has impossible sizes", p.offset)
	case p.count > maxPageValues || max(p.CompressedPageSize, p.UncompressedPageSize) > inflate.Limit:
		return p, unsupportedError{fmt.Errorf("a page has more than %d MB or %d values, which is the limit", inflate.Limit>>20, maxPageValues)}
	}
	return p, nil
}

// body returns the parts of a page, given its leaf's greatest levels. They are valid until the next call of a method.
func (r *pages) body(p page, maxRepetition, maxDefinition uint8) (repetitions, definitions, values []byte, err error) {
	r.stored = column.Resize(r.stored, int(p.CompressedPageSize))
	if _, err := r.file.ReadAt(r.stored, p.offset); err != nil {
		return nil, nil, nil, err
	}
	if p.CRC != 0 && uint32(p.CRC) != crc32.ChecksumIEEE(r.stored) {
		return nil, nil, nil, fmt.Errorf("the page at byte %d has a wrong checksum", p.offset)
	}
	in := &input{data: r.stored}
	if h := &p.DataPageHeaderV2.V; p.Type == format.DataPageV2 {
		repetitions, definitions = in.take(uint64(h.RepetitionLevelsByteLength)), in.take(uint64(h.DefinitionLevelsByteLength))
		if in.err != nil || h.IsCompressed.Valid && !h.IsCompressed.V {
			return repetitions, definitions, in.data, in.err
		}
		values, err = r.inflate(in.data, int(p.UncompressedPageSize)-len(repetitions)-len(definitions))
		return repetitions, definitions, values, err
	}
	if in.data, err = r.inflate(in.data, int(p.UncompressedPageSize)); err != nil {
		return nil, nil, nil, err
	}
	levels := func(most uint8, encoding format.Encoding) []byte {
		if most == 0 {
			return nil
		} else if encoding != format.RLE {
			in.fail(unsupportedError{fmt.Errorf("the encoding %s is not supported for levels", encoding)})
		}
		return in.take(in.word(4))
	}
	repetitions = levels(maxRepetition, p.DataPageHeader.V.RepetitionLevelEncoding)
	definitions = levels(maxDefinition, p.DataPageHeader.V.DefinitionLevelEncoding)
	return repetitions, definitions, in.data, in.err
}

func (r *pages) inflate(data []byte, size int) (_ []byte, err error) {
	if r.codec == format.Uncompressed || len(data) == 0 {
		return data, nil
	}
	blocks := [][]byte{data}
	if r.codec == format.Lz4 {
		blocks = hadoopBlocks(data)
	}
	r.inflated = slices.Grow(r.inflated[:0], max(size, 0))
	for _, block := range blocks {
		if r.inflated, err = inflate.Append(r.inflated, block, codecs[r.codec]); err != nil {
			return nil, err
		} else if len(r.inflated) > size {
			break
		}
	}
	if len(r.inflated) != size {
		return nil, errors.New("a page is not of the size that its header gives")
	}
	return r.inflated, nil
}

// hadoopBlocks takes Hadoop's framing off. Other writers have used the same codec's name for one bare block.
func hadoopBlocks(data []byte) (blocks [][]byte) {
	for in := (input{data: data}); len(in.data) > 0; {
		if sizes := in.take(8); sizes != nil {
			blocks = append(blocks, in.take(uint64(binary.BigEndian.Uint32(sizes[4:]))))
		}
		if in.err != nil {
			return [][]byte{data}
		}
	}
	return blocks
}
