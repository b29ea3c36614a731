package operator

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/expr"
)

type filter struct {
	Emitter
	predicate *expr.Predicate
	output    []int
	view      column.Batch
}

// NewFilter passes the output columns of the rows that meet all conditions.
func NewFilter(out Emitter, conditions []expr.Expr, input, output []*expr.Column) Operator {
	return &filter{Emitter: out, predicate: expr.NewPredicate(conditions, input), output: Indexes(input, output)}
}

func (f *filter) Push(b *column.Batch) error {
	rows, faults := f.predicate.Select(b)
	f.view.View(b, f.output)
	return f.EmitRows(&f.view, rows, faults)
}

type project struct {
	Emitter
	program *expr.Program
	view    column.Batch
	faults  []column.Fault
}

// NewProject makes a column of each expression.
func NewProject(out Emitter, exprs []expr.Expr, input []*expr.Column) Operator {
	return &project{Emitter: out, program: expr.Compile(input, exprs...)}
}

func (p *project) Push(b *column.Batch) error {
	p.view.View(b, nil)
	p.faults = p.faults[:0]
	p.program.Run(b)
	for i := range p.program.Len() {
		v, faults := p.program.Result(i)
		p.view.Columns, p.faults = append(p.view.Columns, v), append(p.faults, faults...)
	}
	return p.Emit(&p.view, column.FirstFaults(p.faults))
}

// Indexes returns the place of each column in layout, or -1.
func Indexes(layout, columns []*expr.Column) []int {
	indexes := make([]int, len(columns))
	for i, c := range columns {
		indexes[i] = slices.Index(layout, c)
	}
	return indexes
}
