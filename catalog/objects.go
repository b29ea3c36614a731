package catalog

import (
	"maps"
	"slices"
	"strings"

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
	// Options are those of WITH (…), as written. Dir is where a relative path in them starts.
	Options map[string]string
	Dir     string
	// OnError is "fail", "skip", or empty for the session's setting.
	OnError   string
	MaxFuture int64
}

// DefaultMaxFuture is how far ahead of the clock a row may be and still move the watermark.
const DefaultMaxFuture = calendar.Hour

// Column is a column of a stream. If Computed is set, it is not stored.
type Column struct {
	column.Field
	Computed     ast.Expr
	ComputedText string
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
func (s *Stream) SQL() string {
	var parts, options []string
	for _, c := range s.Columns {
		definition := c.Type.String()
		if c.Computed != nil {
			definition = "AS " + c.ComputedText
		}
		parts = append(parts, parser.QuoteName(c.Name)+" "+definition)
	}
	if w := s.Watermark; w != nil {
		parts = append(parts, "WATERMARK FOR "+parser.QuoteName(w.Column)+" LAG "+calendar.Span(w.Lag))
	}
	text := "CREATE STREAM " + parser.QuoteName(s.Name) + " (\n  " + strings.Join(parts, ",\n  ") + "\n)"
	for _, name := range slices.Sorted(maps.Keys(s.Options)) {
		options = append(options, name+" = "+parser.QuoteString(s.Options[name]))
	}
	if len(options) > 0 {
		text += " WITH (" + strings.Join(options, ", ") + ")"
	}
	return text + ";"
}

// View is a named query.
type View struct {
	Name      string
	Columns   []ast.Name
	Query     *ast.Query
	QueryText string
	// Dir is where a relative path in the query starts.
	Dir string
	// Uses has the names, in lower case, of the objects that the query reads.
	Uses []string
}

// ObjectName returns the view's name.
func (v *View) ObjectName() string { return v.Name }

// Kind returns "view".
func (v *View) Kind() string { return "view" }

// SQL returns a CREATE VIEW statement.
func (v *View) SQL() string {
	head := parser.QuoteName(v.Name)
	if len(v.Columns) > 0 {
		names := make([]string, len(v.Columns))
		for i, name := range v.Columns {
			names[i] = parser.QuoteName(name.Text)
		}
		head += " (" + strings.Join(names, ", ") + ")"
	}
	return "CREATE VIEW " + head + " AS\n" + v.QueryText + ";"
}
