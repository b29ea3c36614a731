// Package kafka is the connector that reads Kafka topics, as streams and as tables.
//
// A scan has a split for each partition. Goroutines fetch record batches for the open ones (fetcher.go)
// and keep track of their leaders (leaders.go), so a cursor only hands out what has arrived. Blocks
// decompress and decode it.
package kafka

import (
	"slices"
	"sync"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/connector/kafka/config"
)

// Source reads one topic. It is safe for concurrent use.
type Source struct {
	// Clock times retries and the search for new partitions, and tells when a duration back starts.
	// It may be replaced before List.
	Clock clock.Clock

	config  *config.Config
	tracker tracker

	mutex  sync.Mutex
	schema schema
}

// schema is what the records of a topic hold.
type schema struct {
	fields []column.Field
	// key is those of fields that make a record's key.
	key     []int
	isTable bool
}

var (
	_ connector.Source  = (*Source)(nil)
	_ connector.Tracker = (*Source)(nil)
)

// New returns the source of the options brokers and topic. It does not touch the network.
func New(options map[string]string) (*Source, error) {
	c, err := config.Parse(options)
	if err != nil {
		return nil, err
	}
	return &Source{Clock: clock.System{}, config: c}, nil
}

// Declare gives all the columns that the stream stores, in order; Infer does so itself.
// The fields of CSV and TSV are matched with them by position.
func (s *Source) Declare(fields []column.Field) error { return s.DeclareTable(fields, nil) }

// DeclareTable is Declare for a table. Its rows are upserts in the order of the log, and a tombstone is
// a row of weight -1 that has only the key. A request has to include the key's columns.
func (s *Source) DeclareTable(fields []column.Field, primaryKey []int) error {
	key, err := s.config.KeyColumns(fields, primaryKey)
	if err != nil {
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.schema = schema{fields: fields, key: key, isTable: len(primaryKey) > 0}
	return nil
}

func (s *Source) declared() schema {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.schema
}

func (s schema) keyFields() []column.Field { return column.Pick(nil, s.fields, s.key) }

func (s schema) stores(name string) bool { return column.FindField(s.fields, name) >= 0 }

// Describe implements connector.Source.
func (s *Source) Describe() string { return s.config.Describe() }

// Hidden returns _partition, _offset, _key, _timestamp and _headers, but for one whose name a stored column has.
func (s *Source) Hidden() []column.Field {
	declared := s.declared()
	return slices.DeleteFunc(slices.Clone(hiddenFields), func(f column.Field) bool { return declared.stores(f.Name) })
}

// Endless implements connector.Source.
func (s *Source) Endless() bool { return true }
