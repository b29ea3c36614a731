// Package write is the exactly-once sink of a folder or of one file.
//
// Rows go to drafts: hidden files in the folder, or beside the one file. A checkpoint syncs them and
// commits a ledger of their lengths. Publishing renames a finished draft into place, or appends it to
// the one file and removes it. Either way a draft that is gone has been published, so recovery need not
// find the published rows, which a consumer may have taken.
package write

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"stsql/internal/diag"
	"stsql/internal/format/binaryfile"
	"stsql/internal/sink"
	"stsql/internal/vfs"
)

// Sink says where and how rows are written.
type Sink struct {
	FS vfs.FS
	// Name is the path as the user wrote it, and Path is for FS.
	Name, Path string
	// OneFile says that the path is a file to append to, unless a folder is found there.
	OneFile bool
	// Suffix ends the names of a folder's files.
	Suffix string
	// Delimiter is 0 for JSON Lines and raw lines.
	Delimiter       byte
	NoHeader, IsRaw bool
	// Binary is nil for text.
	Binary *binaryfile.Format
	Layout
}

// Layout says how a folder's rows are divided among files, and stored there. Each field may be zero.
type Layout struct {
	RollSize     int64
	RollInterval time.Duration
	PartitionBy  []string
	Compression  string
}

// Option returns the name of an option that is set, or "".
func (l Layout) Option() string {
	switch {
	case l.RollSize > 0:
		return "roll_size"
	case l.RollInterval > 0:
		return "roll_interval"
	case len(l.PartitionBy) > 0:
		return "partition_by"
	case l.Compression != "":
		return "compression"
	}
	return ""
}

// destination is the way from a finished draft to where readers look.
type destination interface {
	// recover publishes what an earlier writer has left, and checks that writing can go on.
	recover() error
	// plan adds to a ledger that is about to be committed what publishing it will need.
	plan(next *entries) error
	// publish delivers the finished drafts of the committed ledger, unless they are gone.
	publish() error
	close()
}

// Open implements sink.Sink.
func (s *Sink) Open(_ context.Context, request sink.Request) (sink.Writer, error) {
	oneFile, err := s.isOneFile()
	if err != nil {
		return nil, err
	}
	if len(request.Key) > 0 {
		return nil, diag.Errorf("cannot write a table to '%s', since rows in files cannot be updated", s.Name).
			Hintf("declare it with CREATE STREAM, or write to a table that has no connector")
	}
	w, err := newWriter(s, request)
	if err != nil {
		return nil, err
	}
	folder := s.Path
	if oneFile {
		folder = filepath.Dir(s.Path)
	}
	if err := s.FS.MkdirAll(folder, folderMode); err != nil {
		return nil, s.explain(err)
	}
	w.stage = newStage(s, folder, request.ID)
	if oneFile {
		w.destination, err = newAppender(w.stage, w.ledger, w.records.Header)
	} else {
		w.header, w.destination = w.records.Header, &renamer{w.stage, w.ledger}
	}
	if err != nil {
		return nil, err
	}
	if err := w.recover(); err != nil {
		w.destination.close()
		return nil, s.explain(err)
	}
	return w, nil
}

func (s *Sink) isOneFile() (bool, error) {
	info, err := s.FS.Stat(s.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return false, s.explain(err)
	case info.IsDir():
		return false, nil
	case !info.Mode().IsRegular():
		return false, diag.Errorf("cannot write to '%s', since a pipe or a device cannot be written exactly once", s.Name).
			Hintf("give a folder or a regular file; or run a SELECT, and redirect what it prints")
	case !s.OneFile:
		return false, diag.Errorf("cannot write to '%s': it is a file, but its name stands for a folder", s.Name).
			Hintf("to append to one file, end its name with .csv, .tsv or .jsonl")
	}
	if option := s.Option(); s.OneFile && option != "" {
		return false, diag.Errorf("the option %s needs a folder, and '%s' is one file", option, s.Name).
			Hintf("give a path that has no suffix, and the option format")
	}
	return s.OneFile, nil
}

// The umask narrows these.
const (
	fileMode   = 0o666
	folderMode = 0o777
)

// lasting are the failures that waiting does not cure.
var lasting = []error{fs.ErrPermission, syscall.ENOTDIR, syscall.EISDIR, syscall.ENAMETOOLONG, syscall.EROFS, syscall.EINVAL, syscall.ELOOP}

// explain words a failure of the file system. It returns any other error, and nil, as it is.
func (s *Sink) explain(err error) error {
	if _, worded := errors.AsType[*diag.Error](err); worded || err == nil {
		return err
	}
	cause := err
	for errors.Unwrap(cause) != nil {
		cause = errors.Unwrap(cause)
	}
	worded := diag.Errorf("cannot write to '%s': %v", s.Name, cause)
	if errors.Is(err, syscall.EXDEV) {
		return worded.Hintf("the folder of a partition is a link to another file system, or a mount point; make it a plain folder")
	}
	if slices.ContainsFunc(lasting, func(kind error) bool { return errors.Is(err, kind) }) {
		return worded.Hintf("check the path and its permissions")
	}
	return diag.Passing(worded.Hintf("check that the disk has free space"))
}
