package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/format"
	"stsql/internal/format/binaryfile"
	"stsql/internal/format/output"
	"stsql/internal/vfs"
	"stsql/parser/ast"
	"stsql/planner"
)

// copy writes a query's result to a file. The file appears whole or not at all.
func (s *Session) copy(ctx context.Context, statement *ast.Copy, out Output) error {
	if statement.Path == nil {
		return diag.At(statement.Pos, "COPY TO STDOUT is for the clients of a server").Hintf("run the query itself, with --format csv").OfKind(diag.Unsupported)
	}
	if emit := statement.Query.Emit; emit != nil {
		return diag.At(emit.Pos, "COPY cannot have EMIT, since its file appears only when it is whole").
			Hintf(`to write rows as they come, redirect the output of stsql -c "SELECT … EMIT FINAL"`)
	}
	format, err := copyFormat(statement)
	if err != nil {
		return err
	}
	path := resolve(s.scripts.Dir, statement.Path.Text)
	if err := s.confinementOf(s.origin()).checkWritable(path); err != nil {
		return diag.Locate(err, statement.Path.Pos)
	}
	plan, err := planner.Query(s.environment(ctx), statement.Query)
	if err != nil {
		return err
	}
	s.warnBefore(plan, out)
	err = replaceFile(path, func(f *os.File) error {
		var w io.Writer = f
		compressor := output.NewCompressor(strings.ToLower(filepath.Ext(statement.Path.Text)))
		if compressor != nil {
			compressor.Reset(f)
			w = compressor
		}
		rows, err := newFileWriter(format, w, plan.Fields, s.settings.zone)
		if err != nil {
			return diag.Locate(err, statement.Pos)
		} else if err = s.runAndWarn(ctx, plan, rows, out); err != nil || compressor == nil {
			return err
		}
		return compressor.Close()
	})
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return diag.At(statement.Path.Pos, "cannot write %s: %v", statement.Path.Text, failure.Err)
	}
	return err
}

func newFileWriter(name string, to io.Writer, fields []column.Field, zone *time.Location) (format.Writer, error) {
	if binary := binaryfile.Named(name); binary != nil {
		return binary.NewWriter(to, fields)
	}
	return output.New(name, to, fields, zone)
}

func copyFormat(statement *ast.Copy) (string, error) {
	format := ""
	for _, option := range statement.Options {
		switch name := option.Name.Text; {
		case name == "format":
			format = strings.ToLower(option.Value)
		case name != "header" || !strings.EqualFold(option.Value, "true"):
			return "", diag.At(option.Name.Pos, "COPY does not support %s = %s", name, option.Value).Hintf("its one option is format; CSV always has a header")
		}
	}
	name := strings.ToLower(statement.Path.Text)
	for _, suffix := range output.Compressions {
		name = strings.TrimSuffix(name, suffix)
	}
	switch suffix := strings.TrimPrefix(filepath.Ext(name), "."); {
	case slices.Contains([]string{"bz2", "xz", "zip"}, suffix):
		return "", diag.At(statement.Path.Pos, "writing .%s files is not supported yet", suffix)
	case format != "":
		return format, nil
	case suffix == "ndjson":
		return "jsonl", nil
	case slices.Contains([]string{"csv", "tsv", "json", "jsonl", "parquet", "avro"}, suffix):
		return suffix, nil
	}
	return "", diag.At(statement.Path.Pos, "cannot tell a format from the name %s", statement.Path.Text).
		Hintf("end it in .csv, .tsv, .jsonl, .parquet or .avro, or add WITH (format = 'csv')")
}

// replaceFile has write fill a hidden file, which then takes the place of path.
// A pipe, a device or an open descriptor is written directly, even if a file is behind it.
func replaceFile(path string, write func(*os.File) error) error {
	if f, ok := map[string]*os.File{"/dev/stdout": os.Stdout, "/dev/stderr": os.Stderr}[path]; ok {
		return write(f)
	}
	existing, err := os.Stat(path)
	if err == nil && (!existing.Mode().IsRegular() || strings.HasPrefix(path, "/dev/fd/")) {
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		return cmp.Or(write(f), f.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := fs.FileMode(0o666)
	if err == nil {
		mode = existing.Mode().Perm()
	}
	draft := filepath.Join(filepath.Dir(path), ".stsql-"+rand.Text())
	f, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft) }() // there is nothing left to remove after the rename
	if err := cmp.Or(write(f), f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := vfs.OS.Rename(draft, path); err != nil {
		return err
	}
	return vfs.OS.SyncDir(filepath.Dir(path))
}
