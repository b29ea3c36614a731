package local

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/store"
)

// hidden comes after a stream's own columns when columns are counted.
var hidden = []column.Field{{Name: "_partition", Type: column.Int}, {Name: "_offset", Type: column.BigInt}}

// StreamSpec describes a stream.
type StreamSpec struct {
	Name   string
	Fields []column.Field
	// Partitions is 0 for a stream that only jobs write.
	Partitions int
	// Retention, unless it is 0, drops the rows that were stored longer ago.
	Retention time.Duration
	// MaxRows, unless it is 0, lets rows go once so many later ones are there. A job's split then
	// appears only with its first row.
	MaxRows int64
	// Clock is the system's if it is nil.
	Clock clock.Clock
}

// Stream is an append-only stream, whose rows are in files.
type Stream struct {
	store        *store.Store // nil if the stream is constant
	prefix, name string
	clock        clock.Clock

	// committing is held during a turn, and while a writer comes or goes. What is committed changes
	// only under both locks, so either is enough to read it.
	committing sync.Mutex
	writers    map[string]*streamWriter // by ID
	headStored bool
	commits    int64

	mutex    sync.Mutex
	head     streamHead
	layout   layout
	limits   limits
	logs     []*log // by id
	listings map[*listing]bool
	tracked  map[string]savedStream
}

// streamHead is what is stored about a stream.
type streamHead struct {
	Version    int
	Columns    []column.Field
	Partitions int
	// Splits is the id of the next split.
	Splits int64
	// Expired is the time before which all rows had expired when the retention was last changed.
	Expired int64
}

func newStream(st *store.Store, prefix string, spec StreamSpec) *Stream {
	s := &Stream{
		store: st, prefix: prefix, name: spec.Name, clock: cmp.Or[clock.Clock](spec.Clock, clock.System{}),
		head:    streamHead{Version: formatVersion, Partitions: spec.Partitions, Splits: int64(spec.Partitions), Expired: always},
		limits:  limits{spec.Retention.Microseconds(), spec.MaxRows},
		writers: map[string]*streamWriter{}, listings: map[*listing]bool{}, tracked: map[string]savedStream{},
	}
	for i := range spec.Partitions {
		s.logs = append(s.logs, newLog(s, int64(i), i, logState{Name: fmt.Sprintf("partition %d", i), Watermark: noWatermark}))
	}
	return s
}

// OpenStream returns the stream under a prefix, which is empty if nothing is stored there. It writes
// nothing. Fields match the stored columns by name, and rows are NULL in those that they lack.
func OpenStream(st *store.Store, prefix string, spec StreamSpec) (*Stream, error) {
	s := newStream(st, prefix, spec)
	found, err := st.Get(prefix+"stream", &s.head)
	if err := cmp.Or(checkFormat(spec.Name, s.head.Version), err, s.checkPartitions(spec)); err != nil {
		return nil, err
	}
	if s.layout, err = arrange(s.name, spec.Fields, s.head.Columns); err != nil {
		return nil, err
	}
	s.headStored, s.head.Columns = found && len(s.head.Columns) == len(s.layout.stored), s.layout.stored
	for _, key := range st.Keys(prefix + "splits/") {
		if err := s.loadLog(key); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Stream) checkPartitions(spec StreamSpec) error {
	if spec.Partitions != s.head.Partitions {
		return diag.Errorf("%s has %s, and cannot get another number", s.name, diag.Count(s.head.Partitions, "partition")).Hintf("drop it first")
	}
	return nil
}

// load reads the value of a key that ends in a number, and returns that.
func (s *Stream) load(key string, into any) (int64, error) {
	_, err := s.store.Get(key, into)
	number, malformed := strconv.ParseInt(key[strings.LastIndexByte(key, '/')+1:], 16, 64)
	return number, cmp.Or(err, malformed)
}

func (s *Stream) loadLog(key string) error {
	var state logState
	id, err := s.load(key, &state)
	if err != nil {
		return err
	}
	if id >= int64(s.head.Partitions) {
		s.logs = append(s.logs, newLog(s, id, noPartition, state))
	}
	l := s.logs[min(id, int64(len(s.logs)-1))]
	l.state = state
	for _, key := range s.store.Keys(l.segmentKeys()) {
		var next segment
		if _, err := s.load(key, &next.segmentState); err != nil {
			return err
		}
		if next.file, err = s.store.File(next.File); err != nil {
			return err
		}
		l.segments, s.commits = append(l.segments, next), max(s.commits, next.LastCommit)
	}
	for _, key := range s.store.Keys(l.markKeys()) {
		var next mark
		if next.offset, err = s.load(key, &next.watermark); err != nil {
			return err
		}
		l.marks = append(l.marks, next)
	}
	return nil
}

// Constant returns a stream, in no store, that holds just these rows.
func Constant(fields []column.Field, rows *column.Batch) *Stream {
	s := newStream(nil, "", StreamSpec{Name: "a list of rows", Partitions: 1})
	s.layout, _ = arrange(s.name, fields, nil) // there is nothing to disagree with
	own, l := column.NewBatch(column.Types(fields)), s.logs[0]
	own.Append(&column.Batch{Columns: rows.Columns, Rows: rows.Rows})
	l.state.End, l.state.Ended = int64(rows.Rows), true
	l.segments = []segment{{rows: own, segmentState: segmentState{End: l.state.End}}}
	return s
}

// Partitions returns the number of partitions.
func (s *Stream) Partitions() int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.head.Partitions
}

// Describe implements connector.Source.
func (s *Stream) Describe() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case s.head.Partitions > 0:
		return "local stream, " + diag.Count(s.head.Partitions, "partition")
	case s.limits.rows > 0:
		return "local stream"
	}
	return "materialized view"
}

// Hidden implements connector.Source.
func (s *Stream) Hidden() []column.Field { return slices.Clone(hidden) }

// BreaksTies implements connector.TieBreaking. The rows of a constant stream and the latest rejected ones have no job's order.
func (s *Stream) BreaksTies() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.store != nil && s.limits.rows == 0
}

// Endless implements connector.Source.
func (s *Stream) Endless() bool { return s.store != nil }
