package join

import "stsql/internal/column"

// history has the rows of each key in the order of their times, as a list that runs from the newest.
// Entries are numbered from 1, and 0 is the end of every list.
type history struct {
	entries []entry
	newest  []int32 // by key
}

type entry struct {
	time     int64
	row, key int32
	// older is the key's previous entry. Jump is one further back, by a distance that makes the jumps
	// a skew-binary number system, so that a search takes logarithmic time however hot the key is.
	older, jump, depth int32
}

func newHistory() history { return history{entries: make([]entry, 1)} }

// add appends a row that is not before any other of its key.
func (h *history) add(key, row int32, time int64) {
	h.newest = column.Extend(h.newest, int(key)+1)
	older := h.newest[key]
	previous := &h.entries[older]
	e := entry{time: time, row: row, key: key, older: older, jump: older, depth: previous.depth + 1}
	if far := &h.entries[previous.jump]; previous.depth-far.depth == far.depth-h.entries[far.jump].depth {
		e.jump = far.jump
	}
	h.newest[key], h.entries = int32(len(h.entries)), append(h.entries, e)
}

// latest returns a key's last entry at or before a time, or 0.
func (h *history) latest(key int32, time int64) int32 {
	if int(key) >= len(h.newest) {
		return 0
	}
	at := h.newest[key]
	for at != 0 && h.entries[at].time > time {
		if e := &h.entries[at]; e.jump != 0 && h.entries[e.jump].time > time {
			at = e.jump
		} else {
			at = e.older
		}
	}
	return at
}

func (h *history) bytes() int {
	const entryBytes = 32
	return entryBytes*len(h.entries) + 4*len(h.newest)
}
