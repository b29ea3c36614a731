// Package rejected is the source of REJECTED(s): the records of another source that are bad rows.
package rejected

import (
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/internal/stats"
)

// Fields are the columns of a rejected row.
var Fields = []column.Field{{Name: "position", Type: column.Varchar}, {Name: "raw", Type: column.Varchar}, {Name: "reason", Type: column.Varchar}}

// Source has a row for each record in which one of Columns cannot be read, or one of Checks fails.
type Source struct {
	connector.Source
	Columns []*expr.Column
	Checks  []expr.Expr
}

// Describe implements connector.Source.
func (s Source) Describe() string { return "the bad rows of " + s.Source.Describe() }

// Hidden implements connector.Source.
func (s Source) Hidden() []column.Field { return nil }

// List implements connector.Source.
func (s Source) List(request connector.Request) (connector.Listing, error) {
	scan := &scan{Source: s, wanted: column.Names(request.Fields)}
	request.Fields = nil
	for _, c := range s.Columns {
		request.Fields = append(request.Fields, column.Field{Name: c.Name, Type: c.Type()})
	}
	inner, err := s.Source.List(request)
	if saver, ok := inner.(connector.Saver); ok {
		return savingListing{listing{inner, scan}, saver}, err
	}
	return listing{inner, scan}, err
}

// Track implements connector.Tracker.
func (s Source) Track(reader string, saved []byte) {
	if tracker, ok := s.Source.(connector.Tracker); ok {
		tracker.Track(reader, saved)
	}
}

type scan struct {
	Source
	wanted []string
}

type listing struct {
	connector.Listing
	scan *scan
}

func (l listing) Splits() ([]connector.Split, bool, error) {
	inner, more, err := l.Listing.Splits()
	splits := make([]connector.Split, len(inner))
	for i, each := range inner {
		splits[i] = split{each, l.scan}
	}
	return splits, more, err
}

type savingListing struct {
	listing
	saver connector.Saver
}

func (l savingListing) Save(places []connector.Place) ([]byte, error) {
	for i, place := range places {
		places[i].Split = place.Split.(split).Split
	}
	return l.saver.Save(places)
}

type split struct {
	connector.Split
	scan *scan
}

func (s split) ID() string {
	if identified, ok := s.Split.(connector.Identified); ok {
		return identified.ID()
	}
	return s.Name()
}

func (s split) Open(wake func()) (connector.Cursor, error) {
	inner, err := s.Split.Open(wake)
	return cursor{inner, s.scan}, err
}

type cursor struct {
	connector.Cursor
	scan *scan
}

func (c cursor) Next() (connector.Block, connector.Status, error) {
	inner, status, err := c.Cursor.Next()
	if inner == nil {
		return nil, status, err
	}
	return block{inner, c.scan}, status, err
}

type block struct {
	connector.Block
	scan *scan
}

func (b block) Decode(out *column.Batch) []column.Fault {
	all := column.NewBatch(expr.Types(b.scan.Columns))
	faults := b.Block.Decode(all)
	for _, check := range b.scan.Checks {
		_, failed := expr.Compile(b.scan.Columns, check).Eval(all)
		faults = append(faults, failed...)
	}
	all.Origin.Records, out.Origin.Split, out.Origin.Unit = b.Block, all.Origin.Split, all.Origin.Unit
	for _, fault := range column.FirstFaults(faults) {
		bad := stats.Place(all, fault)
		values := map[string]string{"position": bad.Position(), "raw": bad.Raw, "reason": diag.From(bad.Cause).Message}
		for i, name := range b.scan.wanted {
			out.Columns[i].AppendText([]byte(values[name]))
		}
		out.Rows, out.Origin.Lines = out.Rows+1, append(out.Origin.Lines, bad.Line)
	}
	return nil
}
