package vfs

import (
	"bytes"
	"errors"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
)

// Op is an operation that changes a Mem. Name is the file's when it was opened, or before a rename.
type Op struct {
	Kind OpKind
	Name string
}

// OpKind says what an operation does.
type OpKind string

// The operations that can be made to fail.
const (
	OpCreate   OpKind = "create"
	OpWrite    OpKind = "write"
	OpTruncate OpKind = "truncate"
	OpSync     OpKind = "sync"
	OpRename   OpKind = "rename"
	OpRemove   OpKind = "remove"
	OpMkdir    OpKind = "mkdir"
	OpSyncDir  OpKind = "sync folder"

	opLook OpKind = "open" // any other
)

// ErrCrashed is the error of all that is tried with a Mem after its Crash.
var ErrCrashed = errors.New("the file system has crashed")

// Inject has decide, unless it is nil, called before each operation, which fails if it returns an error.
// A write then does half of its work, and a sync gives up on what it should have stored. No lock is
// held, so decide may block or call Crash, and may be called by several goroutines at once.
func (m *Mem) Inject(decide func(op Op) error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.inject = decide
}

func (m *Mem) fault(op Op) error {
	m.mu.Lock()
	decide, crashed := m.inject, m.crashed
	m.mu.Unlock()
	if decide == nil || crashed || op.Kind == opLook {
		return nil
	}
	return decide(op)
}

// Crash returns what a power cut might leave: of the writes and the changes to names that were not
// synced, none, all or some, in any order. With a nil random it is what a killed process leaves:
// everything, still not synced. All use of m fails from then on, but it can be crashed again.
func (m *Mem) Crash(random *rand.Rand) *Mem {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.crashed = true
	after, left := NewMem(), map[*node]*node{}
	survivor := func(n *node) *node {
		if left[n] == nil {
			left[n] = n.crash(random)
		}
		return left[n]
	}
	for _, name := range slices.Sorted(maps.Keys(m.stable)) {
		after.stable[name] = survivor(m.stable[name])
	}
	after.names = maps.Clone(after.stable)
	for _, r := range m.pending {
		if random == nil || random.IntN(2) == 0 {
			after.relink(relink{r.from, r.to, survivor(r.node)})
		}
	}
	if random != nil {
		after.dropOrphans()
		after.stable, after.pending = maps.Clone(after.names), nil
	}
	return after
}

// dropOrphans takes away what was in the folders that a crash has lost.
func (m *Mem) dropOrphans() {
	for _, name := range slices.Sorted(maps.Keys(m.names)) { // a folder sorts before what is in it
		if m.names[filepath.Dir(name)] == nil {
			delete(m.names, name)
		}
	}
}

func (n *node) crash(random *rand.Rand) *node {
	if random == nil {
		return &node{mode: n.mode, data: slices.Clone(n.data), stable: slices.Clone(n.stable), dropped: slices.Clone(n.dropped), abandoned: n.abandoned}
	}
	data := slices.Clone(n.data)
	if !bytes.Equal(data, n.stable) {
		switch random.IntN(4) {
		case 0:
			data = slices.Clone(n.stable)
		case 1:
			data = data[:n.tornLength(random)]
		case 2:
			data = data[:max(n.tornLength(random), n.tornLength(random))]
			fallthrough
		default:
			n.punchHoles(data, random)
		}
	}
	return &node{mode: n.mode, data: data, stable: data}
}

func (n *node) tornLength(random *rand.Rand) int {
	least := min(len(n.stable), len(n.data))
	return least + random.IntN(len(n.data)-least+1)
}

// punchHoles takes back some runs of the bytes that were written, or none.
func (n *node) punchHoles(data []byte, random *rand.Rand) {
	run, share := 4<<random.IntN(8), random.IntN(3)
	for start := 0; start < len(data); start += run {
		if random.IntN(4) < share {
			for at := start; at < min(start+run, len(data)); at++ {
				data[at] = n.stableByte(at)
			}
		}
	}
}

// relink is an atomic change of a name. A new file or folder has no from, and a removed one no to.
type relink struct {
	from, to string
	node     *node
}

func (r relink) apply(names map[string]*node) {
	if names[r.from] == r.node {
		delete(names, r.from)
	}
	if r.to != "" {
		names[r.to] = r.node
	}
}

func (m *Mem) relink(r relink) {
	r.apply(m.names)
	m.pending = append(m.pending, r)
}

// syncDir makes the changes in a folder last, with those that came before them to the same files.
func (m *Mem) syncDir(folder string) {
	last := map[*node]int{}
	for i, r := range m.pending {
		if r.to != "" && filepath.Dir(r.to) == folder || r.to == "" && filepath.Dir(r.from) == folder {
			last[r.node] = i + 1
		}
	}
	var rest []relink
	for i, r := range m.pending {
		if i < last[r.node] {
			r.apply(m.stable)
		} else {
			rest = append(rest, r)
		}
	}
	m.pending = rest
}
