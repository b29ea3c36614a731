// Package watch says when a file or a folder may have changed. The whole process shares one stream
// of the system's events, since a user may have few of those, and one slow poll for each clock,
// which covers network file systems, lost events and a lack of watches.
package watch

import (
	"os"
	"path/filepath"
	"sync"

	"stsql/internal/clock"
	"stsql/internal/connector/file/shared"
)

// File calls wake, which must not block, when what is at path is written, moved or replaced.
// It may call it needlessly, and once more after stop.
func File(path string, c clock.Clock, wake func()) (stop func()) {
	target := resolve(path)
	return start(&subscription{path: path, target: target, folder: filepath.Dir(target), wake: wake}, c)
}

// Folder is like File for a folder's list of names. Writing to its files does not call wake.
func Folder(path string, c clock.Clock, wake func()) (stop func()) {
	target := resolve(path)
	return start(&subscription{path: path, target: target, folder: target, wake: wake}, c)
}

type subscription struct {
	path   string // what is polled
	target string // the name that its events have
	folder string // where they come from
	wake   func()
	// seen is what the last poll found, or nil if there was nothing.
	seen os.FileInfo
}

func start(s *subscription, c clock.Clock) (stop func()) {
	s.seen, _ = shared.Stat(s.path)
	events.add(s)
	polls.add(s, c)
	return sync.OnceFunc(func() {
		events.remove(s)
		polls.remove(s, c)
	})
}

// resolve spells a path in one way, since the system has one watch for a folder however it is named.
func resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// groups has sets of subscriptions, none of them empty.
type groups[K comparable] map[K]map[*subscription]bool

func (g groups[K]) add(key K, s *subscription) {
	if g[key] == nil {
		g[key] = map[*subscription]bool{}
	}
	g[key][s] = true
}

func (g groups[K]) remove(key K, s *subscription) {
	if delete(g[key], s); len(g[key]) == 0 {
		delete(g, key)
	}
}
