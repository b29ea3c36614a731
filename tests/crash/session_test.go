package crash

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/format"
	"stsql/internal/vfs"
	"stsql/parser"
)

const dataFolder, outputFolder = "/data", "/out"

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// session is an engine whose data folder and output are on one simulated disk.
type session struct {
	*engine.Session
	t    *testing.T
	disk *vfs.Mem
	// warnings are those of the last script.
	warnings []string
}

func open(t *testing.T, disk *vfs.Mem, now clock.Clock, parallelism int) (*session, error) {
	opened, err := engine.Open(engine.Config{
		Clock: now, Dir: "/", Data: dataFolder, DataFS: disk, OutputFS: disk, Settings: map[string]string{"parallelism": strconv.Itoa(parallelism)},
	})
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { opened.Close() })
	return &session{Session: opened, t: t, disk: disk}, nil
}

func mustOpen(t *testing.T, disk *vfs.Mem, now clock.Clock, parallelism int) *session {
	t.Helper()
	s, err := open(t, disk, now, parallelism)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// try runs a script up to its first error, and returns the rows that it gives, sorted.
func (s *session) try(script string) ([]string, error) {
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
	defer cancel()
	var out output
	for _, text := range parser.Split(&diag.Source{Text: script}) {
		statement, err := parser.Parse(text)
		if err == nil {
			err = s.Execute(ctx, statement, &out)
		}
		if err != nil {
			return nil, fmt.Errorf("%.80s: %w", script, err)
		}
	}
	s.warnings = out.warnings
	return slices.Sorted(slices.Values(out.lines)), nil
}

func (s *session) run(script string) []string {
	s.t.Helper()
	rows, err := s.try(script)
	if err != nil {
		s.t.Fatal(err)
	}
	return rows
}

// settle waits until every job that can has caught up.
func (s *session) settle() {
	s.t.Helper()
	for _, job := range s.run("SELECT name FROM sys.jobs WHERE state IN ('running', 'retrying')") {
		s.run("WAIT FOR JOB " + job)
	}
}

// output keeps what statements give.
type output struct{ lines, warnings []string }

func (o *output) Rows(engine.Result) format.Writer { return o }

func (o *output) Write(b *column.Batch) error {
	cells := make([]string, len(b.Columns))
	for row := range b.Rows {
		for i, v := range b.Columns {
			cells[i] = convert.String(v, row, time.UTC)
		}
		o.lines = append(o.lines, strings.Join(cells, " | "))
	}
	return nil
}

func (o *output) Text(text string) error {
	o.lines = append(o.lines, text)
	return nil
}

func (o *output) Warn(message string) { o.warnings = append(o.warnings, message) }
func (*output) Flush() error          { return nil }
func (*output) Close() error          { return nil }

// filesUnder returns the contents of all files in and below a folder, by path.
func filesUnder(t *testing.T, disk vfs.FS, folder string) map[string]string {
	t.Helper()
	files := map[string]string{}
	if _, err := disk.Stat(folder); errors.Is(err, fs.ErrNotExist) {
		return files
	}
	entries, err := disk.ReadDir(folder)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if entry.IsDir() {
			maps.Copy(files, filesUnder(t, disk, path))
			continue
		}
		data, err := vfs.ReadFile(disk, path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			t.Fatal(err)
		}
		files[path] = string(data)
	}
	return files
}

// difference describes how two sorted lists differ. It is empty if they do not.
func difference(got, want []string) string {
	if slices.Equal(got, want) {
		return ""
	}
	surplus := map[string]int{}
	for _, line := range got {
		surplus[line]++
	}
	for _, line := range want {
		surplus[line]--
	}
	var found []string
	for _, line := range slices.Sorted(maps.Keys(surplus)) {
		if surplus[line] != 0 {
			found = append(found, fmt.Sprintf("%+d × %.200s", surplus[line], line))
		}
	}
	return fmt.Sprintf("%d lines differ:\n%s", len(found), strings.Join(found[:min(len(found), 8)], "\n"))
}

// load returns a disk that holds some files.
func load(t *testing.T, files map[string]string) *vfs.Mem {
	t.Helper()
	disk := vfs.NewMem()
	for path, text := range files {
		if err := errors.Join(disk.MkdirAll(filepath.Dir(path), 0o700), vfs.WriteFile(disk, path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return disk
}
