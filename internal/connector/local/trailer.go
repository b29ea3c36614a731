package local

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/diag"
)

// trailer says which columns a job's rows have after the stored ones: tie-breakers, and then arrival watermarks.
type trailer struct{ ties, arrivals bool }

func (t trailer) types() (types []column.Type) {
	if t.ties {
		types = append(types, column.Bytes)
	}
	if t.arrivals {
		types = append(types, column.Timestamp)
	}
	return types
}

// after returns the types of rows that have these fields and the trailer.
func (t trailer) after(fields []column.Field) []column.Type {
	return append(column.Types(fields), t.types()...)
}

// width counts the columns of b before the trailer.
func (t trailer) width(b *column.Batch) int { return len(b.Columns) - len(t.types()) }

// check refuses rows that cannot be stored as these fields and the trailer.
func (t trailer) check(name string, b *column.Batch, fields []column.Field) error {
	want := t.after(fields)
	if !slices.EqualFunc(b.Columns, want, func(v *column.Vector, t column.Type) bool { return v.Type.Layout() == t.Layout() }) {
		return diag.Errorf("rows of %v cannot be written to %s, which takes %v", b.Types(), name, want)
	}
	return nil
}
