package engine

import (
	"slices"

	"stsql/catalog"
	"stsql/internal/background"
	"stsql/internal/column"
	"stsql/internal/connector/local"
	"stsql/internal/diag"
	"stsql/parser/ast"
	"stsql/planner"
)

// partitionField is the column through which an inserted row picks its partition.
var partitionField = column.Field{Name: "_partition", Type: column.Int}

// target is a local stream or a table that is written to.
type target struct {
	planner.Target
	stored []column.Field
	// Just one of these is set.
	stream *local.Stream
	table  *local.Table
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
		t.stream, _ = s.sources.kept[o].(*local.Stream)
		if extra = append(extra, partitionField); o.Watermark != nil {
			t.Time = o.Watermark.Column
		}
	case *catalog.Table:
		t.table, t.Key = s.sources.kept[&o.Stream].(*local.Table), o.PrimaryKey
	}
	if t.stream == nil && t.table == nil {
		return nil, diag.At(name.Pos, "writing to %s is not supported: it is not a local stream or a table", object.ObjectName()).
			Hintf("insert into a table or a stream that has no connector, or write a file with COPY (query) TO 'path'")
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

// newOutput returns where a job writes.
func (t *target) newOutput(s *sources, job string, relays bool) background.Target {
	if t.table != nil {
		return widening{s.newOutput(t.table, job, t.stored, relays), t}
	}
	return widening{s.newOutput(t.stream, job, t.stored, relays), t}
}

type widening struct {
	background.Target
	target *target
}

func (w widening) Publish(rows *column.Batch, watermark int64, idle bool) {
	w.Target.Publish(w.target.widen(rows), watermark, idle)
}
