package file

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"stsql/internal/connector/file/shared"
	"stsql/internal/diag"
)

// entry is a file that a path stands for.
type entry struct {
	name string // as the user would write it
	path string // for the operating system
	info fs.FileInfo
}

func (e entry) isLive() bool { return e.info == nil || !e.info.Mode().IsRegular() }

func (e entry) inodeNumber() uint64 { return shared.Inode(e.path, e.info) }

// lister finds the files of a path, which is relative to dir.
type lister struct {
	dir string
	// watch is set if the path is followed. It is given each folder before that is read, and
	// finding nothing is then no error.
	watch   func(folder string)
	allow   func(path string) error
	entries []entry
}

func (s *Source) lister(watch func(folder string)) *lister {
	return &lister{dir: s.dir, watch: watch, allow: s.Allow}
}

func (l *lister) check(name string) error {
	if l.allow == nil {
		return nil
	}
	return l.allow(l.resolve(name))
}

// find adds the files of a file, a folder or a glob, in name order.
func (l *lister) find(name string) error {
	if err := l.check(name); err != nil {
		return err
	}
	// A file may have a name that looks like a glob.
	info, err := shared.Stat(l.resolve(name))
	if l.watch != nil && (err != nil || !info.IsDir()) {
		l.visit(filepath.Dir(filepath.Clean(name)))
		info, err = shared.Stat(l.resolve(name))
	}
	switch {
	case err == nil:
		return l.add(name, info, nil)
	case isGlob(name):
		if err = l.addMatches(name); err == nil && len(l.entries) == 0 && l.watch == nil {
			return diag.Errorf("no file matches '%s'", name)
		}
		return err
	case !errors.Is(err, fs.ErrNotExist):
		return readError(name, err)
	case l.watch == nil:
		return l.missing(name)
	}
	return nil
}

// visit has a folder watched or, if it is missing, the one in which it would appear.
func (l *lister) visit(folder string) {
	if l.watch == nil {
		return
	}
	info, err := os.Stat(l.resolve(folder))
	if parent := filepath.Dir(folder); err != nil && parent != folder {
		l.visit(parent)
		info, err = os.Stat(l.resolve(folder))
	}
	if err == nil && info.IsDir() {
		l.watch(l.resolve(folder))
	}
}

func (l *lister) resolve(name string) string { return resolve(l.dir, name) }

func resolve(dir, name string) string {
	if dir == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

// isHidden tells the names that tools give to unfinished files and markers such as _SUCCESS.
func isHidden(base string) bool { return strings.HasPrefix(base, ".") || strings.HasPrefix(base, "_") }

// notesName matches the files that tell people about a folder.
var notesName = regexp.MustCompile(`(?i)^(readme|licen[cs]e)(\.txt|\.rst)?$|\.md$`)

// add adds a file, or all that is under a folder. Parents guards against a loop of symbolic links.
func (l *lister) add(name string, info fs.FileInfo, parents []fs.FileInfo) error {
	if err := l.check(name); err != nil {
		return err
	}
	if !info.IsDir() {
		// A FIFO that lies in a folder was not asked for, and would stall the query.
		if len(parents) == 0 || info.Mode().IsRegular() {
			l.entries = append(l.entries, entry{name, l.resolve(name), info})
		}
		return nil
	}
	if slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }) {
		return nil
	}
	l.visit(name)
	children, err := os.ReadDir(l.resolve(name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return readError(name, err)
	}
	for _, child := range children {
		if !isHidden(child.Name()) && !notesName.MatchString(child.Name()) {
			if err := l.addIfPresent(filepath.Join(name, child.Name()), append(parents, info)); err != nil {
				return err
			}
		}
	}
	return nil
}

// addIfPresent passes over dangling links and files that have gone since they were listed.
func (l *lister) addIfPresent(name string, parents []fs.FileInfo) error {
	info, err := shared.Stat(l.resolve(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return readError(name, err)
	}
	return l.add(name, info, parents)
}

func (l *lister) addMatches(pattern string) error {
	if _, err := filepath.Match(pattern, ""); err != nil {
		return diag.Errorf("there is no file '%s', and it is not a valid glob", pattern)
	}
	for _, name := range l.expand(filepath.Clean(pattern)) {
		if err := l.addIfPresent(name, nil); err != nil {
			return err
		}
	}
	return nil
}

// expand is like filepath.Glob, but takes dir literally and matches a hidden name only if the
// pattern starts like one.
func (l *lister) expand(pattern string) []string {
	if !isGlob(pattern) {
		return []string{pattern}
	}
	var names []string
	last := filepath.Base(pattern)
	for _, folder := range l.expand(filepath.Dir(pattern)) {
		for _, base := range l.children(folder) {
			if matches, _ := filepath.Match(last, base); matches && (isHidden(last) || !isHidden(base)) {
				names = append(names, filepath.Join(folder, base))
			}
		}
	}
	return names
}

// children returns the names in a folder, or none if it is not one that can be read.
func (l *lister) children(folder string) []string {
	if l.check(folder) != nil {
		return nil
	}
	l.visit(folder)
	children, _ := os.ReadDir(l.resolve(folder))
	names := make([]string, len(children))
	for i, child := range children {
		names[i] = child.Name()
	}
	return names
}

func (l *lister) missing(name string) error {
	err := diag.Errorf("there is no file '%s'", name)
	if nearest := l.nearest(filepath.Clean(name)); nearest != "" {
		return err.Hintf("did you mean '%s'?", nearest)
	}
	if folder, failure := filepath.Abs(l.dir); failure == nil && !filepath.IsAbs(name) {
		return err.Hintf("the path is relative to %s", folder)
	}
	return err
}

// nearest corrects the misspelled parts of a path. It returns "" if it cannot.
func (l *lister) nearest(name string) string {
	if _, err := os.Stat(l.resolve(name)); err == nil {
		return name
	}
	folder := filepath.Dir(name)
	if folder == name {
		return ""
	}
	if folder = l.nearest(folder); folder == "" {
		return ""
	}
	if base := diag.Nearest(filepath.Base(name), l.children(folder)); base != "" {
		return filepath.Join(folder, base)
	}
	return ""
}
