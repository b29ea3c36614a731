package engine

import (
	"maps"
	"slices"

	"stsql/catalog"
	"stsql/internal/column"
	"stsql/internal/diag"
)

// Object is something that a statement can name.
type Object struct {
	Name string
	// Kind is "stream", "table", "view", "materialized view", "job" or "system table".
	Kind    string
	Columns []column.Field
	// Key has the names of the columns in a table's primary key.
	Key []string `json:",omitempty"`
	// Query is that of a view, with its secrets masked.
	Query string `json:",omitempty"`
}

// Objects lists the catalog by name and then the system tables, without reading any data.
func (s *Session) Objects() []Object {
	s.refresh()
	var objects []Object
	for _, each := range s.catalog.All() {
		object := Object{Name: each.ObjectName(), Kind: each.Kind()}
		if stream := rowsOf(each); stream != nil {
			object.Key = stream.PrimaryKey
			for _, c := range stream.Columns {
				object.Columns = append(object.Columns, c.Field)
			}
		}
		switch view := each.(type) {
		case *catalog.View:
			object.Columns, object.Query = view.Fields, diag.Mask(view.QueryText)
		case *catalog.MaterializedView:
			object.Query = diag.Mask(view.QueryText)
		}
		objects = append(objects, object)
	}
	for _, name := range slices.Sorted(maps.Keys(systemTables)) {
		objects = append(objects, Object{Name: name, Kind: "system table", Columns: systemTables[name].fields})
	}
	return objects
}

// rowsOf returns what describes the rows that an object has of its own, or nil.
func rowsOf(object catalog.Object) *catalog.Stream {
	switch o := object.(type) {
	case *catalog.Stream:
		return o
	case *catalog.Table:
		return &o.Stream
	case *catalog.MaterializedView:
		return o.Result
	}
	return nil
}
