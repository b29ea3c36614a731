// Package avro reads and writes Avro: single records, as topics have them, and container files.
//
// The library parses schemas. Records are decoded here, straight into vectors and within bounds.
package avro

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	library "github.com/hamba/avro/v2"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/format/typed"
)

// Schema is the schema with which some records were written. It is safe for concurrent use.
type Schema struct {
	// Fields are those of a record. Any other schema has one, called value.
	Fields   []column.Field
	IsRecord bool
	members  []*node
	// nullBranch is the place of null in a union of it and the record, or else -1.
	nullBranch int
}

type kind uint8

const (
	nullKind kind = iota
	booleanKind
	integerKind
	floatKind
	doubleKind
	bytesKind // strings and fixed too
	enumKind
	recordKind
	arrayKind
	mapKind
	unionKind
	// recursionKind is a record inside itself. Its one member is that record.
	recursionKind
)

// node is a part of a schema, and the type that its values are read as.
type node struct {
	kind    kind
	t       column.Type
	logical string
	unit    typed.Unit
	size    int // of a fixed; -1 for other bytes
	symbols []string
	members []*node
}

// Names that break the specification's rules are common in files, and do no harm in reading.
var acceptAnyName = sync.OnceFunc(func() { library.SkipNameValidation = true })

// ParseSchema reads the JSON of a schema, after that of the schemas whose names it uses.
func ParseSchema(text string, references ...string) (*Schema, error) {
	acceptAnyName()
	var parsed library.Schema
	names := &library.SchemaCache{}
	for _, each := range append(references, text) {
		var err error
		if parsed, err = parse(each, names); err != nil {
			return nil, diag.Errorf("the schema is not valid: %s", diag.Shorten(strings.TrimPrefix(err.Error(), "avro: "), 200))
		}
	}
	c := compiler{open: map[string]*node{}}
	root := c.compile(parsed, 0)
	if c.err != nil {
		return nil, c.err
	}
	s := &Schema{nullBranch: -1}
	if root.kind == unionKind && root.t.IsRow() && len(root.members) == 2 {
		if s.nullBranch = slices.IndexFunc(root.members, func(n *node) bool { return n.kind == nullKind }); s.nullBranch >= 0 {
			root = root.members[1-s.nullBranch]
		}
	}
	if s.Fields, s.members = []column.Field{{Name: "value", Type: root.t}}, []*node{root}; root.kind == recordKind && root.t.IsRow() {
		s.Fields, s.members, s.IsRecord = root.t.Fields(), root.members, true
	}
	return s, nil
}

func parse(text string, names *library.SchemaCache) (_ library.Schema, err error) {
	defer func() {
		if recover() != nil { // the library trusts some of what a schema says
			err = diag.Errorf("it is malformed")
		}
	}()
	var tree any
	if err := json.Unmarshal([]byte(text), &tree); err != nil {
		return nil, err
	}
	dropDefaults(tree)
	plain, _ := json.Marshal(tree) // it has just been JSON
	return library.ParseBytesWithCache(plain, "", names)
}

// dropDefaults removes what reading has no use for, and what many writers get wrong.
func dropDefaults(tree any) {
	switch tree := tree.(type) {
	case map[string]any:
		delete(tree, "default")
		for _, member := range tree {
			dropDefaults(member)
		}
	case []any:
		for _, element := range tree {
			dropDefaults(element)
		}
	}
}

type compiler struct {
	// open has, by name, the records that are being compiled.
	open  map[string]*node
	nodes int
	err   error
}

func (c *compiler) compile(schema library.Schema, depth int) *node {
	if c.nodes++; c.nodes > typed.MaxMembers || depth > typed.MaxDepth {
		c.err = diag.Errorf("the schema has more than %d parts, or nests more than %d deep", typed.MaxMembers, typed.MaxDepth)
	}
	if c.err != nil {
		return &node{}
	}
	switch s := schema.(type) {
	case *library.RefSchema:
		return c.compile(s.Schema(), depth)
	case *library.RecordSchema:
		return c.record(s, depth)
	case *library.ArraySchema:
		element := c.compile(s.Items(), depth+1)
		return &node{kind: arrayKind, t: column.Array(element.t), members: []*node{element}}
	case *library.MapSchema:
		return &node{kind: mapKind, t: column.JSON, members: []*node{c.compile(s.Values(), depth+1)}}
	case *library.UnionSchema:
		return c.union(s, depth)
	case *library.EnumSchema:
		return &node{kind: enumKind, t: column.Varchar, symbols: s.Symbols()}
	case *library.FixedSchema:
		if s.Size() < 0 {
			c.err = diag.Errorf("the schema is not valid: %s has a negative size", s.Name())
		}
		return c.annotate(&node{kind: bytesKind, t: column.Bytes, size: s.Size()}, s.Logical(), s)
	case *library.PrimitiveSchema:
		n := primitives[s.Type()]
		return c.annotate(&n, s.Logical(), s)
	}
	return &node{}
}

var primitives = map[library.Type]node{
	library.Boolean: {kind: booleanKind, t: column.Boolean},
	library.Int:     {kind: integerKind, t: column.Int},
	library.Long:    {kind: integerKind, t: column.BigInt},
	library.Float:   {kind: floatKind, t: column.Double},
	library.Double:  {kind: doubleKind, t: column.Double},
	library.Bytes:   {kind: bytesKind, t: column.Bytes, size: -1},
	library.String:  {kind: bytesKind, t: column.Varchar, size: -1},
}

func (c *compiler) record(s *library.RecordSchema, depth int) *node {
	if outer := c.open[s.FullName()]; outer != nil {
		return &node{kind: recursionKind, t: column.JSON, members: []*node{outer}}
	}
	n := &node{kind: recordKind}
	c.open[s.FullName()] = n
	defer delete(c.open, s.FullName())
	var fields []column.Field
	for _, field := range s.Fields() {
		member := c.compile(field.Type(), depth+1)
		n.members, fields = append(n.members, member), append(fields, column.Field{Name: field.Name(), Type: member.t})
	}
	if n.t = column.JSON; len(fields) > 0 {
		n.t = column.Row(typed.Named(fields)...)
	}
	return n
}

// union gives the type that all branches but null have, or JSON if they differ.
func (c *compiler) union(s *library.UnionSchema, depth int) *node {
	n := &node{kind: unionKind}
	for _, branch := range s.Types() {
		member := c.compile(branch, depth+1)
		if n.members = append(n.members, member); n.t == column.Null {
			n.t = member.t
		} else if member.t != column.Null && member.t != n.t {
			n.t = column.JSON
		}
	}
	return n
}

// annotate applies a logical type. As the specification says, one that is unknown or misplaced is ignored.
func (c *compiler) annotate(n *node, logical library.LogicalSchema, properties library.PropertySchema) *node {
	name, _ := properties.Prop("logicalType").(string) // those that the library does not know
	if logical != nil {
		name = string(logical.Type())
	}
	unit, isTime := timeUnits[name]
	switch d, isDecimal := logical.(*library.DecimalLogicalSchema); {
	case isDecimal:
		var ok bool
		if n.t, ok = typed.DecimalType(d.Precision(), d.Scale()); !ok {
			c.err = diag.Errorf("the schema has a decimal with %d digits after the point, which no DECIMAL holds", d.Scale())
		}
	case n.kind == integerKind && name == "date":
		n.t = column.Date
	case n.kind == integerKind && isTime && strings.Contains(name, "timestamp"):
		n.t = column.Timestamp
	case n.kind == integerKind && isTime, name == "uuid" && n.size == 16, name == "duration" && n.size == 12:
		n.t = column.Varchar
	default:
		return n
	}
	n.logical, n.unit = name, unit
	return n
}

var timeUnits = map[string]typed.Unit{
	"time-millis": typed.Millis, "time-micros": typed.Micros,
	"timestamp-millis": typed.Millis, "timestamp-micros": typed.Micros, "timestamp-nanos": typed.Nanos,
	"local-timestamp-millis": typed.Millis, "local-timestamp-micros": typed.Micros, "local-timestamp-nanos": typed.Nanos,
}
