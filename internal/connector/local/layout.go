package local

import (
	"slices"
	"strings"

	"stsql/internal/column"
	"stsql/internal/diag"
)

// layout says where a list of fields is among the columns that a stream stores. Those only ever get
// more, so a layout stays right.
type layout struct {
	fields []column.Field
	stored []column.Field
	places []int // of each field
}

// arrange lays out fields by name, after adding to stored those that it lacks.
func arrange(name string, fields, stored []column.Field) (layout, error) {
	l := layout{fields: slices.Clone(fields), stored: slices.Clone(stored)}
	for _, field := range fields {
		place := 0
		for ; place < len(l.stored); place++ {
			if strings.EqualFold(l.stored[place].Name, field.Name) && !slices.Contains(l.places, place) {
				break
			}
		}
		if place == len(l.stored) {
			l.stored = append(l.stored, field)
		}
		if was := l.stored[place].Type; was != field.Type {
			return l, diag.Errorf("column %s of %s is stored as %s, and cannot become %s", field.Name, name, was, field.Type).
				Hintf("give the new column another name, or drop %s first", name)
		}
		l.places = append(l.places, place)
	}
	return l, nil
}

// toStored lends rows that have the layout's fields as stored ones. Further columns, which are of
// arrival watermarks, stay at the end.
func (l layout) toStored(b *column.Batch) *column.Batch {
	rows := &column.Batch{Rows: b.Rows, Weights: b.Weights, Columns: make([]*column.Vector, len(l.stored), len(l.stored)+1)}
	typed := func(v column.Vector, t column.Type) *column.Vector {
		v.Type = t
		return &v
	}
	for i, place := range l.places {
		rows.Columns[place] = typed(*b.Columns[i], l.stored[place].Type)
	}
	for place, v := range rows.Columns {
		if v == nil {
			rows.Columns[place] = column.NewVector(l.stored[place].Type)
			rows.Columns[place].AppendNulls(b.Rows)
		}
	}
	for _, v := range b.Columns[len(l.fields):] {
		rows.Columns = append(rows.Columns, typed(*v, column.Timestamp))
	}
	return rows
}

// checkColumns refuses rows that cannot be stored as these fields and, if asked for, arrival watermarks.
func checkColumns(name string, b *column.Batch, fields []column.Field, relays bool) error {
	want := withArrivals(fields, relays)
	if !slices.EqualFunc(b.Columns, want, func(v *column.Vector, t column.Type) bool { return v.Type.Layout() == t.Layout() }) {
		return diag.Errorf("rows of %v cannot be written to %s, which takes %v", b.Types(), name, want)
	}
	return nil
}

func withArrivals(fields []column.Field, relays bool) []column.Type {
	if relays {
		return append(column.Types(fields), column.Timestamp)
	}
	return column.Types(fields)
}
