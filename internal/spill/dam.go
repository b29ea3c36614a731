package spill

import (
	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

// NewDam returns an operator that holds rows back for as long as waits says, and then passes on
// all those of a key in one step. It has no state unless it is Deferred.
func NewDam(out operator.Emitter, space *Space, keys []int, waits func() bool) operator.Deferrer {
	return NewKeyed(out, space, Spec{
		New:  func(out operator.Emitter) []operator.Stateful { return []operator.Stateful{&passage{out}} },
		Keys: [][]int{keys}, Waits: waits,
	})[0]
}

// passage passes rows on as they are.
type passage struct{ operator.Emitter }

func (p *passage) Push(b *column.Batch) error { return p.Emit(b, nil) }
func (*passage) Save(func(*column.Batch))     {}
func (*passage) Restore(*column.Batch)        {}
func (*passage) Size() stats.Size             { return stats.Size{} }
func (*passage) Due() int64                   { return operator.End }
