package engine

import (
	"slices"

	"stsql/catalog"
	"stsql/internal/background"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/diag"
	"stsql/internal/sink"
	"stsql/parser/ast"
	"stsql/planner"
)

// partitionField is the column through which an inserted row picks its partition.
var partitionField = column.Field{Name: "_partition", Type: column.Int}

// target is a stream or a table that is written to.
type target struct {
	planner.Target
	stored []column.Field
	key    []int // places in stored
	sink   sink.Sink
}

func (t *target) isLocal() bool {
	source, ok := t.sink.(connector.Source)
	return ok && isLocal(source)
}

// target finds an object to write to, and the columns that get values: those named, or else all.
func (s *Session) target(name ast.Name, columns []ast.Name) (*target, error) {
	object, err := s.catalog.Find(name.Text)
	if err != nil {
		return nil, diag.Locate(err, name.Pos)
	}
	t := &target{Target: planner.Target{Name: name}}
	var extra []column.Field
	switch o := object.(type) {
	case *catalog.Stream:
		if o.Partitions > 0 {
			t.BreaksTies = true
			if extra = append(extra, partitionField); o.Watermark != nil {
				t.Time = o.Watermark.Column
			}
		}
	case *catalog.Table:
		t.Key, t.key = o.PrimaryKey, o.KeyPlaces()
		if o.Watermark != nil && o.Options["connector"] == "" {
			t.Time = o.Watermark.Column
		}
	default:
		return nil, diag.At(name.Pos, "cannot write to %s: it is a %s, not a stream or a table", object.ObjectName(), object.Kind())
	}
	if t.sink, err = s.sources.sink(rowsOf(object)); err != nil {
		return nil, diag.Locate(err, name.Pos)
	}
	if t.stored = rowsOf(object).Stored(); len(columns) == 0 {
		t.Fields = t.stored
		return t, nil
	}
	available := slices.Concat(t.stored, extra)
	places, err := placesOf(rowsOf(object), available, columns, "INSERT")
	if err != nil {
		return nil, err
	}
	for _, i := range places {
		t.Fields = append(t.Fields, available[i])
	}
	for _, key := range t.Key {
		if !slices.Contains(column.Names(t.Fields), key) {
			return nil, diag.At(name.Pos, "INSERT gives no value for %s, which is in the primary key of %s", key, name.Text)
		}
	}
	return t, nil
}

// column returns the values of a field in rows that have the target's Fields. They are NULL if it is not among those.
func (t *target) column(rows *column.Batch, field column.Field) *column.Vector {
	if i := slices.Index(t.Fields, field); i >= 0 {
		return rows.Columns[i]
	}
	v := column.NewVector(field.Type)
	v.AppendNulls(rows.Rows)
	return v
}

// widen turns rows that have the target's Fields into stored ones. Further columns stay at the end.
func (t *target) widen(rows *column.Batch) *column.Batch {
	all := &column.Batch{Rows: rows.Rows, Weights: rows.Weights}
	for _, field := range t.stored {
		all.Columns = append(all.Columns, t.column(rows, field))
	}
	all.Columns = append(all.Columns, rows.Columns[len(t.Fields):]...)
	return all
}

// output completes a request to write to the target.
func (t *target) output(request sink.Request) background.Output {
	request.Fields, request.Key, request.BreaksTies = t.stored, t.key, t.BreaksTies
	return background.Output{Sink: t.sink, Request: request, Shape: t.widen, IsLocal: t.isLocal()}
}
