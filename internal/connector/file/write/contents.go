package write

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"stsql/internal/diag"
	"stsql/internal/format/csv"
)

const endingBytes = 64

// ending is enough of a file to notice that another has written to it.
type ending struct {
	Size int64  `json:"size"`
	Last []byte `json:"last,omitempty"`
}

func endingOf(file io.ReaderAt, size int64) (ending, error) {
	e := ending{size, make([]byte, min(size, endingBytes))}
	_, err := io.ReadFull(io.NewSectionReader(file, size-int64(len(e.Last)), endingBytes), e.Last)
	return e, err
}

// isIn reports whether a file, which may go on, has the ending in its place.
func (e ending) isIn(file io.ReaderAt) bool {
	found, err := endingOf(file, e.Size)
	return err == nil && bytes.HasSuffix(found.Last, e.Last)
}

// bytes returns all that the addition writes, given its draft.
func (a *addition) bytes(rows io.ReaderAt, size int64) io.Reader {
	return io.MultiReader(bytes.NewReader(a.Lead), io.NewSectionReader(rows, 0, size))
}

// startsWith reports whether found could be what a crash has left of writing planned, which is no
// shorter. Where a power cut has lost a write there are zeros.
func startsWith(planned, found io.Reader) (bool, error) {
	var want, got [4096]byte
	for {
		n, err := found.Read(got[:])
		if _, err := io.ReadFull(planned, want[:n]); err != nil {
			return false, err
		}
		for i, c := range got[:n] {
			if c != want[i] && c != 0 {
				return false, nil
			}
		}
		if errors.Is(err, io.EOF) {
			return true, nil
		} else if err != nil {
			return false, err
		}
	}
}

// checkHeader refuses a file under whose header the rows would be read as other columns.
func checkHeader(s *Sink, file io.ReaderAt, size int64, header []byte) error {
	if header == nil {
		return nil
	}
	const slack = 4096 // for spaces, quotes and blank lines
	head := make([]byte, min(size, int64(len(header))+slack))
	if _, err := io.ReadFull(io.NewSectionReader(file, 0, size), head); err != nil {
		return err
	}
	dialect := csv.Dialect{Syntax: csv.Syntax{Delimiter: s.Delimiter}}
	want, _ := csv.ReadHeader(header, dialect)
	found, _ := csv.ReadHeader(bytes.TrimPrefix(head, []byte("\uFEFF")), dialect)
	if slices.EqualFunc(found.Names, want.Names, strings.EqualFold) {
		return nil
	}
	return diag.Errorf("cannot append to '%s': its header is %s, and the stream's columns are %s",
		s.Name, diag.Quote(strings.Join(found.Names, string(s.Delimiter))), diag.List(want.Names)).
		Hintf("declare the file's columns in its order, and its delimiter if that is not the usual one; or write to a new file")
}
