package file

import (
	"slices"
	"sync"
	"time"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/diag"
	"stsql/internal/format/binaryfile"
	"stsql/internal/format/output"
	"stsql/internal/format/typed"
)

// binaryCursor reads a Parquet or an Avro file. Its positions count rows where those of text count bytes.
// It decodes them itself, since only that finds their ends, and leaves the conversion to the blocks.
type binaryCursor struct {
	split  *split
	format *binaryfile.Format
	file   *binaryFile // nil before the first block
	rows   int64
	// fields are those of the file that are read.
	fields   []column.Field
	zone     *time.Location
	mappings sync.Pool
	batches  sync.Pool
}

func (c *binaryCursor) start() (err error) {
	s := c.split.scan
	if c.file, err = openBinary(c.format, c.split.entry, c.split.content.Size); err != nil {
		return err
	}
	has, parser := c.file.Fields(), s.source.options.typedParser(s.zone)
	if all := s.columns.fields; len(all) > 0 && !slices.ContainsFunc(all, func(f column.Field) bool { return column.FindField(has, f.Name) >= 0 }) {
		return c.file.explain(diag.Errorf("it has none of the stream's columns").Hintf("its columns are %s", diag.List(column.Names(has))))
	}
	c.mappings.New = func() any { return typed.NewMapping(has, s.stored, parser) }
	mapping := c.mappings.Get().(*typed.Mapping)
	defer c.mappings.Put(mapping)
	c.fields, c.zone, c.rows = mapping.Fields, parser.Zone, c.split.start.Offset
	c.batches.New = func() any { return column.NewBatch(column.Types(c.fields)) }
	c.file.Select(mapping.Columns, parser.Zone)
	c.file.MoveTo(c.rows)
	return nil
}

func (c *binaryCursor) Next() (_ connector.Block, status connector.Status, err error) {
	if c.file == nil {
		if err := c.start(); err != nil {
			return nil, status, err
		}
	}
	b := &binaryBlock{cursor: c, first: c.rows + 1, rows: c.batches.Get().(*column.Batch)}
	b.rows.Reset()
	if b.faults, err = c.file.Read(b.rows, c.split.scan.blockRows); err != nil {
		return nil, status, c.file.explain(err)
	}
	c.rows += int64(b.rows.Rows)
	size := c.split.content.Size
	status.Bookmark, status.Position = position{Offset: c.rows, Line: c.rows + 1}, c.file.Progress()
	if b.rows.Rows == 0 {
		status.State, status.Position = connector.Ended, size
		return nil, status, nil
	}
	status.Backlog = size - status.Position
	return b, status, nil
}

func (c *binaryCursor) Park() {
	if c.Close(); c.file != nil {
		c.file.MoveTo(c.rows)
	}
}

func (c *binaryCursor) Close() {
	if c.file != nil {
		c.file.park()
	}
}

// binaryBlock is rows with the file's own types.
type binaryBlock struct {
	cursor *binaryCursor
	first  int64
	rows   *column.Batch
	faults []column.Fault
}

func (b *binaryBlock) Decode(out *column.Batch) []column.Fault {
	c := b.cursor
	out.Rows, out.Origin = b.rows.Rows, column.Origin{Split: c.split.name, Unit: "row", Lines: column.Resize(out.Origin.Lines, b.rows.Rows)}
	for row := range out.Origin.Lines {
		out.Origin.Lines[row] = b.first + int64(row)
	}
	stored := c.split.scan.fillOrigin(out, nil)
	mapping := c.mappings.Get().(*typed.Mapping)
	defer c.mappings.Put(mapping)
	return column.FirstFaults(mapping.Append(stored, b.rows, b.faults))
}

// Record returns the columns that were read, as JSON.
func (b *binaryBlock) Record(line int64) string {
	row := line - b.first
	if row < 0 || row >= int64(b.rows.Rows) || len(b.cursor.fields) == 0 {
		return ""
	}
	return string(output.NewObject(b.cursor.fields, b.cursor.zone).Append(nil, b.rows.Columns, int(row)))
}

// FieldNames implements connector.Named.
func (b *binaryBlock) FieldNames() []string { return column.Names(b.cursor.file.Fields()) }

func (b *binaryBlock) Release() { b.cursor.batches.Put(b.rows) }
