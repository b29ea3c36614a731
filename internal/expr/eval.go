package expr

import (
	"slices"

	"stsql/internal/column"
)

// Kernel computes a function for all rows of a frame.
type Kernel func(f *Frame)

// Stateless is the NewKernel of a kernel that keeps nothing between batches.
func Stateless(k Kernel) func() Kernel { return func() Kernel { return k } }

// Frame is a kernel's input and output. A result of a fixed layout has Rows rows to set; to a text
// the kernel appends exactly Rows rows. Unless the function SeesNulls, Out is already NULL wherever
// an argument is, and the arguments hold arbitrary values there.
type Frame struct {
	Args   []*column.Vector
	Out    *column.Vector
	Rows   int
	faults []column.Fault
}

// Fail makes a row an error, unless its result is already NULL.
func (f *Frame) Fail(row int, err error) {
	if !f.Out.IsNull(row) {
		f.Out.SetNull(row)
		f.faults = append(f.faults, column.Fault{Row: row, Err: err})
	}
}

// Value computes an expression that reads no column.
func Value(e Expr) (*Const, error) {
	if c, ok := e.(*Const); ok {
		return c, nil
	}
	v, faults := Compile(nil, e).Eval(&column.Batch{Rows: 1})
	if len(faults) > 0 {
		return nil, faults[0].Err
	}
	return &Const{v}, nil
}

type columnEvaluator int

func (c columnEvaluator) eval(b *column.Batch) (*column.Vector, []column.Fault) {
	return b.Columns[c], nil
}

// constEvaluator repeats its value once, so that kernels need no case for constants.
type constEvaluator struct {
	value, repeated *column.Vector
	prefix          column.Vector
}

func (c *constEvaluator) eval(b *column.Batch) (*column.Vector, []column.Fault) {
	if missing := b.Rows - c.repeated.Len(); missing > 0 {
		c.repeated.AppendRows(c.value, make([]int32, missing))
	}
	c.prefix = c.repeated.Prefix(b.Rows)
	return &c.prefix, nil
}

type callEvaluator struct {
	call   *Call
	kernel Kernel
	args   []*node
	frame  Frame
}

func (c *callEvaluator) eval(b *column.Batch) (*column.Vector, []column.Fault) {
	f := &c.frame
	f.Rows, f.faults = b.Rows, f.faults[:0]
	f.Out.Reset()
	f.Out.Resize(b.Rows)
	for i, arg := range c.args {
		f.Args[i] = arg.values
		if !c.call.SeesNulls {
			addNulls(f.Out, f.Args[i])
		}
	}
	c.kernel(f)
	own := len(f.faults)
	for arg, operand := range c.args {
		for _, fault := range operand.faults {
			if c.call.Needs == nil || c.call.Needs(f, arg, fault.Row) {
				f.Out.SetNull(fault.Row)
				f.faults = append(f.faults, fault)
			}
		}
	}
	if own > 0 && own < len(f.faults) {
		// An argument's error comes first: the kernel saw only the NULL that it left.
		f.faults = slices.Concat(f.faults[own:], f.faults[:own])
	}
	return f.Out, column.FirstFaults(f.faults)
}

func addNulls(out, arg *column.Vector) {
	out.Nulls = column.Extend(out.Nulls, len(arg.Nulls))
	for row, null := range arg.Nulls {
		out.Nulls[row] = out.Nulls[row] || null
	}
}

// Predicate selects the rows for which all of some conditions are true.
type Predicate struct {
	conditions *Program
	rows       []int32
	faults     []column.Fault
}

// NewPredicate compiles conditions for batches with the columns of layout.
func NewPredicate(conditions []Expr, layout []*Column) *Predicate {
	return &Predicate{conditions: Compile(layout, conditions...)}
}

// Select returns the rows that pass, and the faults of rows that no other condition turns away.
// So the order of the conditions does not matter, and merging two filters adds no error.
// Both results are borrowed until the next call.
func (p *Predicate) Select(b *column.Batch) ([]int32, []column.Fault) {
	rows, faults := column.Sequence(p.rows, 0, b.Rows), p.faults[:0]
	p.conditions.Run(b)
	for i := range p.conditions.Len() {
		v, failed := p.conditions.Result(i)
		if len(failed)+len(v.Nulls) == 0 {
			rows = keepTrue(rows, v.Ints)
			continue
		}
		kept := 0
		for _, row := range rows {
			for len(failed) > 0 && failed[0].Row < int(row) {
				failed = failed[1:]
			}
			rows[kept] = row
			if len(failed) > 0 && failed[0].Row == int(row) {
				faults = append(faults, failed[0])
				kept++
			} else if !v.IsNull(int(row)) {
				kept += int(v.Ints[row])
			}
		}
		rows = rows[:kept]
	}
	if len(faults) > 0 {
		rows, faults = separateFaults(rows, column.FirstFaults(faults))
	}
	p.rows, p.faults = rows, faults
	return rows, faults
}

func keepTrue(rows []int32, truths []int64) []int32 {
	kept := 0
	for _, row := range rows {
		rows[kept] = row
		kept += int(truths[row])
	}
	return rows[:kept]
}

// separateFaults drops the faults that are not among rows, and the rows that have a fault.
func separateFaults(rows []int32, faults []column.Fault) ([]int32, []column.Fault) {
	sound, standing := rows[:0], faults[:0]
	for _, row := range rows {
		for len(faults) > 0 && faults[0].Row < int(row) {
			faults = faults[1:]
		}
		if len(faults) > 0 && faults[0].Row == int(row) {
			standing, faults = append(standing, faults[0]), faults[1:]
		} else {
			sound = append(sound, row)
		}
	}
	return sound, standing
}
