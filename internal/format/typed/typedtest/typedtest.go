// Package typedtest reads whole files for the tests of formats with a schema.
package typedtest

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/format/typed"
)

// Opener is a format's Open.
type Opener func(io.ReaderAt, int64) (typed.Reader, error)

// maxRows ends the reading of a small file that claims very many.
const maxRows = 10_000

// Read returns the types of a file's columns, and then its rows from one on, each as its values with bars
// between them or as its fault. Times with no zone are taken to be an hour ahead of UTC, in which all are shown.
func Read(open Opener, file []byte, from int64) (lines []string, _ error) {
	r, err := open(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, err
	}
	types, all := column.Types(r.Fields()), make([]int, len(r.Fields()))
	for i := range all {
		all[i] = i
	}
	r.Select(all, time.FixedZone("", 3600))
	r.MoveTo(from)
	for lines = []string{fmt.Sprint(types)}; len(lines) < maxRows; {
		b := column.NewBatch(types)
		faults, err := r.Read(b, 7)
		if err != nil || b.Rows == 0 {
			return lines, err
		}
		first := len(lines)
		for row := range b.Rows {
			var values []string
			for _, v := range b.Columns {
				values = append(values, convert.String(v, row, time.UTC))
			}
			lines = append(lines, strings.Join(values, "|"))
		}
		for _, fault := range column.FirstFaults(faults) {
			lines[first+fault.Row] = diag.From(fault.Err).Message
		}
	}
	return lines, nil
}

// Expect checks what Read gives from each row on.
func Expect(t *testing.T, open Opener, file []byte, types string, rows ...string) {
	t.Helper()
	for from := range len(rows) + 1 {
		got, err := Read(open, file, int64(from))
		if want := append([]string{types}, rows[from:]...); err != nil || !slices.Equal(got, want) {
			t.Fatalf("from row %d: %v\ngot\n%s\nwant\n%s", from, err, strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	}
}

// Fuzz checks that any file is read or refused, and that it has the same rows when it is read from its second.
func Fuzz(f *testing.F, open Opener) {
	f.Fuzz(func(t *testing.T, file []byte) {
		all, err := Read(open, file, 0)
		if err != nil || len(all) < 2 || len(all) >= maxRows {
			return
		}
		if rest, err := Read(open, file, 1); err != nil || !slices.Equal(rest[1:], all[2:]) {
			t.Errorf("got %q and %v after the first of %q", rest, err, all)
		}
	})
}
