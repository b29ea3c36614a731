package write

import (
	"time"

	"stsql/internal/diag"
	"stsql/internal/store"
)

const version = 1

// entries is the stored record of a writer.
type entries struct {
	Version int `json:"version"`
	// Shape describes the records. A draft does not go on in another shape.
	Shape string `json:"shape"`
	// Stamp is the time, in microseconds, in the name of the latest draft.
	Stamp  int64     `json:"stamp"`
	Drafts []entry   `json:"drafts,omitempty"`
	Append *addition `json:"append,omitempty"`
}

// entry is the stored record of a draft.
type entry struct {
	// Name is what it is published as, in the Folder of its partition.
	Name     string    `json:"name"`
	Folder   string    `json:"folder,omitempty"`
	Size     int64     `json:"size"`
	Started  time.Time `json:"started"`
	Finished bool      `json:"finished,omitempty"`
}

// ledger is a writer's entries as they were last committed.
type ledger struct {
	store  *store.Store
	prefix string
	// epoch counts the writers that the prefix has had.
	epoch int64
	entries
	// inDoubt says that later entries have been put in a transaction that is not known to have committed.
	inDoubt bool
}

// take reads the entries, and fences the earlier writer.
func (l *ledger) take() error {
	if _, err := l.store.Get(l.prefix+"files", &l.entries); l.Version > version {
		return diag.Errorf("the stored output %sfiles has version %d, and this stsql reads up to version %d", l.prefix, l.Version, version).
			Hintf("use the later stsql that wrote it")
	} else if err != nil {
		return err
	}
	if _, err := l.store.Get(l.prefix+"epoch", &l.epoch); err != nil {
		return err
	}
	l.epoch++
	return l.settle()
}

// settle has to come before drafts are cut or removed: a commit that has failed may yet turn out to
// have happened, until another succeeds.
func (l *ledger) settle() error {
	txn := l.store.Begin()
	txn.Put(l.prefix+"epoch", l.epoch)
	return txn.Commit()
}

// checkOwner fails once a later writer has taken the ledger.
func (l *ledger) checkOwner() error {
	var epoch int64
	if _, err := l.store.Get(l.prefix+"epoch", &epoch); err != nil || epoch <= l.epoch {
		return err
	}
	return diag.Errorf("a later writer has taken over this output")
}

func (l *ledger) put(txn *store.Txn, next entries) {
	next.Version, l.inDoubt = version, true
	txn.Put(l.prefix+"files", next)
	txn.OnEnd(func(committed bool) {
		if committed {
			l.entries, l.inDoubt = next, false
		}
	})
}

// finished returns the drafts that are to be published, in their order.
func (e *entries) finished() (drafts []entry) {
	for _, d := range e.Drafts {
		if d.Finished {
			drafts = append(drafts, d)
		}
	}
	return drafts
}
