// Package history keeps what was typed at the prompt in a private file that several shells can share.
//
// The file has a line for each entry, oldest first, written as a quoted Go string.
package history

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"stsql/internal/vfs"
)

const (
	// MaxEntries is the most entries that are kept.
	MaxEntries    = 2000
	maxEntryBytes = 64 << 10
	maxFileBytes  = 1 << 20
	lockTimeout   = 2 * time.Second
)

// secret matches an option or parameter that is named like a secret, or a URL with a password.
// A value that only names an environment variable has been removed before.
var (
	secret = regexp.MustCompile(`(?i)(password|passwd|pwd|passphrase|secret|token|credential|jaas|(api|access|private)[_.-]?key)` +
		`[\w.-]*['"` + "`" + `]?\s*(=|\bTO\b|\s')|://[^/\s:']*:[^\s']+@`)
	variable = regexp.MustCompile(`[\w.'-]+\s*=\s*'\$\{\w+\}'|:\$\{\w+\}@`)
)

// File is the path of a history. The empty path keeps nothing.
type File string

// Default returns the file that STSQL_HISTORY names, or else the one in the user's state folder.
func Default() File {
	if path, set := os.LookupEnv("STSQL_HISTORY"); set {
		if path == os.DevNull {
			return ""
		}
		return File(path)
	}
	state := os.Getenv("XDG_STATE_HOME")
	if state == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		state = filepath.Join(home, ".local", "state")
	}
	return File(filepath.Join(state, "stsql", "history"))
}

// Load returns the entries, oldest first. It passes over damaged lines.
func (f File) Load() ([]string, error) {
	lines, err := f.lines()
	var entries []string
	for _, line := range lines {
		if entry, err := strconv.Unquote(strings.TrimSpace(line)); err == nil {
			entries = append(entries, entry)
		}
	}
	return entries, err
}

// lines returns the newest lines that are within the bounds.
func (f File) lines() ([]string, error) {
	if f == "" {
		return nil, nil
	}
	text, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	lines := strings.FieldsFunc(string(text[max(len(text)-maxFileBytes, 0):]), func(r rune) bool { return r == '\n' })
	return lines[max(len(lines)-MaxEntries, 0):], err
}

// Add appends an entry, unless it is huge, repeats the last or seems to hold a secret.
func (f File) Add(entry string) error {
	if f == "" || len(entry) > maxEntryBytes || secret.MatchString(variable.ReplaceAllString(entry, "")) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	lock := flock.New(string(f) + ".lock")
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()

	lines, err := f.lines()
	line := strconv.Quote(entry)
	if err != nil || len(lines) > 0 && lines[len(lines)-1] == line {
		return err
	}
	lines = append(lines[max(len(lines)-MaxEntries+1, 0):], line)
	return f.replace(strings.Join(lines, "\n") + "\n")
}

// replace renames a new file into place, so that a reader never sees half of one.
func (f File) replace(text string) error {
	path := string(f)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil // such as a link to the null device
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".history-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return vfs.OS.Rename(file.Name(), path)
}
