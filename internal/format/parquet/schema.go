package parquet

import (
	"fmt"

	"github.com/parquet-go/parquet-go/format"

	"stsql/internal/column"
	"stsql/internal/format/typed"
)

// element is a part of a file's schema.
type element struct {
	*format.SchemaElement
	// definition and repetition count the parts on the way to it, itself too, that are not required, and that repeat.
	definition, repetition uint8
	children               []*element
	// leaves are the columns of values at or below it.
	leaves []*leaf
}

func (e *element) repeats() bool { return e.RepetitionType.V == format.Repeated }

// schemaReader makes a tree of the elements, which a file lists depth first.
type schemaReader struct {
	rest   []format.SchemaElement
	leaves []*leaf
}

func (r *schemaReader) read(parent *element, depth int) (*element, error) {
	if len(r.rest) == 0 || depth > typed.MaxDepth {
		return nil, errMalformed
	}
	e := &element{SchemaElement: &r.rest[0]}
	if r.rest = r.rest[1:]; parent != nil {
		if e.definition, e.repetition = parent.definition, parent.repetition; e.RepetitionType.V != format.Required {
			e.definition++
		}
		if e.repeats() {
			e.repetition++
		}
	}
	first := len(r.leaves)
	if e.NumChildren.V == 0 && e.Type.Valid && parent != nil {
		l, err := newLeaf(e, first)
		if err != nil {
			return nil, err
		}
		r.leaves = append(r.leaves, l)
	}
	for range e.NumChildren.V {
		child, err := r.read(e, depth+1)
		if err != nil {
			return nil, err
		}
		if len(child.leaves) > 0 { // an empty group has nothing stored
			e.children = append(e.children, child)
		}
	}
	e.leaves = r.leaves[first:]
	return e, nil
}

func newLeaf(e *element, index int) (*leaf, error) {
	l := &leaf{index: index, maxDefinition: e.definition, maxRepetition: e.repetition, physical: physical{kind: e.Type.V}}
	switch l.kind {
	case format.Boolean, format.ByteArray:
	case format.Int32, format.Float:
		l.size = 4
	case format.Int64, format.Double:
		l.size = 8
	case format.Int96:
		l.size = 12
	default:
		if l.size = uint64(e.TypeLength.V); l.kind != format.FixedLenByteArray || e.TypeLength.V <= 0 {
			return nil, errMalformed
		}
	}
	if l.t, l.interpret = scalarOf(l.physical, annotationOf(e.SchemaElement)); l.interpret == nil {
		return nil, unsupportedError{fmt.Errorf("no DECIMAL has the precision and the scale of its column %s", e.Name)}
	}
	return l, nil
}

// fieldsOf returns the nodes of a group's children, and their names and types.
func fieldsOf(group *element) (nodes []*node, fields []column.Field) {
	for _, child := range group.children {
		n := fieldNode(child)
		nodes, fields = append(nodes, n), append(fields, column.Field{Name: child.Name, Type: n.t})
	}
	return nodes, typed.Named(fields)
}

// fieldNode returns the node of an element, which is a list if that repeats.
func fieldNode(e *element) *node {
	value := valueNode(e)
	if e.repeats() {
		return newRepeatedNode(column.Array(value.t), e, e.definition-1, value)
	}
	return value
}

// valueNode returns the node of one of an element's values. It follows the format's rules for the lists and maps of old writers too.
func valueNode(e *element) *node {
	if len(e.children) == 0 {
		return newNode(e.leaves[0].t, e.definition, e.leaves)
	}
	annotation, entry := annotationOf(e.SchemaElement), e.children[0]
	_, isList := annotation.(*format.ListType)
	_, isMap := annotation.(*format.MapType)
	switch {
	case len(e.children) > 1 || !entry.repeats() || !isList && !isMap:
		members, fields := fieldsOf(e)
		return newNode(column.Row(fields...), e.definition, e.leaves, members...)
	case isMap && len(entry.children) == 2:
		return newRepeatedNode(column.JSON, entry, e.definition, fieldNode(entry.children[0]), fieldNode(entry.children[1]))
	}
	item := entry
	if len(entry.children) == 1 && !entry.children[0].repeats() && entry.Name != "array" && entry.Name != e.Name+"_tuple" {
		item = entry.children[0]
	}
	value := valueNode(item)
	return newRepeatedNode(column.Array(value.t), entry, e.definition, value)
}
