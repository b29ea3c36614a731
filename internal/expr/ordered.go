package expr

import (
	"strings"

	"stsql/internal/column"
)

// OrderKey is one key of an order of rows.
type OrderKey struct {
	Expr Expr
	column.Direction
}

// Order is keys by which rows sort, the first before the others.
type Order []OrderKey

// Args returns the keys' expressions, and a Function's Template for a list of them.
func (o Order) Args() (args []Expr, template []string) {
	for _, key := range o {
		args, template = append(args, key.Expr), append(template, "%s"+key.String())
	}
	return args, template
}

// Append writes the ordered form of each key in one row, given the values of Args.
func (o Order) Append(dst []byte, values []*column.Vector, row int) []byte {
	for i, key := range o {
		dst = values[i].AppendOrdered(dst, row, key.Direction)
	}
	return dst
}

// AsBytes returns one value that starts with prefix, and then sorts as all the keys do.
func (o Order) AsBytes(prefix []byte) (Expr, error) {
	args, template := o.Args()
	kernel := func(f *Frame) {
		for row := range f.Rows {
			f.Out.Bytes = o.Append(append(f.Out.Bytes, prefix...), f.Args, row)
			f.Out.EndText()
		}
	}
	return Apply(Function{
		Name: "order_of", Template: "order_of(" + strings.Join(template, ", ") + ")",
		Result: column.Bytes, SeesNulls: true, NewKernel: Stateless(kernel),
	}, args...)
}
