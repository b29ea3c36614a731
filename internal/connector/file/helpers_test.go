package file

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/convert"
)

type optionMap = map[string]string

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// folder writes files, given as names and contents in turn, to a new folder.
func folder(t testing.TB, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// columns reads "a BIGINT, b VARCHAR".
func columns(list string) []column.Field {
	var fields []column.Field
	for part := range strings.SplitSeq(list, ", ") {
		if name, typeName, ok := strings.Cut(part, " "); ok {
			fields = append(fields, column.Field{Name: name, Type: must(column.ParseType(typeName, nil))})
		}
	}
	return fields
}

func showFields(fields []column.Field) string {
	var parts []string
	for _, field := range fields {
		parts = append(parts, field.Name+" "+field.Type.String())
	}
	return strings.Join(parts, ", ")
}

// row is a decoded record. A NULL is "NULL".
type row struct {
	line   int64
	values []string
	record string
	fault  error
}

func (r row) String() string {
	text := fmt.Sprintf("%d: %s", r.line, strings.Join(r.values, "|"))
	if r.fault != nil {
		text += " ! " + r.fault.Error()
	}
	return text
}

func showRows(rows []row) string {
	var lines []string
	for _, r := range rows {
		lines = append(lines, r.String())
	}
	return strings.Join(lines, "\n")
}

func decode(b connector.Block, fields []column.Field) []row {
	if b == nil {
		return nil
	}
	defer b.Release()
	batch := column.NewBatch(column.Types(fields))
	faults := b.Decode(batch)
	rows := make([]row, batch.Rows)
	for i := range rows {
		rows[i].line = batch.Origin.Lines[i]
		rows[i].record = b.Record(rows[i].line)
		for _, v := range batch.Columns {
			rows[i].values = append(rows[i].values, convert.String(v, i, time.UTC))
		}
	}
	for _, fault := range faults {
		rows[fault.Row].fault = fault.Err
	}
	return rows
}

// readAll reads every split, parking after each block.
func readAll(s *Source, request connector.Request) ([]row, error) {
	splits, err := splitsOf(s, request)
	if err != nil {
		return nil, err
	}
	var rows []row
	for _, split := range splits {
		c, err := split.Open(nil)
		if err != nil {
			return nil, err
		}
		defer c.Close()
		for last := false; !last; c.Park() {
			var b connector.Block
			if b, last, err = next(c); err != nil {
				return nil, err
			}
			decoded := decode(b, request.Fields)
			if len(decoded) > request.BatchRows {
				return nil, fmt.Errorf("a block has %d rows", len(decoded))
			}
			rows = append(rows, decoded...)
		}
	}
	return rows, nil
}

func requestOf(list string) connector.Request {
	return connector.Request{Fields: columns(list), BatchRows: 1024, Zone: time.UTC}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

func splitsOf(s *Source, request connector.Request) ([]connector.Split, error) {
	listing, err := s.List(request)
	if err != nil {
		return nil, err
	}
	defer listing.Close()
	splits, _, err := listing.Splits()
	return splits, err
}

func next(c connector.Cursor) (b connector.Block, last bool, err error) {
	b, status, err := c.Next()
	return b, status.State == connector.Ended, err
}
