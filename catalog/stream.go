package catalog

import (
	"maps"
	"slices"
	"strings"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/parser"
	"stsql/parser/ast"
)

// Stream is an append-only stream.
type Stream struct {
	Name    string
	Columns []Column
	// Inferred says that Columns came from a sample of the data.
	Inferred  bool
	Watermark *Watermark
	// Options are those of WITH (…), as written.
	Options map[string]string
	Origin
	// Identity, if set, tells an undeclared stream from others whatever its options.
	Identity string `json:"-"`
	// IsLiteral says that ${NAME} in an option is just text, as in the path of an undeclared file.
	IsLiteral bool `json:"-"`
	// OnError is "fail", "skip", or empty for the session's setting.
	OnError string
	// MaxFuture is how far ahead of the clock a row may be and still move the watermark.
	MaxFuture int64
	// IdleTimeout is how long an empty split holds the watermark back. If negative, it always does.
	IdleTimeout      int64
	AdvancesWhenIdle bool
	// Partitions and Retention are those of a local stream. A Retention of 0 is for ever.
	Partitions int
	Retention  int64
	// PrimaryKey is set only in a Table.
	PrimaryKey []string `json:",omitempty"`
	// Created is when a generator starts.
	Created time.Time
}

// NewStream returns a stream with no columns and the default options.
func NewStream(name string, origin Origin) *Stream {
	return &Stream{Name: name, Origin: origin, Options: map[string]string{}, MaxFuture: calendar.Hour, IdleTimeout: 30 * calendar.Second}
}

// Column is a column of a stream. If Computed is set, it is not stored.
type Column struct {
	column.Field
	Computed     ast.Expr `json:"-"`
	ComputedText string   `json:",omitempty"`
}

// Watermark names a stream's event time and says by how many microseconds its watermark trails.
type Watermark struct {
	Column string
	Lag    int64
}

// ObjectName returns the stream's name.
func (s *Stream) ObjectName() string { return s.Name }

// Kind returns "stream".
func (s *Stream) Kind() string { return "stream" }

// Needs returns nothing.
func (s *Stream) Needs() []string { return nil }

// Store adds columns that are not computed.
func (s *Stream) Store(fields []column.Field) {
	for _, field := range fields {
		s.Columns = append(s.Columns, Column{Field: field})
	}
}

// Stored returns the columns that are not computed.
func (s *Stream) Stored() []column.Field {
	var fields []column.Field
	for _, c := range s.Columns {
		if c.Computed == nil {
			fields = append(fields, c.Field)
		}
	}
	return fields
}

// SQL returns a CREATE STREAM statement.
func (s *Stream) SQL() string { return s.create("STREAM") }

func (s *Stream) create(kind string, clauses ...string) string {
	var parts []string
	for _, c := range s.Columns {
		definition := c.Type.String()
		if c.Computed != nil {
			definition = "AS " + c.ComputedText
		}
		parts = append(parts, parser.QuoteName(c.Name)+" "+definition)
	}
	if w := s.Watermark; w != nil {
		clauses = append(clauses, "WATERMARK FOR "+parser.QuoteName(w.Column)+" LAG "+calendar.Span(w.Lag))
	}
	list := strings.Join(append(parts, clauses...), ",\n  ")
	return "CREATE " + kind + " " + parser.QuoteName(s.Name) + " (\n  " + list + "\n)" + withClause(s.Options) + ";"
}

// Table is the current rows by key. With a Watermark it also has their earlier versions.
type Table struct{ Stream }

// KeyPlaces returns the places of the primary key's columns among the stored ones.
func (s *Stream) KeyPlaces() (places []int) {
	for _, name := range s.PrimaryKey {
		places = append(places, slices.Index(column.Names(s.Stored()), name))
	}
	return places
}

// Kind returns "table".
func (t *Table) Kind() string { return "table" }

// SQL returns a CREATE TABLE statement.
func (t *Table) SQL() string { return t.create("TABLE", "PRIMARY KEY "+nameList(t.PrimaryKey)) }

func withClause(options map[string]string) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(options)) {
		parts = append(parts, name+" = "+parser.QuoteString(options[name]))
	}
	if len(parts) == 0 {
		return ""
	}
	return " WITH (" + strings.Join(parts, ", ") + ")"
}

func nameList(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = parser.QuoteName(name)
	}
	return "(" + strings.Join(quoted, ", ") + ")"
}
