package expr

import (
	"encoding/binary"
	"slices"

	"stsql/internal/column"
)

// Program computes some expressions for a batch, and a part that they have more than once only once.
// One goroutine may use it at a time.
type Program struct {
	layout []*Column
	// nodes has the arguments of each call before that call.
	nodes   []*node
	results []*node
	known   map[nodeKey]*node
}

// node is a column, a constant or a call, and what it came to for the last batch.
type node struct {
	evaluator
	number int
	values *column.Vector
	faults []column.Fault
}

type evaluator interface {
	eval(b *column.Batch) (*column.Vector, []column.Fault)
}

// nodeKey is equal for expressions that are Equal.
type nodeKey struct {
	column         *Column
	result         column.Type
	name, template string
	operands       string // the value of a constant, or the numbers of a call's arguments
}

// Compile returns the program of some expressions for batches with the columns of layout.
func Compile(layout []*Column, exprs ...Expr) *Program {
	p := &Program{layout: layout, known: map[nodeKey]*node{}}
	for _, e := range exprs {
		p.results = append(p.results, p.compile(e))
	}
	p.known = nil
	return p
}

func (p *Program) compile(e Expr) *node {
	key := nodeKey{result: e.Type()}
	switch e := e.(type) {
	case *Column:
		key.column = e
		return p.add(key, func() evaluator { return columnEvaluator(slices.Index(p.layout, e)) })
	case *Const:
		if !e.IsNull() {
			key.operands = string(e.Value.AppendBinary(nil, 0))
		}
		return p.add(key, func() evaluator { return &constEvaluator{value: e.Value, repeated: column.NewVector(e.Type())} })
	}
	call := e.(*Call)
	var args []*node
	var numbers []byte
	for i, arg := range call.Args {
		args = append(args, p.compile(arg))
		numbers = binary.AppendUvarint(numbers, uint64(args[i].number))
	}
	key.name, key.template, key.operands = call.Name, call.Template, string(numbers)
	return p.add(key, func() evaluator {
		frame := Frame{Args: make([]*column.Vector, len(args)), Out: column.NewVector(call.Result)}
		return &callEvaluator{call: call, kernel: call.NewKernel(), args: args, frame: frame}
	})
}

func (p *Program) add(key nodeKey, create func() evaluator) *node {
	if p.known[key] == nil {
		p.known[key] = &node{evaluator: create(), number: len(p.nodes)}
		p.nodes = append(p.nodes, p.known[key])
	}
	return p.known[key]
}

// Run computes the expressions for b.
func (p *Program) Run(b *column.Batch) {
	for _, node := range p.nodes {
		node.values, node.faults = node.eval(b)
	}
}

// Len returns the number of expressions.
func (p *Program) Len() int { return len(p.results) }

// Result returns the values of expression i, and its faults sorted by row; a row that failed is NULL.
// Both are borrowed until the next Run.
func (p *Program) Result(i int) (*column.Vector, []column.Fault) {
	return p.results[i].values, p.results[i].faults
}

// Eval runs a program of one expression, and returns its Result.
func (p *Program) Eval(b *column.Batch) (*column.Vector, []column.Fault) {
	p.Run(b)
	return p.Result(0)
}
