package file

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"stsql/internal/clock"
	"stsql/internal/connector"
)

// following plays both the writer of a folder and the reader of a followed stream in it.
type following struct {
	*testing.T
	dir     string
	clock   *clock.Manual
	request connector.Request
	listing connector.Listing
	splits  []*followedSplit // those that have not ended
	surveys int
	source  *Source
	// ended has the places of the splits that have ended since the last save.
	ended []connector.Place

	// A wake-up sets the flag of the listing or of a split, and then signals.
	listingWoken atomic.Bool
	signal       chan struct{}
}

type followedSplit struct {
	connector.Place
	name     string
	cursor   connector.Cursor
	position int64
	woken    atomic.Bool
}

// follow starts following the column a, in a new folder that has some files.
func follow(t *testing.T, given optionMap, files ...string) *following {
	t.Helper()
	f := &following{T: t, dir: folder(t, files...), clock: clock.NewManual(time.Unix(0, 0)), signal: make(chan struct{}, 1)}
	given["follow"] = "true"
	f.source = must(New(given, f.dir))
	f.source.Clock = f.clock
	f.request = requestOf("a VARCHAR")
	f.request.Follow, f.request.Wake = true, f.waker(&f.listingWoken)
	f.listing = must(f.source.List(f.request))
	t.Cleanup(f.stop)
	return f
}

func (f *following) stop() {
	for _, s := range f.splits {
		s.cursor.Close()
	}
	f.listing.Close()
	f.splits, f.ended = nil, nil
}

func (f *following) save() {
	places := f.ended
	for _, s := range f.splits {
		places = append(places, s.Place)
	}
	f.request.Resume, f.ended = must(f.listing.(connector.Saver).Save(places)), nil
}

// restart saves, does something while nothing is followed, and resumes.
func (f *following) restart(meanwhile func()) {
	f.save()
	f.stop()
	meanwhile()
	f.listing = must(f.source.List(f.request))
}

func (f *following) waker(flag *atomic.Bool) func() {
	return func() {
		flag.Store(true)
		select {
		case f.signal <- struct{}{}:
		default:
		}
	}
}

func (f *following) list() {
	f.Helper()
	f.surveys++
	splits, more, err := f.listing.Splits()
	if err != nil || !more {
		f.Fatalf("the listing gave %v, %v", more, err)
	}
	for _, split := range splits {
		// The engine peeks at a split before it reads it.
		peek := must(split.Open(func() {}))
		if b, _, _ := peek.Next(); b != nil {
			b.Release()
		}
		peek.Close()
		s := &followedSplit{Place: connector.Place{Split: split}, name: filepath.ToSlash(split.Name())}
		s.cursor = must(split.Open(f.waker(&s.woken)))
		s.woken.Store(true)
		f.splits = append(f.splits, s)
	}
}

// read returns what all splits have, or only those that were woken, as name:line:value.
func (f *following) read(all bool) (rows []string) {
	f.Helper()
	f.splits = slices.DeleteFunc(f.splits, func(s *followedSplit) bool {
		for more := s.woken.Swap(false) || all; more; s.cursor.Park() {
			b, status, err := s.cursor.Next()
			if err != nil || status.Position < s.position || status.Backlog < 0 {
				f.Fatalf("%s at %d: got %+v, %v", s.name, s.position, status, err)
			}
			for _, r := range decode(b, f.request.Fields) {
				if r.fault != nil {
					r.values[0] = "bad"
				}
				rows = append(rows, fmt.Sprintf("%s:%d:%s", s.name, r.line, r.values[0]))
			}
			s.Status = &status
			if s.position, more = status.Position, status.State == connector.More; status.State == connector.Ended {
				s.cursor.Close()
				f.ended = append(f.ended, s.Place)
				return true
			}
		}
		return false
	})
	return rows
}

// readNow looks at everything once, without waiting.
func (f *following) readNow() []string {
	f.Helper()
	f.list()
	return f.read(true)
}

func (f *following) expect(want string) {
	f.Helper()
	if got := strings.Join(f.readNow(), " "); got != want {
		f.Fatalf("got the rows %q, want %q", got, want)
	}
}

// await looks only at what is woken, until it has n rows.
func (f *following) await(n int) (rows []string) {
	f.Helper()
	for timeout := time.After(time.Minute); len(rows) < n; {
		select {
		case <-f.signal:
		case <-timeout:
			f.Fatalf("nothing was woken after %d of %d rows", len(rows), n)
		}
		if f.listingWoken.Swap(false) {
			f.list()
		}
		rows = append(rows, f.read(false)...)
	}
	return rows
}

func (f *following) expectSplits(want string) {
	f.Helper()
	var names []string
	for _, s := range f.splits {
		names = append(names, s.name)
	}
	if got := strings.Join(names, " "); got != want {
		f.Fatalf("the unfinished splits are %q, want %q", got, want)
	}
}

func (f *following) path(name string) string { return filepath.Join(f.dir, name) }

func (f *following) check(err error) {
	if err != nil {
		f.Error(err)
	}
}

func (f *following) writer(name string) *os.File {
	f.check(os.MkdirAll(filepath.Dir(f.path(name)), 0o700))
	return must(os.OpenFile(f.path(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600))
}

func (f *following) append(name, text string) {
	file := f.writer(name)
	must(file.WriteString(text))
	f.check(file.Close())
}

func (f *following) overwrite(name, text string) {
	f.check(os.WriteFile(f.path(name), []byte(text), 0o600))
}
func (f *following) content(name string) string { return string(must(os.ReadFile(f.path(name)))) }
func (f *following) rename(from, to string)     { f.check(os.Rename(f.path(from), f.path(to))) }
func (f *following) remove(name string)         { f.check(os.RemoveAll(f.path(name))) }
