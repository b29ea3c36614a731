// Package generator is the connector of seeded synthetic orders, payments and deliveries, and of
// the persons, auctions and bids of the Nexmark benchmark.
//
// A source is a log that is stored nowhere: each row is a function of the options and its number,
// so any block can be made on any core, and made again.
package generator

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/diag"
)

// Source generates one dataset. It is safe for concurrent use.
type Source struct {
	options options
	clock   clock.Clock
	created time.Time
	cycle   *cycle
}

// New returns the source that the options describe. Unless they name a time, its rows start from
// the clock's present one, so a stream must keep its source for scans to see the same rows.
func New(options map[string]string, c clock.Clock) (*Source, error) {
	o, err := parseOptions(options)
	if err != nil {
		return nil, err
	}
	s := &Source{options: o, clock: c, created: c.Now()}
	if _, err := o.startTime(s.created, time.UTC); err != nil {
		return nil, err
	}
	s.cycle = newCycle(o.dataset, o.seed, o.rate)
	return s, nil
}

// Created changes the time at which the source counts as made, for a stream that is older than the process.
func (s *Source) Created(at time.Time) { s.created = at }

// Fields returns the dataset's columns.
func (s *Source) Fields() []column.Field { return columnsOf(s.options.dataset.fields) }

// Check returns an error unless the dataset has a column of this name that can be given as this type.
func (s *Source) Check(declared column.Field) error {
	_, err := s.options.dataset.find(declared, s.options.dataset.fields)
	return err
}

// Describe implements connector.Source.
func (s *Source) Describe() string {
	text := "generator of " + s.options.dataset.name
	if s.options.paced {
		unit, _ := s.options.dataset.pace()
		text += fmt.Sprintf(", %s %s a second", strconv.FormatFloat(s.options.rate, 'f', -1, 64), unit)
	}
	if !s.Endless() {
		text += ", " + diag.Count(s.options.rows, "row")
	}
	if s.options.partitions > 1 {
		text += ", " + diag.Count(s.options.partitions, "partition")
	}
	return text
}

// Hidden returns _partition and _offset.
func (s *Source) Hidden() []column.Field { return columnsOf(hiddenFields) }

// Endless implements connector.Source.
func (s *Source) Endless() bool { return s.options.rows == unlimited }

// List returns a split for each partition. The partitions take the log's rows in turn.
func (s *Source) List(request connector.Request) (connector.Listing, error) {
	start, err := s.options.startTime(s.created, request.Zone)
	if err != nil {
		return nil, err
	}
	shared := &scan{source: s, log: newLog(s.cycle, start), blockRows: int64(max(request.BatchRows, 1))}
	// A paced market has been open since 1970, so that streams created at different times agree on its ids.
	shared.market = market{cycle: s.cycle, key: mix(uint64(s.options.seed))}
	if !s.options.paced {
		shared.log.dropOrdersBefore(start)
		shared.market.origin = s.cycle.firstOrder(start) / roundEvents * roundEvents
	}
	known := slices.Concat(s.options.dataset.fields, hiddenFields)
	for _, wanted := range request.Fields {
		f, err := s.options.dataset.find(wanted, known)
		if err != nil {
			return nil, err
		}
		shared.fields = append(shared.fields, f)
	}
	shared.listed = shared.available()
	if shared.end = shared.listed; request.Follow {
		shared.end = s.options.rows
	}
	return newListing(shared, request.Resume)
}
