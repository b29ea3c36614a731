package tests

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/connector/external"
	"stsql/internal/connector/file"
	"stsql/internal/diag"
	"stsql/internal/sqltest"
)

// runWriting runs a test that writes files, which go into dir.
func runWriting(t *testing.T, name, dir string, options sqltest.Options, replacements ...string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	options.Chaos = true
	result, err := sqltest.Run(t.Context(), &diag.Source{Name: name, Text: strings.NewReplacer(replacements...).Replace(string(text))}, dir, options)
	report(t, result, err)
}

func TestFileTables(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "prices"), 0o755); err != nil {
		t.Fatal(err)
	}
	runWriting(t, "file_tables.sql", dir, sqltest.Options{})
}

func TestServerTables(t *testing.T) {
	for _, lookup := range []string{"preload", "on_demand"} {
		t.Run(lookup, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			runWriting(t, "server_tables.sql", dir, sqltest.Options{Driver: func(options map[string]string, layout external.Layout) (external.Table, error) {
				return fakeServer{dir, options["table"] + ".csv", layout}, nil
			}}, "$lookup", "lookup = '"+lookup+"'")
		})
	}
}

// fakeServer has a table in a file, so that a test can change it. It is down while state.csv says so.
type fakeServer struct {
	dir, name string
	layout    external.Layout
}

func (f fakeServer) Describe() string { return "fake " + f.name }
func (f fakeServer) Close()           {}

func (f fakeServer) Scan(ctx context.Context, emit func(*column.Batch) error) error {
	if state, _ := os.ReadFile(filepath.Join(f.dir, "state.csv")); strings.Contains(string(state), "down") {
		return diag.Passing(errors.New("the server is down"))
	}
	source, err := file.New(map[string]string{"path": f.name}, f.dir)
	if err != nil {
		return err
	}
	source.Declare(f.layout.Fields)
	origin, err := source.AsTable(nil)
	if err != nil {
		return err
	}
	reader, err := origin.Open(connector.Request{Fields: f.layout.Fields, BatchRows: 2})
	if err != nil {
		return err
	}
	defer reader.Close()
	_, err = reader.Read(ctx, emit)
	return err
}

// Fetch gives more rows than were asked for, as it may.
func (f fakeServer) Fetch(ctx context.Context, _ *column.Batch) (*column.Batch, error) {
	return f.layout.Collect(func(emit func(*column.Batch) error) error { return f.Scan(ctx, emit) })
}
