package engine

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"strings"

	"stsql/catalog"
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/store"
)

// The store's keys and files are under these prefixes.
const (
	definitionsPrefix = "definitions/" // and an ID: a record
	objectsPrefix     = "objects/"     // and an ID, then rows/ or job/
	rejectedPrefix    = "rejected/"
)

const recordVersion = 1

// record is an object as it is stored.
type record struct {
	Version int
	ID      string
	Kind    string
	// Definition is the JSON of object.
	Definition json.RawMessage
	Job        *jobRecord `json:",omitempty"`
	// Dropped marks a job whose output has yet to be ended. One with no name is an INSERT.
	Dropped bool `json:",omitempty"`

	object catalog.Object
}

// jobRecord is what a job's plan depends on beside its text, so that it is the same after a restart.
type jobRecord struct {
	Settings map[string]string
	// Widths has how many columns each stream had, since it may gain more. Sampled has those of undeclared sources.
	Widths  map[string]int
	Sampled map[string][]column.Field
	Relays  bool
	// Revision counts how often the job has been replaced and has kept its state.
	Revision int `json:",omitempty"`
}

// newRecord returns the record of an object, which takes the ID of the one that it replaces if sameID is set.
func (s *Session) newRecord(object catalog.Object, sameID bool) *record {
	r := &record{Version: recordVersion, ID: rand.Text(), Kind: object.Kind(), object: object}
	if old := s.recordOf(object.ObjectName()); old != nil && sameID {
		r.ID = old.ID
	}
	return r
}

func (s *Session) recordOf(name string) *record { return s.records[strings.ToLower(name)] }

func (r *record) rowsPrefix() string { return objectsPrefix + r.ID + "/rows/" }
func (r *record) jobPrefix() string  { return objectsPrefix + r.ID + "/job/" }

func (r *record) put(txn *store.Txn) {
	r.Definition, _ = json.Marshal(r.object) // an object is plain data
	txn.Put(definitionsPrefix+r.ID, r)
}

func (r *record) delete(txn *store.Txn) {
	txn.Delete(definitionsPrefix + r.ID)
	txn.Delete(objectsPrefix + r.ID + "/")
}

func loadRecord(from *store.Store, key string) (r *record, err error) {
	if found, err := from.Get(key, &r); err != nil || !found {
		return nil, cmp.Or[error](err, diag.Errorf("%s has been deleted", key))
	}
	if r.Version != recordVersion {
		return nil, diag.Errorf("an object is stored in version %d of its format, and this stsql reads version %d", r.Version, recordVersion).Hintf("use a later stsql")
	}
	r.object, err = catalog.Decode(r.Kind, r.Definition)
	return r, err
}

// commit runs one transaction.
func (s *Session) commit(change func(*store.Txn) error) error {
	txn := s.store.Begin()
	defer txn.Abort()
	if err := change(txn); err != nil {
		return err
	}
	return txn.Commit()
}

// change is commit for one that cannot fail before that.
func (s *Session) change(change func(*store.Txn)) error {
	return s.commit(func(txn *store.Txn) error {
		change(txn)
		return nil
	})
}
