package external

import (
	"context"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/diag"
)

// Origin is where the snapshots of a table come from.
type Origin interface {
	// Describe says what is read, for EXPLAIN.
	Describe() string
	// Open returns the reader of one scan. It may call the request's Wake when the rows have changed.
	Open(request connector.Request) (Reader, error)
}

// Reader reads a table whole, again and again. One goroutine uses it at a time.
type Reader interface {
	// Read lends all rows to emit, as batches of the request's Fields. It need not if it knows that they
	// are those of its last call that succeeded, and then reports that they are the same.
	Read(ctx context.Context, emit func(*column.Batch) error) (same bool, err error)
	Close()
}

// Source is a table that is read whole. A scan gives a snapshot and, if it follows, how each
// later one differs: a row replaces that of its key, and one of weight -1 deletes it.
type Source struct {
	Name   string
	Layout Layout
	Origin Origin
	Options
	// Clock times the refreshes.
	Clock clock.Clock
	// Stalls says that a scan which cannot refresh holds up its query, and does not go on with the rows that it has.
	Stalls bool
}

// Describe implements connector.Source.
func (s *Source) Describe() string { return s.Origin.Describe() }

// Hidden implements connector.Source.
func (s *Source) Hidden() []column.Field { return nil }

// Endless implements connector.Source.
func (s *Source) Endless() bool { return true }

// Forgets implements connector.Forgetful.
func (s *Source) Forgets() {}

// List implements connector.Source. The request must have the columns of the key.
func (s *Source) List(request connector.Request) (connector.Listing, error) {
	key, err := placesOf(s.Layout.keyFields(), request.Fields)
	if err != nil {
		return nil, err
	}
	return newScan(s, request, key)
}

func (l Layout) keyFields() []column.Field { return column.Pick(nil, l.Fields, l.Key) }

// placesOf finds each of some fields among others.
func placesOf(wanted, among []column.Field) (places []int, err error) {
	for _, field := range wanted {
		place := column.FindField(among, field.Name)
		if place < 0 {
			return nil, diag.Errorf("internal error: a scan of a table lacks the column %s", field.Name)
		}
		places = append(places, place)
	}
	return places, nil
}
