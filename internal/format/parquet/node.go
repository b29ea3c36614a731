package parquet

import (
	"cmp"
	"time"

	"stsql/internal/column"
	"stsql/internal/format/typed"
)

// node puts values of one type together from the leaves below it. Each entry of a leaf has two levels:
// its definition tells how far down the way to it nothing is NULL or empty, and its repetition in which list it starts a new element.
type node struct {
	t column.Type
	// definition is the least level at which the value is not NULL.
	definition uint8
	leaves     []*leaf
	// members are a ROW's fields, a list's element, or a map's key and value. Each is read into its vector.
	members []*node
	vectors []*column.Vector
	// entry is the part of a list or a map that repeats.
	entry *element
}

func newNode(t column.Type, definition uint8, leaves []*leaf, members ...*node) *node {
	n := &node{t: t, definition: definition, leaves: leaves, members: members}
	for _, member := range members {
		n.vectors = append(n.vectors, column.NewVector(member.t))
	}
	return n
}

func newRepeatedNode(t column.Type, entry *element, definition uint8, members ...*node) *node {
	n := newNode(t, definition, entry.leaves, members...)
	n.entry = entry
	return n
}

func (n *node) isFlat() bool { return len(n.members) == 0 }

// assembly reads nested values. After an error they mean nothing.
type assembly struct {
	zone *time.Location
	err  error
}

// row appends a whole column's value to out, and returns the fault of any member that its type cannot hold.
func (a *assembly) row(out *column.Vector, n *node) error {
	for _, l := range n.leaves {
		if a.ready(l) && l.repetition() != 0 {
			a.err = errLevels
		}
	}
	return a.value(out, n)
}

// ready makes sure that a leaf has a next entry.
func (a *assembly) ready(l *leaf) bool {
	if a.err == nil && l.at == len(l.entries) {
		a.err = l.need()
	}
	return a.err == nil
}

func (a *assembly) value(out *column.Vector, n *node) (fault error) {
	first := n.leaves[0]
	switch {
	case !a.ready(first) || first.definition() < n.definition:
		a.pass(n)
		out.AppendNulls(1)
		return nil
	case n.isFlat():
		if faults := first.read(out, 1, nil); len(faults) > 0 {
			return faults[0].Err
		}
		return nil
	case n.entry == nil:
		return typed.EndNested(out, a.members(out, n))
	case n.t == column.JSON:
		out.Bytes = append(out.Bytes, '{')
	}
	if first.definition() < n.entry.definition {
		a.pass(n)
	} else {
		for more := true; more && a.err == nil; more = first.hasMore() && a.ready(first) && first.repetition() == n.entry.repetition {
			fault = cmp.Or(fault, a.members(out, n))
		}
	}
	if n.t == column.JSON {
		out.Bytes = append(out.Bytes, '}')
	}
	return typed.EndNested(out, fault)
}

// members adds one value of each member to the row that out is building.
func (a *assembly) members(out *column.Vector, n *node) (fault error) {
	for i, member := range n.members {
		n.vectors[i].Reset()
		if fault = cmp.Or(fault, a.value(n.vectors[i], member)); n.t != column.JSON {
			out.AppendMember(n.vectors[i], 0)
		}
	}
	if n.t == column.JSON {
		out.Bytes = typed.AppendEntry(out.Bytes, n.vectors[0], n.vectors[1], a.zone)
	}
	if typed.IsOverlong(out) {
		a.err = typed.ErrValueTooLarge
	}
	return fault
}

// pass moves past a NULL or an empty value, for which each leaf has one entry.
func (a *assembly) pass(n *node) {
	for _, l := range n.leaves {
		if a.ready(l) {
			l.at++
		}
	}
}
