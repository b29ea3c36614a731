package avro

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"time"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/format/inflate"
	"stsql/internal/format/typed"
)

// Magic is how a container file starts.
const Magic = "Obj\x01"

const (
	markerSize = 16
	maxHeader  = 16 << 20
)

var codecs = map[string]inflate.Codec{
	"": inflate.None, "null": inflate.None, "deflate": inflate.Deflate, "snappy": inflate.Snappy, "zstandard": inflate.Zstd, "bzip2": inflate.Bzip2,
}

// container reads a file: a header, and then blocks of records, each with its count, its size and the file's marker.
type container struct {
	file   io.ReaderAt
	size   int64
	schema *Schema
	codec  inflate.Codec
	marker []byte

	decoder *Decoder
	// block is the one that has the next row, or one before that. Row counts from the top of the file.
	block block
	row   int64
	// loaded says that the decoder's input is the block's records from that row on.
	loaded           bool
	stored, inflated []byte
}

type block struct {
	// Its records are the bytes from start up to end, and the rows from first up to last.
	start, end  int64
	first, last int64
}

// Open reads the header of a container file.
func Open(file io.ReaderAt, size int64) (typed.Reader, error) {
	c := &container{file: file, size: size}
	for want := int64(4096); ; want *= 8 {
		head := make([]byte, min(want, size, maxHeader))
		if _, err := file.ReadAt(head, 0); err != nil && len(head) > 0 {
			return nil, err
		}
		if !bytes.HasPrefix(head, []byte(Magic)) {
			return nil, diag.Errorf("it is not an Avro container file, since it does not start like one")
		}
		in, settings := input{data: head[len(Magic):]}, map[string]string{}
		in.each(func() { settings[string(in.bytes(-1))] = string(in.bytes(-1)) })
		if c.marker = bytes.Clone(in.take(markerSize)); in.err == nil {
			c.block.end = int64(len(head) - len(in.data) - markerSize)
			return c, c.configure(settings)
		} else if want >= min(size, maxHeader) {
			return nil, diag.Errorf("its header is damaged or cut short: %v", in.err)
		}
	}
}

func (c *container) configure(settings map[string]string) (err error) {
	codec, known := codecs[settings["avro.codec"]]
	if c.codec = codec; !known {
		return diag.Errorf("its codec %s is not supported", diag.Quote(settings["avro.codec"])).Hintf("write it with deflate, snappy, zstandard or bzip2")
	}
	c.schema, err = ParseSchema(settings["avro.schema"])
	return err
}

func (c *container) Fields() []column.Field { return c.schema.Fields }

func (c *container) Select(columns []int, zone *time.Location) {
	c.decoder = NewDecoder(c.schema, columns, zone)
}

// MoveTo only goes forwards.
func (c *container) MoveTo(row int64) {
	c.row, c.loaded, c.stored, c.inflated, c.decoder.data = row, false, nil, nil, nil
}

func (c *container) Progress() int64 {
	if c.row < c.block.last {
		return c.block.start
	}
	return c.block.end + markerSize
}

func (c *container) Read(out *column.Batch, limit int) (faults []column.Fault, _ error) {
	for out.Rows < limit && (out.Rows%16 != 1 || out.Bytes() < typed.BatchBytes) {
		if !c.loaded && out.Bytes() >= typed.BatchBytes && out.Rows > 0 {
			break
		}
		if err := c.load(); !c.loaded && out.Rows == 0 {
			return nil, err
		} else if !c.loaded {
			break // the rows before any damage go through first, and the next call meets it again
		}
		if fault := c.decoder.record(out); fault != nil {
			faults = append(faults, column.Fault{Row: out.Rows - 1, Err: fault})
		}
		if c.row++; c.row == c.block.last {
			if c.loaded = false; len(c.decoder.data) > 0 {
				c.decoder.fail(errLeftOver)
			}
		}
		if c.decoder.err != nil {
			return nil, damaged(c.block, c.decoder.err)
		}
	}
	return faults, nil
}

// load gives the decoder the records from the next row on, unless it has them or the file has ended.
func (c *container) load() error {
	if c.loaded {
		return nil
	}
	for c.row >= c.block.last {
		if c.block.end+markerSize == c.size {
			return nil
		}
		next, err := c.blockAfter(c.block)
		if err != nil {
			return err
		}
		c.block = next
	}
	records, err := c.records(c.block)
	if err != nil {
		return err
	}
	c.decoder.input, c.loaded = input{data: records}, true
	if c.row > c.block.first {
		passing, passed := NewDecoder(c.schema, nil, nil), &column.Batch{}
		passing.input = c.decoder.input
		for row := c.block.first; row < c.row && passing.err == nil; row++ {
			_ = passing.record(passed) // with no columns there are no faults
		}
		c.decoder.input = passing.input
	}
	return nil
}

func (c *container) blockAfter(before block) (b block, _ error) {
	b.start = before.end + markerSize
	head := make([]byte, min(2*binary.MaxVarintLen64, c.size-b.start))
	if _, err := c.file.ReadAt(head, b.start); err != nil {
		return b, err
	}
	in := input{data: head}
	count, size := in.long(), in.long()
	b.start += int64(len(head) - len(in.data))
	switch {
	case errors.Is(in.err, errShort) || in.err == nil && size > c.size-b.start-markerSize:
		return b, diag.Errorf("it is cut short in the block at byte %d", b.start).Hintf("it may still be being written; if not, copy it again")
	case in.err != nil || count < 0 || count > inflate.Limit || size < 0:
		return b, damaged(b, errNumber)
	case size > inflate.Limit:
		return b, damaged(b, inflate.ErrTooLarge)
	}
	b.end, b.first, b.last = b.start+size, before.last, before.last+count
	return b, nil
}

func (c *container) records(b block) (_ []byte, err error) {
	c.stored = column.Resize(c.stored, int(b.end-b.start)+markerSize)
	if _, err := c.file.ReadAt(c.stored, b.start); err != nil {
		return nil, err
	}
	data, hasMarker := bytes.CutSuffix(c.stored, c.marker)
	var checksum []byte
	switch {
	case !hasMarker:
		return nil, damaged(b, errors.New("it does not end with the file's marker"))
	case c.codec == inflate.None:
		return data, nil
	case c.codec == inflate.Snappy && len(data) >= crc32.Size:
		data, checksum = data[:len(data)-crc32.Size], data[len(data)-crc32.Size:]
	}
	if c.inflated, err = inflate.Append(c.inflated[:0], data, c.codec); err != nil {
		return nil, damaged(b, err)
	}
	if checksum != nil && binary.BigEndian.Uint32(checksum) != crc32.ChecksumIEEE(c.inflated) {
		return nil, damaged(b, errors.New("its checksum is wrong"))
	}
	return c.inflated, nil
}

func damaged(b block, cause error) error {
	return diag.Errorf("the block at byte %d is unreadable: %v", b.start, cause).Hintf("the file is damaged; copy or write it again")
}
