package local

import (
	"cmp"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/store"
)

// change has a step carried out when it is the turn of txn.
func (s *Stream) change(txn *store.Txn, step func(*streamTurn) error) error {
	if s.store == nil {
		return diag.Errorf("%s cannot be changed", s.name)
	}
	turn := store.Join(txn, s, func() *streamTurn { return &streamTurn{stream: s} })
	turn.steps = append(turn.steps, step)
	return nil
}

// Append has txn add batch i, which has the stream's fields and is only borrowed, to partition i.
func (s *Stream) Append(txn *store.Txn, batches ...*column.Batch) error {
	s.mutex.Lock()
	layout, partitions := s.layout, s.head.Partitions
	s.mutex.Unlock()
	if len(batches) > partitions {
		return diag.Errorf("there is no partition %d in %s", len(batches)-1, s.name)
	}
	copies := make([]*column.Batch, len(batches))
	for i, b := range batches {
		if b.Rows == 0 {
			continue
		}
		if err := (trailer{}).check(s.name, b, layout.fields); err != nil {
			return err
		}
		copies[i] = column.NewBatch(column.Types(layout.stored))
		copies[i].Append(layout.toStored(b, trailer{}))
	}
	return s.change(txn, func(t *streamTurn) error {
		for partition, rows := range copies {
			if rows == nil {
				continue
			}
			if err := t.draft(s.logs[partition]).append(rows); err != nil {
				return err
			}
		}
		return nil
	})
}

// AdvanceWatermark has txn store a watermark after the rows of every split.
func (s *Stream) AdvanceWatermark(txn *store.Txn, watermark int64) error {
	return s.change(txn, func(t *streamTurn) error {
		for _, l := range t.logs {
			if !l.state.Ended {
				t.draft(l).mark(watermark)
			}
		}
		return nil
	})
}

// Alter has txn give the stream the fields and the limits of spec. Scans and writers that are open keep their fields.
func (s *Stream) Alter(txn *store.Txn, spec StreamSpec) error {
	s.mutex.Lock()
	_, err := arrange(s.name, spec.Fields, s.head.Columns)
	err = cmp.Or(err, s.checkPartitions(spec))
	s.mutex.Unlock()
	if err != nil {
		return err
	}
	return s.change(txn, func(t *streamTurn) (err error) {
		t.head.Expired = t.limits.since(t.head, s.clock)
		t.layout, err = arrange(s.name, spec.Fields, t.head.Columns)
		t.head.Columns, t.limits, t.headChanged = t.layout.stored, limits{spec.Retention.Microseconds(), spec.MaxRows}, true
		return err
	})
}

// Trim deletes the files of rows that have expired and that no reader needs. Each commit to the stream
// does so too, so this is for one that is seldom written. It costs no write if there is nothing to delete.
func (s *Stream) Trim() error {
	s.mutex.Lock()
	unlimited := s.limits == limits{}
	s.mutex.Unlock()
	if unlimited {
		return nil
	}
	txn := s.store.Begin()
	if err := s.change(txn, func(*streamTurn) error { return nil }); err != nil {
		return err
	}
	return txn.Commit()
}
