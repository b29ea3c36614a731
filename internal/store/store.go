// Package store keeps a session's keys and files, and changes them in atomic, durable transactions.
//
// Small values are in a manifest. Bulk goes in append-only files of frames, whose committed lengths
// are in the manifest too. A commit syncs its files and then appends one record to the manifest and
// syncs that; whatever lies past a committed length does not count.
//
// # Formats
//
// The folder holds LOCK, MANIFEST and the data files, such as 00000007.data. Numbers are
// little-endian. A checksum is a CRC-32C that starts from the value in its brackets.
//
//	LOCK       the line "stsql lock 1", and one that says who has the folder or had it last
//	data file  "stsqldat", version u32, the file's number u64, frames
//	MANIFEST   "stsqlman", version u32, two seals, frames that each hold a record
//	frame      length u32, checksum(file's number + offset) of the length and the payload u32, payload
//	seal       length u64, checksum(1) of it u32
//	record     changes, which apply in order
//	change     kind u8, name length uvarint, name, value length uvarint, value, number uvarint
//
// Offsets and lengths count from the first frame, and the manifest's number is 0. The kinds of change
// are 'p' to put a key's JSON value, 'd' to delete a key, 'k' to keep a file at the length in number,
// 'r' to remove a file, and 'n' for the highest number that a file has had. A file's name ends in its
// number, in 16 hexadecimal digits.
//
// A seal says how much of the manifest is known to be synced. After each commit the older of the two
// is overwritten, and is synced with the next. So what is bad or missing before the higher seal is
// damage, and is refused; only a last record after it can be a torn write, and is dropped.
package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"stsql/internal/diag"
	"stsql/internal/vfs"
)

// Store is safe for concurrent use. Its locks are taken in the order of its fields.
type Store struct {
	fsys vfs.FS
	dir  string
	lock io.Closer // nil if the store is volatile

	turn sync.Mutex // held while a transaction takes effect

	logMu    sync.Mutex
	manifest *manifest // nil if the store is volatile
	garbage  []string  // paths to delete once the manifest is sure not to name them

	mu       sync.RWMutex // what is committed changes under logMu too
	contents contents
	files    map[string]*File // the committed ones and the new

	lastFile     atomic.Int64 // the highest number of a file
	handles      atomic.Int64 // how many data files are open for writing
	folderFaults atomic.Int64 // how often a sync of the folder has failed
	closed       atomic.Bool
}

var (
	errClosed     = errors.New("the data store is closed")
	errFolderSync = errors.New("the folder could not be synced")
)

func newStore(fsys vfs.FS, dir string) *Store {
	return &Store{fsys: fsys, dir: dir, contents: newContents(), files: map[string]*File{}}
}

// NewVolatile returns an empty store that is all in memory.
func NewVolatile() *Store { return newStore(vfs.NewMem(), ".") }

// Durable reports whether what is committed outlasts the store.
func (s *Store) Durable() bool { return s.lock != nil }

// Close waits for a commit that is under way and lets go of the folder. No later one succeeds.
func (s *Store) Close() error {
	s.turn.Lock()
	defer s.turn.Unlock()
	if s.closed.Swap(true) {
		return nil
	}
	s.mu.RLock()
	files := slices.Collect(maps.Values(s.files))
	s.mu.RUnlock()
	for _, f := range files {
		f.retire()
	}
	if !s.Durable() {
		return nil
	}
	s.logMu.Lock()
	defer s.logMu.Unlock()
	err := s.settle()
	return diskError(errors.Join(err, s.manifest.close(), s.lock.Close()))
}

// Get decodes the committed value of a key, which is JSON.
func (s *Store) Get(key string, into any) (found bool, err error) {
	s.mu.RLock()
	value, found := s.contents.values[key]
	s.mu.RUnlock()
	if !found {
		return false, nil
	}
	if err := json.Unmarshal(value, into); err != nil {
		return true, damaged(s.path(manifestName), "the value of %s cannot be read: %v", key, err)
	}
	return true, nil
}

// Keys returns the committed keys that start with prefix, sorted.
func (s *Store) Keys(prefix string) []string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return under(s.contents.values, prefix)
}

// Files returns the names of the committed files under prefix, sorted. Those that were created with
// the same prefix come in the order of their creation.
func (s *Store) Files(prefix string) []string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return under(s.contents.lengths, prefix)
}

func under[V any](entries map[string]V, prefix string) (names []string) {
	for name := range entries {
		if strings.HasPrefix(name, prefix) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Create returns a new file whose name starts with prefix. Unless a commit keeps it, it goes with
// Discard or at the next Open.
func (s *Store) Create(prefix string) (*File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed.Load() {
		return nil, errClosed
	}
	number := s.lastFile.Add(1)
	return s.addFile(fmt.Sprintf("%s%0*x", prefix, numberDigits, number), number), nil
}

// File returns a committed file. It is the same File each time, so what has been appended since its
// last commit is still there, until Rewind.
func (s *Store) File(name string) (*File, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if _, committed := s.contents.lengths[name]; !committed {
		return nil, diag.Errorf("the data store has no file %s", name)
	}
	return s.files[name], nil
}

func (s *Store) addFile(name string, number int64) *File {
	f := &File{store: s, name: name, number: number, path: s.path(fmt.Sprintf("%08d%s", number, dataSuffix))}
	s.files[name] = f
	return f
}

func (s *Store) path(name string) string { return filepath.Join(s.dir, name) }

func (s *Store) syncFolder() error {
	err := s.fsys.SyncDir(s.dir)
	if err != nil {
		s.folderFaults.Add(1)
	}
	return err
}

// settle makes the manifest say what memory does, if a failed write has left that in doubt, and only
// then deletes the files that are no longer wanted. The caller holds logMu.
func (s *Store) settle() error {
	if s.Durable() && s.manifest.inDoubt {
		if err := s.rewriteManifest(); err != nil {
			return err
		}
	}
	if len(s.garbage) > 0 && !s.Durable() {
		defer s.fsys.SyncDir(s.dir) //nolint:errcheck // it only lets a Mem forget the files
	}
	s.garbage = slices.DeleteFunc(s.garbage, func(path string) bool {
		err := s.fsys.Remove(path)
		return err == nil || errors.Is(err, fs.ErrNotExist)
	})
	return nil
}

// forget closes a file that is not committed, and has settle delete it. The caller holds logMu.
func (s *Store) forget(f *File) {
	s.mu.Lock()
	delete(s.files, f.name)
	s.mu.Unlock()
	f.retire()
	s.garbage = append(s.garbage, f.path)
}
