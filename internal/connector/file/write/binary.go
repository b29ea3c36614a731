package write

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strings"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/format/binaryfile"
	"stsql/internal/format/output"
	"stsql/internal/format/typed"
	"stsql/internal/vfs"
)

// Parquet cannot be appended to, nor Avro row by row. So their drafts hold plain rows, and are converted
// once they are finished. Such a draft starts with a line that has draftMagic, its version, the format and the JSON
// of its fields. Each row is its length and the CRC-32 of that line and itself, as little-endian words, and then the
// ordered form of each column.
const (
	draftMagic   = "stsql rows"
	draftVersion = 1
	rowHead      = 8
)

func draftRecords(format *binaryfile.Format, fields []column.Field) output.Records {
	described, _ := json.Marshal(fields) // it has nothing that can fail
	header := fmt.Appendf(nil, "%s %d %s %s\n", draftMagic, draftVersion, format.Name, described)
	seed := crc32.ChecksumIEEE(header)
	return output.Records{
		Header: header,
		Append: func(dst []byte, columns []*column.Vector, row int) []byte {
			start := len(dst)
			dst = append(dst, make([]byte, rowHead)...)
			for _, v := range columns {
				dst = v.AppendOrdered(dst, row, column.Direction{})
			}
			values := dst[start+rowHead:]
			binary.LittleEndian.PutUint64(dst[start:], uint64(len(values))|uint64(crc32.Update(seed, crc32.IEEETable, values))<<32)
			return dst
		},
	}
}

// convert gives a finished draft the format that its name has, unless that is text or it has it already.
// The result takes the draft's own place, so a draft that is gone has still been published.
func (s *stage) convert(d entry) error {
	format := binaryfile.Named(strings.TrimPrefix(filepath.Ext(d.Name), "."))
	if format == nil {
		return nil
	}
	source, err := s.FS.OpenFile(s.path(d), os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	rows := bufio.NewReaderSize(io.NewSectionReader(source, 0, d.Size), draftBuffer)
	if head, _ := rows.Peek(binaryfile.HeadSize); binaryfile.Sniff(head) == format {
		return nil
	}
	converted := entry{Name: d.Name + ".new"}
	err = s.use(converted, func(file vfs.File) error {
		if err := file.Truncate(0); err != nil {
			return err
		}
		if err := convertRows(rows, d.Size, io.NewOffsetWriter(file, 0), format); err != nil {
			return err
		}
		return file.Sync()
	})
	if errors.Is(err, errDamaged) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return diag.Errorf("cannot go on writing to '%s': the unfinished file %s is damaged, or from a later stsql", s.Name, filepath.Base(s.path(d))).
			Hintf("put it back as it was, or drop the job and create it again")
	} else if err != nil {
		return err
	}
	source.Close() // Windows does not replace a file that is open
	if err := s.FS.Rename(s.path(converted), s.path(d)); err != nil {
		return err
	}
	return s.FS.SyncDir(s.folder)
}

var errDamaged = errors.New("the draft is damaged")

func convertRows(rows *bufio.Reader, size int64, to io.Writer, format *binaryfile.Format) error {
	const batchRows = 4096
	header, err := rows.ReadString('\n')
	if err != nil {
		return err
	}
	var fields []column.Field
	if described, ok := strings.CutPrefix(header, fmt.Sprintf("%s %d %s ", draftMagic, draftVersion, format.Name)); !ok || json.Unmarshal([]byte(described), &fields) != nil {
		return errDamaged
	}
	w, err := format.NewWriter(to, fields)
	if err != nil {
		return errDamaged // the same fields were accepted before
	}
	b, held := column.NewBatch(column.Types(fields)), 0
	var values []byte
	seed := crc32.ChecksumIEEE([]byte(header))
	for left := size - int64(len(header)); left > 0; {
		if values, err = readRow(rows, values, left, seed); err != nil {
			return err
		}
		rest := values
		for _, v := range b.Columns {
			rest = v.ReadOrdered(rest)
		}
		b.Rows, held, left = b.Rows+1, held+len(values), left-int64(rowHead+len(values))
		if b.Rows == batchRows || held >= typed.BatchBytes || left == 0 {
			if err := w.Write(b); err != nil {
				return err
			}
			b.Reset()
			held = 0
		}
	}
	return w.Close()
}

func readRow(rows io.Reader, buffer []byte, left int64, seed uint32) ([]byte, error) {
	buffer = column.Resize(buffer, rowHead)
	if _, err := io.ReadFull(rows, buffer); err != nil {
		return nil, err
	}
	size, checksum := binary.LittleEndian.Uint32(buffer), binary.LittleEndian.Uint32(buffer[4:])
	if size == 0 || int64(size) > left-rowHead {
		return nil, errDamaged
	}
	buffer = column.Resize(buffer, int(size))
	if _, err := io.ReadFull(rows, buffer); err != nil {
		return nil, err
	} else if crc32.Update(seed, crc32.IEEETable, buffer) != checksum {
		return nil, errDamaged
	}
	return buffer, nil
}
