package planner

import "stsql/internal/expr"

// Upsert keeps the last row of each key. Its input is the scan of a log, in which a row replaces
// that of its key and a row of weight -1, which has nothing but the key, deletes it.
type Upsert struct {
	Input Node
	Keys  []*expr.Column
}

// Columns returns the node's output.
func (n *Upsert) Columns() []*expr.Column { return n.Input.Columns() }

func (n *Upsert) inputs() []Node { return []Node{n.Input} }

func (n *Upsert) describe() string { return "Upsert by " + list(n.Keys) }

// Scan returns that of the log.
func (n *Upsert) Scan() *Scan { return scansOf(n)[0] }

// LoadsFirst reports whether other rows look the table up.
func (n *Upsert) LoadsFirst() bool { return n.Scan().LoadsFirst }

// addUpsert puts an Upsert right above the scan of r, and so below any computed columns.
func addUpsert(r *relation, key []string) {
	upsert := &Upsert{Input: r.scan}
	for _, name := range key {
		upsert.Keys = append(upsert.Keys, r.named(name))
	}
	if computed, ok := r.node.(*Project); ok {
		r.node = withInput(computed, upsert)
	} else {
		r.node = upsert
	}
}

// pushThroughUpsert moves only conditions on the key. Any other might let a row pass and not its replacement.
func pushThroughUpsert(n *Upsert, conditions []expr.Expr) (Node, []expr.Expr) {
	below, above := divide(conditions, func(c expr.Expr) bool { return isSafeOver(n.Keys)(c) && !expr.ReadsClock(c) })
	return &Upsert{pushDown(n.Input, below), n.Keys}, above
}
