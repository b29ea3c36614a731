package parquet

import (
	"encoding/binary"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"stsql/internal/column"
	result "stsql/internal/format"
)

// A row group is written once it has this many rows, or holds this much memory.
const (
	groupRows  = 1 << 17
	groupBytes = 32 << 20
)

type writer struct {
	to      io.Writer
	offset  int64
	columns shredder
	meta    format.FileMetaData
	// rows is how many the open row group has.
	rows int64
}

// NewWriter returns the writer of a file whose pages are compressed with zstd.
func NewWriter(to io.Writer, fields []column.Field) (result.Writer, error) {
	w := &writer{to: to}
	l := layout{elements: []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(fields)))}}}
	if l.group(&w.columns, nil, fields); l.err != nil {
		return nil, l.err
	}
	w.columns.chunks = l.chunks
	w.meta = format.FileMetaData{Version: 1, Schema: l.elements, RowGroups: []format.RowGroup{}, CreatedBy: "stsql version 1"}
	for range l.chunks {
		w.meta.ColumnOrders = append(w.meta.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
	}
	return w, nil
}

func (w *writer) Write(b *column.Batch) error {
	size := 0
	for i, s := range w.columns.members {
		for row := range b.Rows {
			s.add(b.Columns[i], row, 0)
			for _, c := range s.chunks {
				if !c.isPageFull() {
					continue
				} else if err := c.closePage(); err != nil {
					return err
				}
			}
		}
	}
	for _, c := range w.columns.chunks {
		size += c.size()
	}
	if w.rows += int64(b.Rows); w.rows >= groupRows || size >= groupBytes {
		return w.writeGroup()
	}
	return nil
}

// Flush does nothing, since no row can be read before the footer.
func (w *writer) Flush() error { return nil }

func (w *writer) Close() error {
	if err := w.writeGroup(); err != nil {
		return err
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &w.meta)
	if err != nil {
		return err
	}
	return w.write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), Magic...))
}

// writeGroup also starts the file.
func (w *writer) writeGroup() error {
	if w.offset == 0 {
		if err := w.write([]byte(Magic)); err != nil {
			return err
		}
	}
	if w.rows == 0 {
		return nil
	}
	group := format.RowGroup{NumRows: w.rows, FileOffset: w.offset, Ordinal: int16(len(w.meta.RowGroups))}
	for _, c := range w.columns.chunks {
		if err := c.closePage(); err != nil {
			return err
		}
		described, pages := c.finish(w.offset)
		if err := w.write(pages); err != nil {
			return err
		}
		group.Columns = append(group.Columns, described)
		group.TotalByteSize += described.MetaData.TotalUncompressedSize
	}
	group.TotalCompressedSize = w.offset - group.FileOffset
	w.meta.RowGroups, w.meta.NumRows, w.rows = append(w.meta.RowGroups, group), w.meta.NumRows+w.rows, 0
	return nil
}

func (w *writer) write(data []byte) error {
	n, err := w.to.Write(data)
	w.offset += int64(n)
	return err
}
