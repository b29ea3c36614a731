package local

import (
	"encoding/binary"
	"slices"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/store"
)

const versionBytes = 8

// tableSlackBytes is how much a table's file may grow in any case before it is compacted. Tests lower it.
var tableSlackBytes int64 = 1 << 20

// tableFile has all rows of version Base, in BaseBytes, and the changes that lead on to version Last.
type tableFile struct {
	Name             string
	Base, Last       int64
	BaseBytes, Bytes int64
}

// replay returns the rows of a version.
func (t *Table) replay(files []tableFile, version int64) (contents, error) {
	rows := newContents(t.types, t.head.Key)
	if version == 0 {
		return rows, nil
	}
	for _, f := range slices.Backward(files) {
		if f.Base <= version && version <= f.Last {
			return rows, t.replayFile(f, version, rows)
		}
	}
	return nil, diag.Errorf("cannot go on reading %s from version %d, which it does not hold any more", t.name, version).
		Hintf("replace the job WITH (reset = true) to read what is there")
}

func (t *Table) replayFile(f tableFile, version int64, rows contents) error {
	file, err := t.store.File(f.Name)
	if err != nil {
		return err
	}
	b := &column.Batch{}
	for frame, err := range file.Frames(0, f.Bytes) {
		if err != nil {
			return err
		}
		if len(frame) < versionBytes {
			return file.Damaged("a frame is too short")
		}
		if int64(binary.LittleEndian.Uint64(frame)) > version {
			break
		}
		if err := decodeRows(file, frame[versionBytes:], b, func(b *column.Batch) bool { return slices.Equal(b.Types(), t.types) }); err != nil {
			return err
		}
		rows.apply(b)
	}
	return nil
}

func appendVersion(file *store.File, version int64, rows *column.Batch) error {
	var frame []byte
	for piece := range pieces(rows) {
		frame = slices.Grow(frame[:0], min(piece.Bytes()+8*len(piece.Weights), frameBytes)+256)
		frame = column.AppendBatch(binary.LittleEndian.AppendUint64(frame, uint64(version)), piece)
		if err := file.Append(frame); err != nil {
			return err
		}
	}
	return nil
}

// tableTurn is what one transaction does to a table. It implements store.Turn.
type tableTurn struct {
	table *Table
	parts []*tablePart

	state   tableState
	created *store.File
}

func (t *tableTurn) add(part *tablePart) { t.parts = append(t.parts, part) }

func (t *tableTurn) Prepare(txn *store.Txn) error {
	table := t.table
	t.state = table.state
	t.state.Files = slices.Clone(t.state.Files)
	var changes []*column.Batch
	for _, part := range t.parts {
		if part.writer != nil && part.writer.isFenced() {
			return errFenced
		}
		if part.rows.Rows > 0 {
			changes, t.state.Ended = append(changes, part.rows), false
		}
		t.state.Watermark, t.state.Ended = max(t.state.Watermark, part.watermark), t.state.Ended || part.final && table.isResult()
	}
	if len(changes) > 0 {
		if err := t.write(txn, changes); err != nil {
			return err
		}
	}
	if !table.headStored {
		txn.Put(table.prefix+"table", table.head)
	}
	err := t.dropFiles(txn)
	txn.Put(table.prefix+"versions", t.state)
	return err
}

// write adds a version to the last file, or to a new one if that is mostly dead.
func (t *tableTurn) write(txn *store.Txn, changes []*column.Batch) error {
	if n := len(t.state.Files); n == 0 || t.state.Files[n-1].Bytes > 2*t.state.Files[n-1].BaseBytes+tableSlackBytes {
		if err := t.startFile(); err != nil {
			return err
		}
	}
	last, file := &t.state.Files[len(t.state.Files)-1], t.created
	if file == nil {
		var err error
		if file, err = t.table.store.File(last.Name); err != nil {
			return err
		}
		if err := file.Rewind(); err != nil { // a commit may have failed
			return err
		}
	}
	last.Last++
	for _, rows := range changes {
		if err := appendVersion(file, last.Last, rows); err != nil {
			return err
		}
	}
	last.Bytes = file.Size()
	txn.Keep(file, last.Bytes)
	return nil
}

func (t *tableTurn) startFile() (err error) {
	if t.created, err = t.table.store.Create(t.table.prefix + "rows/"); err != nil {
		return err
	}
	t.table.mutex.Lock()
	rows, version := t.table.rows.snapshot(), t.state.version()
	t.table.mutex.Unlock()
	err = appendVersion(t.created, version, rows)
	t.state.Files = append(t.state.Files, tableFile{Name: t.created.Name(), Base: version, Last: version, BaseBytes: t.created.Size()})
	return err
}

// dropFiles removes the earlier files that no scan could resume from.
func (t *tableTurn) dropFiles(txn *store.Txn) error {
	for i := len(t.state.Files) - 2; i >= 0; i-- {
		// Its last version is also the base of the file after it.
		if f := t.state.Files[i]; !t.table.isNeeded(f.Base, f.Last-1) {
			file, err := t.table.store.File(f.Name)
			if err != nil {
				return err
			}
			txn.Remove(file)
			t.state.Files = slices.Delete(t.state.Files, i, i+1)
		}
	}
	return nil
}

func (t *tableTurn) End(committed bool) {
	if !committed {
		if t.created != nil {
			t.created.Discard()
		}
		return
	}
	table := t.table
	table.mutex.Lock()
	defer table.mutex.Unlock()
	table.state, table.headStored = t.state, true
	for _, part := range t.parts {
		if part.rows.Rows == 0 {
			continue
		}
		changes := table.rows.apply(part.rows)
		for c := range table.followers {
			c.pending.Add(changes)
		}
	}
	for c := range table.followers {
		c.wake()
	}
}
