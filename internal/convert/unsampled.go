package convert

import (
	"slices"
	"sync"
)

// maxUnsampled is how many names an Unsampled keeps.
const maxUnsampled = 10

// Unsampled collects the names of fields that are in the input, but were not in the sample from which
// its columns were inferred. It is safe for concurrent use, and a nil one collects nothing.
type Unsampled struct {
	mutex sync.Mutex
	names []string
}

// Note adds a name. It keeps the least ones, so that the result does not depend on the order of decoding.
func (u *Unsampled) Note(name string) {
	if u == nil {
		return
	}
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if i, known := slices.BinarySearch(u.names, name); !known && i < maxUnsampled {
		u.names = slices.Insert(u.names[:min(len(u.names), maxUnsampled-1)], i, string([]byte(name)))
	}
}

// Names returns the first few names, sorted.
func (u *Unsampled) Names() []string {
	if u == nil {
		return nil
	}
	u.mutex.Lock()
	defer u.mutex.Unlock()
	return slices.Clone(u.names)
}
