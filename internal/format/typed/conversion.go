package typed

import (
	"time"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
)

// conversion appends all rows of in to out. One that cannot be converted is NULL, and has a fault.
type conversion func(out, in *column.Vector) []column.Fault

// newConversion goes through text wherever it can, so that a value means the same as in JSON or CSV.
func newConversion(from, to column.Type, parser Parser) conversion {
	switch {
	case from == to, from == column.Int && to == column.BigInt, from == column.Varchar && to == column.Bytes:
		return func(out, in *column.Vector) []column.Fault {
			out.AppendRange(in, 0, in.Len())
			return nil
		}
	case from == column.Null:
		return func(out, in *column.Vector) []column.Fault {
			out.AppendNulls(in.Len())
			return nil
		}
	case from.IsArray() && to.IsArray():
		return convertArrays(from.Element(), to.Element(), parser)
	case from.IsRow() && to.IsRow():
		return convertRows(from.Fields(), to.Fields(), parser)
	}
	c := &throughText{parser: parser, spell: convert.Append, values: column.NewVector(to)}
	switch {
	case from == column.Bytes && to == column.Varchar:
		// Old writers do not mark their strings.
		c.spell = func(dst []byte, v *column.Vector, row int, _ *time.Location) []byte {
			return append(dst, v.Text(row)...)
		}
	case to == column.JSON && from != column.Varchar:
		c.spell = convert.AppendJSON
	}
	return c.convert
}

type throughText struct {
	parser Parser
	spell  func(dst []byte, v *column.Vector, row int, zone *time.Location) []byte
	values *column.Vector
	text   []byte
	spans  []convert.Span
}

func (c *throughText) convert(out, in *column.Vector) (faults []column.Fault) {
	c.text, c.spans = c.text[:0], c.spans[:0]
	for row := range in.Len() {
		span := convert.Missing
		if start := len(c.text); !in.IsNull(row) {
			c.text = c.spell(c.text, in, row, c.parser.Zone)
			span = convert.Span{Start: int32(start), End: int32(len(c.text))}
		}
		c.spans = append(c.spans, span)
	}
	if in.Type == column.JSON {
		faults = c.parser.FromJSON(c.values, c.text, c.spans, nil)
	} else {
		faults = c.parser.Column(c.values, c.text, c.spans, nil)
	}
	for i, fault := range faults {
		faults[i].Err = diag.From(fault.Err).Hintf("the schema has it as %s; declare it so, and convert it in the query", diag.Shorten(in.Type.String(), 60))
	}
	out.AppendRange(c.values, 0, in.Len())
	return faults
}

func convertArrays(from, to column.Type, parser Parser) conversion {
	before, after, convertElements := column.NewVector(from), column.NewVector(to), newConversion(from, to, parser)
	return eachRow(func(out, in *column.Vector, row int) []column.Fault {
		before.Reset()
		after.Reset()
		before.AppendElements(in, row)
		faults := convertElements(after, before)
		for i := range after.Len() {
			out.AppendMember(after, i)
		}
		return faults
	})
}

func convertRows(from, to []column.Field, parser Parser) conversion {
	m := NewMapping(from, to, parser)
	before, after, needed := column.NewBatch(column.Types(from)), column.NewBatch(column.Types(to)), &column.Batch{Rows: 1}
	needed.Columns = column.Pick(nil, before.Columns, m.Columns)
	return eachRow(func(out, in *column.Vector, row int) []column.Fault {
		before.Reset()
		after.Reset()
		column.AppendFields(before.Columns, in, row)
		faults := m.Append(after.Columns, needed, nil)
		for _, field := range after.Columns {
			out.AppendMember(field, 0)
		}
		return faults
	})
}

// eachRow makes a conversion of a function that appends the members of one row, and returns their faults.
func eachRow(appendMembers func(out, in *column.Vector, row int) []column.Fault) conversion {
	return func(out, in *column.Vector) (faults []column.Fault) {
		for row := range in.Len() {
			if in.IsNull(row) {
				out.AppendNulls(1)
			} else if failed := appendMembers(out, in, row); len(failed) > 0 {
				faults = append(faults, column.Fault{Row: row, Err: EndNested(out, failed[0].Err)})
			} else {
				out.EndText()
			}
		}
		return faults
	}
}
