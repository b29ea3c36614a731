package typed

import (
	"slices"
	"time"

	"stsql/internal/column"
	"stsql/internal/convert"
)

// Parser reads the text of a value that is wanted as another type.
type Parser struct {
	convert.Parser
	// Zone is the parser's own, in which times are spelled for it.
	Zone *time.Location
}

// Mapping makes the columns that a query wants from those that a schema has. They match by name,
// ignoring case, and a missing one is NULL. One goroutine may use it at a time.
type Mapping struct {
	// Columns are those of the schema that it needs, in ascending order, and Fields their names and types.
	Columns []int
	Fields  []column.Field

	wanted []column.Field
	// sources has the place in Columns of each wanted field, or -1.
	sources     []int
	conversions []conversion
}

// NewMapping returns the mapping from the fields that a schema has. Values of another type are read by copies of parser.
func NewMapping(has, wanted []column.Field, parser Parser) *Mapping {
	m := &Mapping{wanted: wanted}
	for _, field := range wanted {
		if i := column.FindField(has, field.Name); i >= 0 && !slices.Contains(m.Columns, i) {
			m.Columns = append(m.Columns, i)
		}
	}
	slices.Sort(m.Columns)
	for _, i := range m.Columns {
		m.Fields = append(m.Fields, has[i])
	}
	for _, field := range wanted {
		source, from := column.FindField(m.Fields, field.Name), column.Null
		if source >= 0 {
			from = m.Fields[source].Type
		}
		m.sources, m.conversions = append(m.sources, source), append(m.conversions, newConversion(from, field.Type, parser))
	}
	return m
}

// Append adds the rows of in, which has the Fields, to a vector for each wanted field. It appends to
// faults those of the values that cannot be converted, by their rows in in.
func (m *Mapping) Append(out []*column.Vector, in *column.Batch, faults []column.Fault) []column.Fault {
	for i, source := range m.sources {
		if source < 0 {
			out[i].AppendNulls(in.Rows)
			continue
		}
		for _, fault := range m.conversions[i](out[i], in.Columns[source]) {
			faults = append(faults, column.Fault{Row: fault.Row, Err: InColumn(m.wanted[i].Name, fault.Err)})
		}
	}
	return faults
}
