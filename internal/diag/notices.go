package diag

import (
	"fmt"
	"slices"
	"sync"
)

// maxNotices is how many different notices are kept.
const maxNotices = 10

// Notices collects warnings from many goroutines, each once. A nil one collects nothing.
type Notices struct {
	mutex sync.Mutex
	texts []string
}

// Addf adds a warning. The first in sorted order are kept, so that the result does not depend on timing.
func (n *Notices) Addf(format string, args ...any) {
	if n == nil {
		return
	}
	text := fmt.Sprintf(format, args...)
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if i, known := slices.BinarySearch(n.texts, text); !known && i < maxNotices {
		n.texts = slices.Insert(n.texts[:min(len(n.texts), maxNotices-1)], i, text)
	}
}

// All returns the warnings, sorted.
func (n *Notices) All() []string {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return slices.Clone(n.texts)
}
