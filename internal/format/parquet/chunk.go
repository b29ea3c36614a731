package parquet

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"stsql/internal/column"
)

// A page is closed at the first end of a row after it has this many bytes or entries.
const (
	pageBytes   = 1 << 20
	pageEntries = 1 << 16
)

// compressor is shared, since it is costly to make and a job may write many small files.
var compressor = sync.OnceValue(func() *zstd.Encoder {
	encoder, _ := zstd.NewWriter(nil, zstd.WithWindowSize(pageBytes)) // the option is valid
	return encoder
})

// chunk collects the pages of one leaf for a row group.
type chunk struct {
	kind                         format.Type
	path                         []string
	maxDefinition, maxRepetition uint8

	// These are the open page.
	definitions, repetitions []uint8
	values                   []byte
	present                  int

	pages                    []byte
	entries, nulls, inflated int64
	// least and most are kept of integers, by which readers can pass a row group.
	least, most int64
}

func (c *chunk) addLevels(repetition, definition uint8) {
	c.repetitions, c.definitions = append(c.repetitions, repetition), append(c.definitions, definition)
}

// add appends a row that is not NULL in the encoding PLAIN.
func (c *chunk) add(v *column.Vector, row int, repetition uint8) {
	switch c.addLevels(repetition, c.maxDefinition); c.kind {
	case format.Boolean:
		c.values = column.Extend(c.values, c.present/8+1)
		c.values[c.present/8] |= byte(v.Ints[row]) << (c.present % 8)
	case format.Int32, format.Int64:
		n := v.Ints[row]
		if c.present == 0 && c.entries == c.nulls {
			c.least, c.most = n, n
		}
		c.values, c.least, c.most = c.appendInteger(c.values, n), min(c.least, n), max(c.most, n)
	case format.Double:
		c.values = binary.LittleEndian.AppendUint64(c.values, math.Float64bits(v.Floats[row]))
	case format.FixedLenByteArray:
		c.values = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(c.values, uint64(v.Wides[row].Hi)), v.Wides[row].Lo)
	default:
		c.values = append(binary.LittleEndian.AppendUint32(c.values, uint32(len(v.Text(row)))), v.Text(row)...)
	}
	c.present++
}

func (c *chunk) appendInteger(dst []byte, n int64) []byte {
	if c.kind == format.Int32 {
		return binary.LittleEndian.AppendUint32(dst, uint32(n))
	}
	return binary.LittleEndian.AppendUint64(dst, uint64(n))
}

func (c *chunk) isPageFull() bool {
	return len(c.values) >= pageBytes || len(c.definitions) >= pageEntries
}

// size returns about how much memory the chunk holds.
func (c *chunk) size() int { return len(c.pages) + len(c.values) + 2*len(c.definitions) }

func (c *chunk) closePage() error {
	count := len(c.definitions)
	if count == 0 {
		return nil
	}
	body, err := appendLevels(nil, c.repetitions, c.maxRepetition)
	if err == nil {
		body, err = appendLevels(body, c.definitions, c.maxDefinition)
	}
	if err != nil {
		return err
	}
	body = append(body, c.values...)
	compressed := compressor().EncodeAll(body, nil)
	header, err := thrift.Marshal(new(thrift.CompactProtocol), &format.PageHeader{
		Type: format.DataPage, UncompressedPageSize: int32(len(body)), CompressedPageSize: int32(len(compressed)), CRC: int32(crc32.ChecksumIEEE(compressed)),
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues: int32(count), Encoding: format.Plain, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		}),
	})
	c.pages = append(append(c.pages, header...), compressed...)
	c.entries, c.nulls, c.inflated = c.entries+int64(count), c.nulls+int64(count-c.present), c.inflated+int64(len(header)+len(body))
	c.definitions, c.repetitions, c.values, c.present = c.definitions[:0], c.repetitions[:0], c.values[:0], 0
	return err
}

func appendLevels(dst []byte, levels []uint8, most uint8) ([]byte, error) {
	if most == 0 {
		return dst, nil
	}
	runs, err := (&rle.Encoding{BitWidth: bits.Len8(most)}).EncodeLevels(nil, levels)
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(runs))), runs...), err
}

// finish describes the closed pages as they will lie at an offset, and hands them over.
func (c *chunk) finish(offset int64) (format.ColumnChunk, []byte) {
	meta := format.ColumnMetaData{
		Type: c.kind, Encoding: []format.Encoding{format.Plain, format.RLE}, PathInSchema: c.path, Codec: format.Zstd,
		NumValues: c.entries, TotalUncompressedSize: c.inflated, TotalCompressedSize: int64(len(c.pages)), DataPageOffset: offset,
		Statistics: format.Statistics{NullCount: c.nulls},
	}
	if (c.kind == format.Int32 || c.kind == format.Int64) && c.nulls < c.entries {
		meta.Statistics.MinValue, meta.Statistics.MaxValue = c.appendInteger(nil, c.least), c.appendInteger(nil, c.most)
	}
	pages := c.pages
	c.pages, c.entries, c.nulls, c.inflated = nil, 0, 0, 0
	return format.ColumnChunk{MetaData: meta}, pages
}
