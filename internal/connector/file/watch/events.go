package watch

import (
	"path/filepath"
	"sync"

	"github.com/fsnotify/fsnotify"
)

var events = &notifier{byFolder: groups[string]{}, byTarget: groups[string]{}}

// notifier passes the system's events on. It ignores failures, for which the poll makes up.
type notifier struct {
	// Delivery does not take watchMutex, because a call of the watcher may wait for delivery.
	watchMutex sync.Mutex
	watcher    *fsnotify.Watcher // nil while nothing is watched
	byFolder   groups[string]

	deliveryMutex sync.Mutex
	byTarget      groups[string]
}

func (n *notifier) add(s *subscription) {
	n.deliveryMutex.Lock()
	n.byTarget.add(s.target, s)
	n.deliveryMutex.Unlock()

	n.watchMutex.Lock()
	defer n.watchMutex.Unlock()
	n.byFolder.add(s.folder, s)
	if n.watcher == nil {
		watcher, err := fsnotify.NewWatcher()
		if err != nil {
			return
		}
		n.watcher = watcher
		go n.listen(watcher)
	}
	// A folder is added again even if it is known: it may have been deleted and made anew.
	_ = n.watcher.Add(s.folder)
}

func (n *notifier) remove(s *subscription) {
	n.deliveryMutex.Lock()
	n.byTarget.remove(s.target, s)
	n.deliveryMutex.Unlock()

	n.watchMutex.Lock()
	defer n.watchMutex.Unlock()
	switch n.byFolder.remove(s.folder, s); {
	case n.watcher == nil:
	case len(n.byFolder) == 0:
		_ = n.watcher.Close()
		n.watcher = nil
	case n.byFolder[s.folder] == nil:
		_ = n.watcher.Remove(s.folder)
	}
}

func (n *notifier) listen(watcher *fsnotify.Watcher) {
	for open := true; open; {
		var event fsnotify.Event
		select {
		case event, open = <-watcher.Events:
			n.deliver(event)
		case _, open = <-watcher.Errors:
		}
	}
}

func (n *notifier) deliver(event fsnotify.Event) {
	n.deliveryMutex.Lock()
	defer n.deliveryMutex.Unlock()
	for s := range n.byTarget[event.Name] {
		s.wake()
	}
	if event.Has(fsnotify.Create | fsnotify.Remove | fsnotify.Rename) {
		for s := range n.byTarget[filepath.Dir(event.Name)] {
			s.wake()
		}
	}
}
