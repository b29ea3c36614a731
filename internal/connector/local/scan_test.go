package local

import (
	"testing"
	"time"

	"stsql/internal/connector"
)

// scan follows all splits of a source, as a job does.
type scan struct {
	t       *testing.T
	listing connector.Listing
	more    bool
	places  []connector.Place
	readers []*reader
}

func follow(t *testing.T, source connector.Source, batchRows int, resume []byte) *scan {
	request := connector.Request{Fields: fields, BatchRows: batchRows, Zone: time.UTC, Follow: true, Wake: func() {}, Resume: resume}
	s := &scan{t: t, listing: must(source.List(request)), more: true}
	s.list()
	return s
}

func (s *scan) list() {
	splits, more, err := s.listing.Splits()
	check(err)
	for _, split := range splits {
		s.places, s.readers = append(s.places, connector.Place{Split: split}), append(s.readers, &reader{t: s.t})
	}
	s.more = more
}

// next reads a block of one split, which is opened only then.
func (s *scan) next(i int) []entry {
	r := s.readers[i]
	if r.Cursor == nil {
		r.Cursor = must(s.places[i].Split.Open(func() {}))
	}
	entries := r.next()
	s.places[i].Status = new(r.status)
	return entries
}

// rest reads all that there is for now, split after split.
func (s *scan) rest() (entries []entry) {
	s.list()
	for i, r := range s.readers {
		for entries = append(entries, s.next(i)...); r.status.State == connector.More; {
			entries = append(entries, s.next(i)...)
		}
	}
	return entries
}

func (s *scan) save() []byte { return must(s.listing.(connector.Saver).Save(s.places)) }

func (s *scan) close() {
	for _, r := range s.readers {
		if r.Cursor != nil {
			r.Close()
		}
	}
	s.listing.Close()
}

func (s *scan) names() (names []string) {
	for _, place := range s.places {
		names = append(names, place.Split.Name())
	}
	return names
}

// readAll returns what a new or a resumed scan finds.
func readAll(t *testing.T, source connector.Source, resume []byte) []entry {
	s := follow(t, source, 50, resume)
	defer s.close()
	return s.rest()
}
