package external

import (
	"context"
	"slices"
	"time"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/stats"
)

// refresh looks at the origin once or, if the scan follows, until ctx ends.
func (s *scan) refresh(ctx context.Context, wake func()) {
	for wait := clock.BackOff(0); ctx.Err() == nil; {
		err := s.look(ctx)
		if !s.request.Follow {
			wake()
			return
		}
		cancel := s.Clock.At(s.Clock.Now().Add(s.Refresh), s.lookSoon)
		wake()
		var retry <-chan time.Time
		if diag.IsPassing(err) {
			retry = time.After(wait.Next())
		} else {
			wait = 0
		}
		select {
		case <-s.nudge:
		case <-retry:
		case <-ctx.Done():
		}
		cancel()
	}
}

// look reads the origin and leaves the outcome for the cursor. That replaces any earlier one which the cursor
// has not taken, so a slow reader gets only net changes. After an error the rows stay as they were.
func (s *scan) look(ctx context.Context) error {
	s.mutex.Lock()
	select {
	case <-s.nudge: // this look answers it
	default:
	}
	polls := s.polls
	s.mutex.Unlock()
	read, err := s.read(ctx)

	s.mutex.Lock()
	defer s.mutex.Unlock()
	outcome := look{changes: column.NewBatch(column.Types(s.request.Fields)), rows: s.taken.rows, loaded: s.taken.loaded}
	if read != nil {
		// With nothing to take, the cursor keeps the rows against which the changes are worked out.
		s.waiting = nil
		s.mutex.Unlock()
		outcome.rows, outcome.changes = outcome.rows.next(read, s.key)
		outcome.loaded = true
		s.mutex.Lock()
	} else if s.waiting != nil {
		outcome = *s.waiting
	}
	outcome.err, outcome.polls = err, polls
	s.waiting = &outcome
	return err
}

// read returns all rows, or nil if they are the same as before or there is an error.
func (s *scan) read(ctx context.Context) (_ *column.Batch, err error) {
	defer diag.Recover(&err)
	rows := column.NewBatch(column.Types(s.request.Fields))
	same, err := s.reader.Read(ctx, func(b *column.Batch) error {
		rows.Append(b)
		return s.checkKeys(b)
	})
	if same || err != nil {
		return nil, err
	}
	return rows, nil
}

func (s *scan) checkKeys(b *column.Batch) error {
	for _, place := range s.key {
		if row := slices.Index(b.Columns[place].Nulls, true); row >= 0 {
			err := diag.Errorf("column %s is NULL or missing, but is in the primary key of %s", s.request.Fields[place].Name, s.Name())
			return stats.Place(b, column.Fault{Row: row, Err: err.Hintf("give every row a key")}).Fatal()
		}
	}
	return nil
}
