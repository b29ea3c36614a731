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

// toStored lends rows that have the layout's fields as stored ones. The trailer stays at the end.
func (l layout) toStored(b *column.Batch, trailer trailer) *column.Batch {
	rows := &column.Batch{Rows: b.Rows, Weights: b.Weights, Columns: make([]*column.Vector, len(l.stored), len(l.stored)+len(b.Columns)-len(l.fields))}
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
	for i, t := range trailer.types() {
		rows.Columns = append(rows.Columns, typed(*b.Columns[len(l.fields)+i], t))
	}
	return rows
}
