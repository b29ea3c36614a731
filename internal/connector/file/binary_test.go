package file

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/format/binaryfile"
)

// countingFile has the numbers from 1 up to rows in a column n.
func countingFile(name string, rows int) string {
	fields := columns("n BIGINT")
	var file bytes.Buffer
	w, b := must(binaryfile.Named(name).NewWriter(&file, fields)), column.NewBatch(column.Types(fields))
	for n := 1; n <= rows; n++ {
		if b.Columns[0].Ints, b.Rows = append(b.Columns[0].Ints, int64(n)), b.Rows+1; n%1000 == 0 || n == rows {
			must(0, w.Write(b))
			b.Reset()
		}
	}
	must(0, w.Close())
	return file.String()
}

func TestBinaryScanResumesAfterEveryBlock(t *testing.T) {
	const rows = 150_000 // several pages, row groups and blocks
	for _, name := range []string{"parquet", "avro"} {
		dir := folder(t, "rows."+name, countingFile(name, rows))
		source, request := must(New(map[string]string{"path": "rows." + name}, dir)), requestOf("n BIGINT, _line BIGINT")
		request.BatchRows = 7001
		read := int64(0)
		for last := false; !last; {
			listing := must(source.List(request))
			splits, _, _ := listing.Splits()
			cursor := must(splits[0].Open(func() {}))
			var status connector.Status
			for i := 0; i < 2 && !last; i++ {
				var block connector.Block
				var err error
				block, status, err = cursor.Next()
				if last = status.State == connector.Ended; must(block, err) == nil {
					continue
				}
				out := column.NewBatch(column.Types(request.Fields))
				block.Decode(out)
				for row := range out.Rows {
					if read++; out.Columns[0].Ints[row] != read || out.Columns[1].Ints[row] != read {
						t.Fatalf("%s: row %d has %d, and is numbered %d", name, read, out.Columns[0].Ints[row], out.Columns[1].Ints[row])
					}
				}
				cursor.Park()
			}
			cursor.Close()
			if !last {
				request.Resume = must(listing.(connector.Saver).Save([]connector.Place{{Split: splits[0], Status: &status}}))
			}
		}
		if read != rows {
			t.Errorf("%s: got %d rows", name, read)
		}
		must(0, os.WriteFile(filepath.Join(dir, "rows."+name), []byte(countingFile(name, rows+1000)), 0o666))
		_, err := source.List(request)
		wantError(t, err, "cannot go on reading")
	}
}

func TestBinaryIsNotReadFromAPipe(t *testing.T) {
	for _, name := range []string{"parquet", "avro"} {
		for _, options := range []map[string]string{nil, {"format": name}} {
			source := must(NewStdin(options, NewInput(bytes.NewBufferString(countingFile(name, 3)))))
			_, err := source.Infer(nil)
			wantError(t, err, name+" cannot be followed or piped")
		}
	}
}
