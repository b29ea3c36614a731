package expr

import (
	"slices"
	"time"

	"stsql/internal/column"
	"stsql/internal/convert"
)

// part is the cast of an array's elements, or of one field of a ROW.
type part struct {
	// from is the index of the field that is cast, or -1 if there is none.
	from      int
	to        column.Type
	newKernel func() Kernel
}

// run casts values. Its result is borrowed until the next call with the same frame.
func (p part) run(kernel Kernel, f *Frame, values *column.Vector, rows int) *column.Vector {
	if values.Type == p.to {
		return values
	}
	f.Args, f.Rows, f.faults = append(f.Args[:0], values), rows, f.faults[:0]
	f.Out.Reset()
	f.Out.Resize(rows)
	addNulls(f.Out, values)
	kernel(f)
	return f.Out
}

func newPart(index int, from, to column.Type, zone *time.Location) (p part, canFail bool) {
	if from == to {
		return part{index, to, Stateless(nil)}, false // run needs no kernel
	}
	newKernel, canFail := castKernel(from, to, zone)
	return part{index, to, newKernel}, canFail
}

// arrayCast casts each element. It returns nil if those cannot be cast.
func arrayCast(from, to column.Type, zone *time.Location) (newKernel func() Kernel, canFail bool) {
	p, canFail := newPart(0, from.Element(), to.Element(), zone)
	if p.newKernel == nil {
		return nil, false
	}
	return func() Kernel {
		kernel, inner, elements := p.newKernel(), &Frame{Out: column.NewVector(p.to)}, column.NewVector(from.Element())
		return func(f *Frame) {
			for row := range f.Rows {
				if elements.Reset(); !f.Out.IsNull(row) {
					elements.AppendElements(f.Args[0], row)
				}
				cast := p.run(kernel, inner, elements, elements.Len())
				for i := range elements.Len() {
					f.Out.AppendMember(cast, i)
				}
				if f.Out.EndText(); len(inner.faults) > 0 {
					f.Fail(row, inner.faults[0].Err)
				}
			}
		}
	}, canFail
}

// matchFields returns, for each field of to, the index of the one of from that it is cast from, or -1.
// They match by name or, if no name is in both, by position. It returns nil if neither works.
func matchFields(from, to []column.Field) []int {
	indexes := make([]int, len(to))
	for i, field := range to {
		indexes[i] = column.FindField(from, field.Name)
	}
	if slices.Max(indexes) >= 0 {
		return indexes
	} else if len(from) != len(to) {
		return nil
	}
	for i := range indexes {
		indexes[i] = i
	}
	return indexes
}

// rowCast casts each field. It returns nil if one cannot be cast.
func rowCast(from, to column.Type, zone *time.Location) (newKernel func() Kernel, canFail bool) {
	sources, targets := from.Fields(), to.Fields()
	var parts []part
	for i, index := range matchFields(sources, targets) {
		p, fails := part{from: -1}, false
		if index >= 0 {
			if p, fails = newPart(index, sources[index].Type, targets[i].Type, zone); p.newKernel == nil {
				return nil, false
			}
		}
		parts, canFail = append(parts, p), canFail || fails
	}
	if parts == nil {
		return nil, false
	}
	return func() Kernel { return newRowCaster(sources, parts).cast }, canFail
}

type rowCaster struct {
	parts   []part
	kernels []Kernel
	frames  []*Frame
	fields  *column.Batch
	results []*column.Vector
}

func newRowCaster(sources []column.Field, parts []part) *rowCaster {
	c := &rowCaster{parts: parts, fields: column.NewBatch(column.Types(sources)), kernels: make([]Kernel, len(parts))}
	for i, p := range parts {
		if c.frames = append(c.frames, &Frame{Out: column.NewVector(p.to)}); p.from >= 0 {
			c.kernels[i] = p.newKernel()
		}
	}
	return c
}

func (c *rowCaster) cast(f *Frame) {
	c.fields.Reset()
	for row := range f.Rows {
		column.AppendFields(c.fields.Columns, f.Args[0], row)
	}
	c.results = c.results[:0]
	for i, p := range c.parts {
		inner := c.frames[i]
		if p.from < 0 {
			inner.Out.Reset()
			inner.Out.AppendNulls(f.Rows)
			c.results = append(c.results, inner.Out)
			continue
		}
		c.results = append(c.results, p.run(c.kernels[i], inner, c.fields.Columns[p.from], f.Rows))
		for _, fault := range inner.faults {
			f.Fail(fault.Row, fault.Err)
		}
	}
	for row := range f.Rows {
		if !f.Out.IsNull(row) {
			for _, v := range c.results {
				f.Out.AppendMember(v, row)
			}
		}
		f.Out.EndText()
	}
}

func formatJSON(zone *time.Location) Kernel {
	return func(f *Frame) {
		for row := range f.Rows {
			if !f.Out.IsNull(row) {
				f.Out.Bytes = convert.AppendJSON(f.Out.Bytes, f.Args[0], row, zone)
			}
			f.Out.EndText()
		}
	}
}

// commonNestedType is commonType for two arrays or two ROWs.
func commonNestedType(a, b column.Type) (column.Type, bool) {
	if a.IsArray() {
		element, ok := commonType(a.Element(), b.Element())
		return column.Array(element), ok
	}
	fields, others := a.Fields(), b.Fields()
	indexes := matchFields(others, fields)
	ok := len(fields) == len(others) && !slices.Contains(indexes, -1)
	for i := 0; i < len(fields) && ok; i++ {
		fields[i].Type, ok = commonType(fields[i].Type, others[indexes[i]].Type)
	}
	return column.Row(fields...), ok
}
