// Package parquet reads and writes Parquet files.
//
// The library gives the structures of footers and page headers. Pages are decoded here, straight into
// vectors and within bounds: the library's decoders allocate whatever a damaged page claims.
package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/parquet-go/parquet-go/format"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/format/typed"
)

// Magic is how a file starts and ends.
const Magic = "PAR1"

const (
	maxFooter = 64 << 20
	// nestedStep is how many rows with nested values are read between two looks at the size of a batch.
	nestedStep = 8
)

// unsupportedError is about a file that may well be sound.
type unsupportedError struct{ error }

type reader struct {
	file io.ReaderAt
	// end is where the footer starts.
	end    int64
	groups []format.RowGroup
	rows   int64
	fields []column.Field
	nodes  []*node

	columns []int
	zone    *time.Location
	// The next row is in the group that starts at row first, or in a later one. Started says that the leaves are at it.
	row, first int64
	group      int
	started    bool
}

// Open reads a file's footer.
func Open(file io.ReaderAt, size int64) (typed.Reader, error) {
	footer, err := readFooter(file, size)
	if err != nil {
		return nil, err
	}
	r := &reader{file: file, end: size - 8 - int64(len(footer))}
	if err := r.readMetadata(footer); err != nil {
		return nil, explain("its footer", err)
	}
	return r, nil
}

func readFooter(file io.ReaderAt, size int64) ([]byte, error) {
	var head [4]byte
	var tail [8]byte
	if size < int64(len(head)+len(tail)) {
		return nil, diag.Errorf("it is too short to be a Parquet file").Hintf(cutHint)
	}
	_, err := file.ReadAt(head[:], 0)
	if err == nil {
		_, err = file.ReadAt(tail[:], size-int64(len(tail)))
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	switch {
	case err != nil:
		return nil, err
	case string(head[:]) == "PARE":
		return nil, diag.Errorf("encrypted Parquet is not supported")
	case string(head[:]) != Magic:
		return nil, diag.Errorf("it is not a Parquet file, since it does not start like one")
	case string(tail[4:]) != Magic || length > size-int64(len(head)+len(tail)):
		return nil, diag.Errorf("it is cut short, since it does not end with a footer").Hintf(cutHint)
	case length > maxFooter:
		return nil, diag.Errorf("its footer takes more than %d MB, which is the limit", maxFooter>>20)
	}
	footer := make([]byte, length)
	_, err = file.ReadAt(footer, size-int64(len(tail))-length)
	return footer, err
}

const cutHint = "it may still be being written; if not, copy it again"

func (r *reader) readMetadata(footer []byte) error {
	var meta format.FileMetaData
	if _, err := unmarshal(footer, &meta); err != nil {
		return err
	} else if len(meta.Schema) > typed.MaxMembers {
		return unsupportedError{fmt.Errorf("its schema has more than %d parts", typed.MaxMembers)}
	}
	schema := schemaReader{rest: meta.Schema}
	root, err := schema.read(nil, 0)
	if err != nil {
		return err
	} else if len(root.leaves) == 0 {
		return unsupportedError{errors.New("it has no columns")}
	}
	r.groups = meta.RowGroups
	r.nodes, r.fields = fieldsOf(root)
	for _, group := range r.groups {
		if r.rows += group.NumRows; group.NumRows < 0 || r.rows < 0 || len(group.Columns) != len(root.leaves) {
			return errMalformed
		}
		for i, l := range root.leaves {
			chunk := &group.Columns[i]
			if meta := &chunk.MetaData; chunk.CryptoMetadata.Value == nil && (meta.Type != l.kind || meta.NumValues < group.NumRows) {
				return errMalformed
			}
		}
	}
	return nil
}

// explain words the trouble with a part of the file. It leaves that of the file system as it is.
func explain(part string, err error) error {
	if _, worded := errors.AsType[*diag.Error](err); worded {
		return err
	} else if _, unsupported := errors.AsType[unsupportedError](err); unsupported {
		return diag.Errorf("%s: %v", part, err).Hintf("write the file again with its writer's usual settings")
	}
	return diag.Errorf("%s is unreadable: %v", part, err).Hintf("the file is damaged; copy or write it again")
}

func (r *reader) Fields() []column.Field { return r.fields }

func (r *reader) Select(columns []int, zone *time.Location) { r.columns, r.zone = columns, zone }

// MoveTo only goes forwards.
func (r *reader) MoveTo(row int64) {
	r.row, r.started = row, false
	for _, c := range r.columns {
		for _, l := range r.nodes[c].leaves {
			l.leafState = leafState{}
		}
	}
}

func (r *reader) Progress() int64 {
	return int64(float64(r.end) * float64(r.row) / float64(max(r.rows, 1)))
}

func (r *reader) Read(out *column.Batch, limit int) (faults []column.Fault, err error) {
	for r.group < len(r.groups) && r.row >= r.first+r.groups[r.group].NumRows {
		r.first, r.group, r.started = r.first+r.groups[r.group].NumRows, r.group+1, false
	}
	if r.group == len(r.groups) {
		return nil, nil
	}
	if !r.started {
		if err := r.eachLeaf(r.start); err != nil {
			return nil, err
		}
		r.started = true
	}
	left := r.first + r.groups[r.group].NumRows - r.row
	for limit = int(min(int64(limit), left)); out.Rows < limit && out.Bytes() < typed.BatchBytes; {
		if faults, err = r.step(out, limit-out.Rows, faults); err != nil {
			return nil, err
		}
	}
	if r.row += int64(out.Rows); int64(out.Rows) < left {
		return faults, nil
	}
	return faults, r.eachLeaf(func(l *leaf) error {
		if l.hasMore() {
			return errLevels
		}
		return nil
	})
}

// start moves a leaf to the next row.
func (r *reader) start(l *leaf) error {
	l.zone, l.entries, l.at, l.dictionary = r.zone, l.entries[:0], 0, values{}
	if err := l.pages.start(r.file, r.end, &r.groups[r.group].Columns[l.index]); err != nil {
		return err
	}
	return l.skip(r.row - r.first)
}

func (r *reader) eachLeaf(action func(*leaf) error) error {
	for _, c := range r.columns {
		for _, l := range r.nodes[c].leaves {
			if err := action(l); err != nil {
				return r.explain(c, err)
			}
		}
	}
	return nil
}

func (r *reader) explain(c int, err error) error {
	return explain(fmt.Sprintf("the column %s in row group %d", r.fields[c].Name, r.group+1), err)
}

// step adds as many rows to out, up to n, as the current page of every flat column has.
func (r *reader) step(out *column.Batch, n int, faults []column.Fault) ([]column.Fault, error) {
	for _, c := range r.columns {
		if node := r.nodes[c]; !node.isFlat() {
			n = min(n, nestedStep)
		} else if err := node.leaves[0].need(); err != nil {
			return nil, r.explain(c, err)
		} else {
			n = node.leaves[0].available(n)
		}
	}
	for i, c := range r.columns {
		node, known := r.nodes[c], len(faults)
		if node.isFlat() {
			faults = node.leaves[0].read(out.Columns[i], n, faults)
		} else {
			a := assembly{zone: r.zone}
			for row := out.Rows; row < out.Rows+n; row++ {
				if fault := a.row(out.Columns[i], node); a.err != nil {
					return nil, r.explain(c, a.err)
				} else if fault != nil {
					faults = append(faults, column.Fault{Row: row, Err: fault})
				}
			}
		}
		for k := known; k < len(faults); k++ {
			faults[k].Err = typed.InColumn(r.fields[c].Name, faults[k].Err)
		}
	}
	out.Rows += n
	return faults, nil
}
