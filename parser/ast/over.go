package ast

import "stsql/internal/diag"

// Over is OVER (…) after a call. Frame is nil if none was written.
type Over struct {
	diag.Pos
	PartitionBy []Expr
	OrderBy     []OrderItem
	Frame       *Frame
}

// Frame is ROWS or RANGE up to the current row. It starts there too, unless Unbounded or Preceding is set.
type Frame struct {
	diag.Pos
	Range     bool
	Unbounded bool
	// Preceding is a constant.
	Preceding Expr
}

// keys returns the expressions of PARTITION BY and ORDER BY. A nil Over has none.
func (o *Over) keys() (keys []Expr) {
	if o == nil {
		return nil
	}
	keys = append(keys, o.PartitionBy...)
	for _, item := range o.OrderBy {
		keys = append(keys, item.Expr)
	}
	return keys
}
