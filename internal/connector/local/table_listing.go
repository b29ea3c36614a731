package local

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"math"
	"slices"

	"stsql/internal/connector"
	"stsql/internal/diag"
)

// savedTable is how far a scan of a table has come. Its JSON is a stored format.
type savedTable struct {
	Version int
	// Scan is an ID that the scan keeps when it is resumed.
	Scan string
	// Read is the version of the table that the scan has given. Version 0 has no rows.
	Read     int64
	Position int64
	Ended    bool `json:",omitempty"`
}

// span is the versions at which a scan has been saved for good, or may yet be. A scan that stands
// still keeps only the file of its version, however much the table changes.
type span struct {
	first, last int64
	listings    int
}

// List implements connector.Source.
func (t *Table) List(request connector.Request) (connector.Listing, error) {
	wanted, err := newSelection(t.layout, nil, request)
	if err != nil {
		return nil, err
	}
	l := &tableListing{selection: wanted, table: t, from: savedTable{Version: formatVersion, Scan: rand.Text()}}
	if request.Resume != nil {
		if err := parseSaved(t.name, request.Resume, &l.from); err != nil {
			return nil, err
		}
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	l.rows, l.span = t.rows.count(), &span{first: math.MaxInt64}
	if request.Resume != nil {
		l.hold()
	}
	return l, nil
}

// tableListing is one scan of a table, and its only split.
type tableListing struct {
	*selection
	table  *Table
	from   savedTable
	rows   int
	cursor *tableCursor // the last that was opened, or nil
	listed bool
	span   *span
	holds  bool // its span counts, which is so only for a scan that is ever saved
}

func (l *tableListing) Splits() ([]connector.Split, bool, error) {
	if l.listed || l.from.Ended {
		return nil, false, nil
	}
	l.listed = true
	return []connector.Split{l}, false, nil
}

// hold makes the table keep what the scan could be resumed from.
func (l *tableListing) hold() {
	if !l.holds {
		own := l.span
		l.span, l.holds = l.table.spanOf(l.from.Scan), true
		l.span.first, l.span.last, l.span.listings = min(l.span.first, own.first), max(l.span.last, own.last), l.span.listings+1
		l.span.include(l.from.Read)
	}
}

func (t *Table) spanOf(scan string) *span {
	if t.scans[scan] == nil {
		t.scans[scan] = &span{first: math.MaxInt64}
	}
	return t.scans[scan]
}

func (s *span) include(version int64) {
	if version > 0 {
		s.first, s.last = min(s.first, version), max(s.last, version)
	}
}

// Save implements connector.Saver.
func (l *tableListing) Save(places []connector.Place) ([]byte, error) {
	l.table.mutex.Lock()
	defer l.table.mutex.Unlock()
	l.hold()
	saved := l.from
	saved.Ended = saved.Ended || l.listed && len(places) == 0
	for _, place := range places {
		if status := place.Status; status != nil {
			if status.Midway {
				return nil, diag.Errorf("internal error: a scan of %s is saved within a set of changes", l.table.name)
			}
			saved.Read, _ = status.Bookmark.(int64)
			saved.Position, saved.Ended = status.Position, status.State == connector.Ended
		}
	}
	return json.Marshal(saved)
}

func (l *tableListing) Close() {
	l.table.mutex.Lock()
	defer l.table.mutex.Unlock()
	if l.holds {
		l.span.listings, l.holds = l.span.listings-1, false
		l.table.forgetScans()
	}
}

// Track implements connector.Tracker.
func (t *Table) Track(reader string, saved []byte) {
	var place savedTable
	readable := saved != nil && parseSaved(t.name, saved, &place) == nil
	t.mutex.Lock()
	defer t.mutex.Unlock()
	before := t.tracked[reader]
	if delete(t.tracked, reader); saved != nil && !place.Ended {
		s := t.spanOf(place.Scan)
		if t.tracked[reader] = place.Scan; !readable {
			s.first, s.last = 0, math.MaxInt64 // List reports the error
		} else if place.Read > 0 {
			s.first, s.last = place.Read, max(s.last, place.Read)
		}
	}
	if scan, isTracked := t.tracked[reader]; !isTracked || scan != before {
		t.forgetScans()
	}
}

func (t *Table) forgetScans() {
	tracked := slices.Collect(maps.Values(t.tracked))
	maps.DeleteFunc(t.scans, func(id string, s *span) bool { return s.listings == 0 && !slices.Contains(tracked, id) })
}

// isNeeded reports whether a scan could be resumed from any of some versions.
func (t *Table) isNeeded(first, last int64) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, s := range t.scans {
		if s.first <= last && first <= s.last {
			return true
		}
	}
	return false
}
