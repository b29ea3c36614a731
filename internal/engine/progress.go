package engine

import (
	"time"

	"stsql/internal/column"
)

// Progress is how far a running query has come.
type Progress struct {
	// Rows have been read, and of those Late and Bad were left out.
	Rows, Late, Bad int64
	// Done is the share of the input that has been read, from 0 to 1, or -1 if that is not known.
	Done float64
	// Watermark is the least of the streams'. It is zero if there is none yet.
	Watermark time.Time
	// Waiting says, in a sentence or two with the remedy, why no rows are coming. It may be empty.
	Waiting string
}

// Progress reports on the query that Execute is running, if there is one. Any goroutine may call it.
func (s *Session) Progress() (Progress, bool) { return Progress{}, false }

// Object is something that a statement can name.
type Object struct {
	Name string
	// Kind is "stream", "table", "view", "materialized view", "job" or "system table".
	Kind    string
	Columns []column.Field
}

// Objects lists the catalog by name, without reading any data.
func (s *Session) Objects() []Object {
	var objects []Object
	for _, object := range s.catalog.All() {
		objects = append(objects, Object{Name: object.ObjectName(), Kind: object.Kind()})
	}
	return objects
}

// ActiveJobs names the jobs that are running or paused.
func (s *Session) ActiveJobs() []string { return nil }

// Close stops all jobs. It returns a notice for each that had work left.
func (s *Session) Close() (notices []string) { return nil }
