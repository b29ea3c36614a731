package spool

import (
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/store"
)

const version = 1

// stage is how far the last Part has come.
type stage string

const (
	unsent    stage = "unsent"    // the target cannot have it
	inDoubt   stage = "in doubt"  // only the target knows
	published stage = "published" // the target has it
	ended     stage = "ended"     // a Keeper has it, and may have been told to forget its number
)

func (s stage) hasArrived() bool { return s == published || s == ended }

// entry is the stored record of a writer's last Part. Parts are numbered from 1.
type entry struct {
	Version int    `json:"version"`
	Number  int64  `json:"number"`
	Stage   stage  `json:"stage"`
	File    string `json:"file,omitempty"`
	Rows    int64  `json:"rows,omitempty"`
}

// ledger is the last Part as the store has it.
type ledger struct {
	store *store.Store
	key   string
	entry
	file *store.File // nil once the Part is recorded as published
}

func loadLedger(s *store.Store, prefix string) (l ledger, err error) {
	l = ledger{store: s, key: prefix + "last"}
	found, err := s.Get(l.key, &l.entry)
	switch {
	case err != nil:
	case !found:
		l.Stage = published
	case l.Version > version:
		err = diag.Errorf("the stored output %s has version %d, and this stsql reads up to version %d", l.key, l.Version, version).
			Hintf("use a newer stsql")
	case !l.Stage.hasArrived():
		l.file, err = s.File(l.File)
	}
	return l, err
}

// next adds to txn the Part that follows a published one, and returns the ledger as txn would leave it.
func (l ledger) next(txn *store.Txn, file *store.File, rows int64, first stage) ledger {
	if l.file != nil {
		txn.Remove(l.file)
	}
	l.entry, l.file = entry{Version: version, Number: l.Number + 1, Stage: first, File: file.Name(), Rows: rows}, file
	txn.Keep(file, file.Size())
	txn.Put(l.key, l.entry)
	return l
}

// advance commits a later stage. The rows of a published Part go with that.
func (l *ledger) advance(to stage) error {
	var stored entry
	if _, err := l.store.Get(l.key, &stored); err != nil {
		return err
	}
	if stored != l.entry {
		return diag.Errorf("another writer has taken over the stored output %s", l.key)
	}
	txn := l.store.Begin()
	after := *l
	if after.Stage = to; to == published {
		txn.Remove(l.file)
		after.file, after.File, after.Rows = nil, "", 0
	}
	txn.Put(l.key, after.entry)
	if err := txn.Commit(); err != nil {
		return err
	}
	*l = after
	return nil
}

func (l *ledger) rows() Rows {
	file := l.file
	return Rows{Bytes: file.Size(), Batches: func(yield func(*column.Batch, error) bool) {
		batch := new(column.Batch)
		for frame, err := range file.Frames(0, file.Size()) {
			if err == nil {
				if err = column.DecodeBatch(frame, batch); err != nil {
					err = diag.Errorf("the file %s is damaged: %v", file.Name(), err)
				}
			}
			if !yield(batch, err) || err != nil {
				return
			}
		}
	}}
}

func noRows() Rows { return Rows{Batches: func(func(*column.Batch, error) bool) {}} }
