package local

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/diag"
	"stsql/internal/store"
)

// TableSpec describes a table.
type TableSpec struct {
	Name   string
	Fields []column.Field
	// Key has places in Fields. A row replaces the one with its key, and a row that is taken back
	// deletes that. With no key the table is the updating result of the job of that name.
	Key []int
	// Relays, for a result, says that the job relays its watermark. See sink.Request.
	Relays bool
	// KeepsHistory, for a table with a key, also stores all that is applied as a stream.
	KeepsHistory bool
	Clock        clock.Clock
}

// Table is rows that change, which are in memory as well as in a file. A scan reads them as they are
// and, if it follows, then their changes. Each commit that changes the rows makes a new version.
type Table struct {
	store  *store.Store
	prefix string
	name   string
	head   tableHead
	layout layout
	// types has those of the fields and, if the table relays a watermark, one for arrival watermarks.
	types      []column.Type
	headStored bool    // only turns use it
	history    *Stream // or nil

	mutex     sync.Mutex
	rows      contents
	state     tableState // changes only at the end of a turn, so a turn reads it without the mutex
	followers map[*tableCursor]bool
	writers   map[string]*tableWriter // by ID
	scans     map[string]*span        // by ID
	tracked   map[string]string       // the ID of each reader's scan
}

// tableHead is what is stored about a table once.
type tableHead struct {
	Version int
	Columns []column.Field
	Key     []int
	Relays  bool
}

// tableState is what is stored about a table at each commit.
type tableState struct {
	// Files ends with the one that has the present version. The others are there for scans to resume from.
	Files     []tableFile
	Watermark int64
	Ended     bool `json:",omitempty"`
}

func (s tableState) version() int64 {
	if len(s.Files) == 0 {
		return 0
	}
	return s.Files[len(s.Files)-1].Last
}

// OpenTable returns the table under a prefix, which is empty if nothing is stored there. It writes nothing.
func OpenTable(st *store.Store, prefix string, spec TableSpec) (*Table, error) {
	t := &Table{
		store: st, prefix: prefix, name: spec.Name, state: tableState{Watermark: noWatermark},
		head:      tableHead{formatVersion, slices.Clone(spec.Fields), slices.Clone(spec.Key), spec.Relays && len(spec.Key) == 0},
		followers: map[*tableCursor]bool{}, writers: map[string]*tableWriter{}, scans: map[string]*span{}, tracked: map[string]string{},
	}
	t.layout, _ = arrange(t.name, spec.Fields, nil) // there is nothing to disagree with
	t.types = t.trailer().after(spec.Fields)
	var stored tableHead
	var err error
	t.headStored, err = st.Get(prefix+"table", &stored)
	if err := cmp.Or(checkFormat(t.name, stored.Version), err); err != nil {
		return nil, err
	}
	if t.headStored && (!sameFields(stored.Columns, spec.Fields) || !slices.Equal(stored.Key, spec.Key) || stored.Relays != t.head.Relays) {
		return nil, t.changedError()
	}
	if _, err := st.Get(prefix+"versions", &t.state); err != nil {
		return nil, err
	}
	if t.rows, err = t.replay(t.state.Files, t.state.version()); err != nil {
		return nil, err
	}
	if spec.KeepsHistory {
		t.history, err = OpenStream(st, prefix+"history/", StreamSpec{Name: spec.Name, Fields: spec.Fields, Partitions: 1, Clock: spec.Clock})
	}
	return t, err
}

func sameFields(a, b []column.Field) bool {
	return slices.EqualFunc(a, b, func(a, b column.Field) bool { return a.Type == b.Type && strings.EqualFold(a.Name, b.Name) })
}

func (t *Table) changedError() error {
	return diag.Errorf("%s is stored with other columns, another key or another event time", t.name).
		Hintf("drop it first or, if it is a view, replace it WITH (reset = true)")
}

func (t *Table) isResult() bool { return len(t.head.Key) == 0 }

func (t *Table) turnOf(txn *store.Txn) *tableTurn {
	return store.Join(txn, t, func() *tableTurn { return &tableTurn{table: t} })
}

func (t *Table) trailer() trailer { return trailer{arrivals: t.head.Relays} }

// Apply has txn change the table by the rows of b, which is only borrowed, in their order.
func (t *Table) Apply(txn *store.Txn, b *column.Batch) error {
	if err := t.trailer().check(t.name, b, t.head.Columns); err != nil {
		return err
	}
	rows := column.NewBatch(t.types)
	rows.Append(b)
	t.turnOf(txn).add(&tablePart{rows: rows, watermark: noWatermark})
	if t.history != nil {
		return t.history.Append(txn, b)
	}
	return nil
}

// Describe implements connector.Source.
func (t *Table) Describe() string {
	if t.isResult() {
		return "materialized view"
	}
	return "local table"
}

// Hidden implements connector.Source.
func (t *Table) Hidden() []column.Field { return nil }

// Endless implements connector.Source.
func (t *Table) Endless() bool { return true }

// waiting returns the state of a cursor that has read all there is.
func (t *Table) waiting() connector.State {
	if t.state.Ended {
		return connector.Ended
	}
	return connector.Pending
}
