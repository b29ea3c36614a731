package file

import (
	"os"
	"slices"
	"sync"

	"stsql/internal/clock"
	"stsql/internal/connector"
	"stsql/internal/connector/file/watch"
	"stsql/internal/connector/file/write"
)

// follower is the listing of a followed path. Each content that a file has had is a split: a file
// keeps its split when it is renamed, and gets a new one when it is truncated or replaced.
type follower struct {
	scan  *scan
	clock clock.Clock
	wake  func()

	// mutex is held by each call of the listing and of its cursors.
	mutex  sync.Mutex
	tails  []*tail
	lastID int64
	open   []*tracked      // those with a handle
	pipes  map[string]bool // the names of those that have been listed
	// fresh has the splits that Splits has yet to return.
	fresh []connector.Split
	// stopWatches ends the watches on the folders that the last survey read.
	stopWatches []func()
	cancelRetry func()
	closed      bool
}

func newFollower(shared *scan, wake func(), resume []byte) (connector.Listing, error) {
	if wake == nil {
		wake = func() {}
	}
	f := &follower{scan: shared, clock: shared.source.Clock, wake: wake, pipes: map[string]bool{}, cancelRetry: func() {}}
	var err error
	if resume != nil {
		err = f.resume(resume)
	} else {
		err = f.begin()
	}
	switch {
	case err != nil:
		f.Close()
		return nil, err
	case len(f.pipes) > 0:
		return struct{ connector.Listing }{f}, nil // which hides Save
	}
	return f, nil
}

func (f *follower) begin() error {
	err := f.survey()
	for _, t := range f.tails {
		if t.unproven = false; f.scan.source.options.startsAtEnd {
			t.skipTo(t.content.Size)
		}
	}
	return err
}

func (f *follower) Splits() ([]connector.Split, bool, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if err := f.survey(); err != nil {
		return nil, false, err
	}
	fresh := f.fresh
	f.fresh = nil
	// A path that is one pipe ends with it.
	return fresh, !f.pipes[f.scan.source.options.path], nil
}

func (f *follower) Close() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.closed = true
	f.cancelRetry()
	f.replaceWatches(nil)
	for _, t := range f.tails {
		t.detach()
	}
}

// list returns the files that the path stands for now, and watches the folders that decide that.
func (f *follower) list() ([]entry, error) {
	var stops []func()
	l := f.scan.source.lister(func(folder string) {
		stops = append(stops, watch.Folder(folder, f.clock, f.wake))
	})
	err := l.find(f.scan.source.options.path)
	f.replaceWatches(stops)
	return l.entries, err
}

func (f *follower) replaceWatches(stops []func()) {
	for _, stop := range f.stopWatches {
		stop()
	}
	f.stopWatches = stops
}

// newTail takes a file's fingerprint, and its handle in case it is moved before it is read.
func (f *follower) newTail(e entry) (*tail, error) {
	t := &tail{
		tracked:  tracked{follower: f, entry: e, at: e.name, inode: e.inodeNumber(), changedAt: f.clock.Now()},
		unproven: !write.IsPublished(e.path), origin: e.name, listedSize: e.info.Size(),
	}
	// An empty file may not have been given its permissions yet. For any other, the failure comes again.
	_ = t.open()
	if err := t.update(e.info); err != nil {
		t.closeFile()
		return nil, err
	}
	return t, nil
}

func (f *follower) hasTail(e entry) bool {
	return slices.ContainsFunc(f.tails, func(t *tail) bool { return t.phase != lost && os.SameFile(t.info, e.info) })
}

func (f *follower) add(t *tail) {
	f.lastID++
	t.id = f.lastID
	f.tails, f.fresh = append(f.tails, t), append(f.fresh, t)
}
