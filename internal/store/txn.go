package store

import (
	"encoding/json"
	"errors"
	"fmt"
)

// Txn is changes that take effect in their order, all at once or not at all. Reads do not see them
// before that. It is used by one goroutine at a time, and ends with Commit or Abort.
type Txn struct {
	store   *Store
	changes []change
	kept    []keptFile
	synced  int // how many of kept
	turns   []joined
	onEnd   []func(committed bool)
	err     error
	ended   bool
}

type keptFile struct {
	file *File
	size int64
}

type joined struct {
	Turn
	owner any
	place int // among the changes
}

// Turn is the part of a transaction that depends on all those before it, such as numbering rows.
// No other transaction of the store takes effect between its Prepare and its End, so neither may
// commit one, nor wait for anything that does.
type Turn interface {
	// Prepare may add changes, which count as made at the time of Join. An error fails the commit.
	Prepare(t *Txn) error
	// End is called if Prepare was, whatever that returned.
	End(committed bool)
}

// Begin starts a transaction. It holds no lock until Commit.
func (s *Store) Begin() *Txn { return &Txn{store: s} }

// Put sets a key to the JSON that value has now.
func (t *Txn) Put(key string, value any) {
	data, err := json.Marshal(value)
	if err != nil {
		t.err = fmt.Errorf("cannot store %s: %w", key, err)
	}
	t.changes = append(t.changes, change{kind: putKey, name: key, value: data})
}

// Unset removes one key. Unlike Delete, it need not look at all others.
func (t *Txn) Unset(key string) { t.changes = append(t.changes, change{kind: deleteKey, name: key}) }

// Delete removes all keys and committed files whose names start with prefix.
func (t *Txn) Delete(prefix string) {
	t.changes = append(t.changes, change{kind: deleteUnder, name: prefix})
}

// Keep has the commit sync f and record that its first size bytes count. Appends may go on meanwhile.
func (t *Txn) Keep(f *File, size int64) {
	if f.store != t.store {
		t.err = fmt.Errorf("internal error: %s is not of this store", f.path)
	}
	t.kept = append(t.kept, keptFile{f, size})
	t.changes = append(t.changes, change{kind: keepFile, name: f.name, number: size})
}

// Remove has the commit delete f.
func (t *Txn) Remove(f *File) {
	t.changes = append(t.changes, change{kind: removeFile, name: f.name})
}

// Join adds a turn, unless t has one for the same owner, and returns the one that it has.
func Join[T Turn](t *Txn, owner any, start func() T) T {
	for _, other := range t.turns {
		if other.owner == owner {
			return other.Turn.(T)
		}
	}
	turn := start()
	t.turns = append(t.turns, joined{turn, owner, len(t.changes)})
	return turn
}

// OnEnd has Commit or Abort call end before it returns, when no lock is held. Calls come in the order of OnEnd.
func (t *Txn) OnEnd(end func(committed bool)) { t.onEnd = append(t.onEnd, end) }

// Commit makes the changes durable and visible. Errors of the disk are passing: the store is then as
// it was before, though a crash before its next use may leave the transaction committed.
func (t *Txn) Commit() error {
	if t.ended {
		return errors.New("internal error: the transaction has ended")
	}
	err := t.syncFiles() // the slow part needs no turn
	if err == nil {
		err = t.takeTurn()
	}
	t.end(err == nil)
	return err
}

// Abort drops the changes. It does nothing after Commit. The files are left to Rewind or Discard.
func (t *Txn) Abort() {
	if !t.ended {
		t.end(false)
	}
}

func (t *Txn) end(committed bool) {
	t.ended = true
	for _, end := range t.onEnd {
		end(committed)
	}
}

func (t *Txn) syncFiles() error {
	for ; t.err == nil && t.synced < len(t.kept); t.synced++ {
		t.err = t.kept[t.synced].file.sync(t.kept[t.synced].size)
	}
	return t.err
}

func (t *Txn) takeTurn() error {
	s := t.store
	s.turn.Lock()
	defer s.turn.Unlock()
	if s.closed.Load() {
		return errClosed
	}
	prepared, committed := 0, false
	defer func() {
		for _, turn := range t.turns[:prepared] {
			turn.End(committed)
		}
	}()
	direct, done := t.changes, 0
	t.changes = nil
	for _, turn := range t.turns {
		t.changes, done = append(t.changes, direct[done:turn.place]...), turn.place
		prepared++
		if err := turn.Prepare(t); err != nil {
			return err
		}
	}
	t.changes = append(t.changes, direct[done:]...)
	if err := t.syncFiles(); err != nil {
		return err
	}
	err := s.commit(t.changes, t.kept)
	committed = err == nil
	return err
}
