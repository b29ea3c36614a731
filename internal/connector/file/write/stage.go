package write

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/zeebo/xxh3"

	"stsql/internal/diag"
	"stsql/internal/vfs"
)

const draftSuffix = ".draft"

// stage is the folder of a writer's drafts.
type stage struct {
	*Sink
	folder string
	// tag is in the names of this writer's files, and of no other's.
	tag string
}

func newStage(s *Sink, folder, id string) *stage {
	return &stage{s, folder, fmt.Sprintf("-%016x.", xxh3.HashString(id))}
}

// latestNow is the latest time that this process has put in a name.
var latestNow atomic.Int64

// stampAfter returns the time for a writer's next name. Files sort in the order that they were begun, even where the clock is coarse.
func stampAfter(previous int64) int64 {
	for {
		before := latestNow.Load()
		if now := max(before+1, time.Now().UnixMicro()); latestNow.CompareAndSwap(before, now) {
			return max(previous+1, now)
		}
	}
}

// newName returns the name for a file of a time in microseconds.
func (s *stage) newName(stamp int64) string {
	digits := time.UnixMicro(stamp).UTC().Format("20060102T150405.000000")
	return strings.Replace(digits, ".", "-", 1) + s.tag + s.Suffix
}

var publishedName = regexp.MustCompile(`^\d{8}T\d{6}-\d{6}-[0-9a-f]{16}\.(csv|tsv|jsonl|raw)(\.gz|\.zst)?$`)

// IsPublished reports whether a file is named like those of a sink, whose rows are new even if they
// are the same as another file's.
func IsPublished(path string) bool { return publishedName.MatchString(filepath.Base(path)) }

func (s *stage) path(d entry) string { return filepath.Join(s.folder, "."+d.Name+draftSuffix) }

// check fails unless a draft is there with at least d.Size bytes.
func (s *stage) check(d entry) error {
	info, err := s.FS.Stat(s.path(d))
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() < d.Size {
		return diag.Errorf("cannot go on writing to '%s': the unfinished file %s has been removed or cut short", s.Name, filepath.Base(s.path(d))).
			Hintf("put it back, or drop the job and create it again; a consumer has to leave the names that start with a dot alone")
	}
	return err
}

// open creates a draft that has no bytes yet, and checks any other.
func (s *stage) open(d entry) (vfs.File, error) {
	flags := os.O_RDWR
	if d.Size == 0 {
		flags |= os.O_CREATE
		// A consumer may have removed the folder with all that was in it.
		if err := s.FS.MkdirAll(s.folder, folderMode); err != nil {
			return nil, err
		}
	} else if err := s.check(d); err != nil {
		return nil, err
	}
	return s.FS.OpenFile(s.path(d), flags, fileMode)
}

// use opens a draft for one action.
func (s *stage) use(d entry, action func(vfs.File) error) error {
	file, err := s.open(d)
	if err != nil {
		return err
	}
	return cmp.Or(action(file), file.Close())
}

// cutBack drops what a draft has beyond its committed length.
func (s *stage) cutBack(d entry) error {
	return s.use(d, func(file vfs.File) error {
		if err := file.Truncate(d.Size); err != nil {
			return err
		}
		return file.Sync()
	})
}

// has reports whether a draft is still there, and so has not been published.
func (s *stage) has(d entry) (bool, error) {
	_, err := s.FS.Stat(s.path(d))
	return err == nil, unlessMissing(err)
}

// sweep removes this writer's drafts, but for those to keep.
func (s *stage) sweep(keep []entry) error {
	kept := make(map[string]bool, len(keep))
	for _, d := range keep {
		kept[s.path(d)] = true
	}
	children, err := s.FS.ReadDir(s.folder)
	if err != nil {
		return unlessMissing(err)
	}
	for _, child := range children {
		name := child.Name()
		if path := filepath.Join(s.folder, name); name[0] == '.' && strings.Contains(name, s.tag) && strings.HasSuffix(name, draftSuffix) && !kept[path] {
			if err := unlessMissing(s.FS.Remove(path)); err != nil {
				return err
			}
		}
	}
	return s.FS.SyncDir(s.folder) // there may be no later writer to sweep again
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
