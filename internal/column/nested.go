package column

import (
	"strings"
	"unique"
)

// member is an array's element, or the first of a list of a row's fields. Interning makes equal types ==.
type member struct {
	Field
	next unique.Handle[member]
}

// Array returns the type of an array. Its elements may be of any type, arrays too.
//
// An array has the layout Texts, so whatever moves, hashes, spills or stores texts does arrays. A row's
// bytes are the ascending ordered form (see AppendOrdered) of each element, one after another, with no count:
// no bytes are an empty array, and two arrays' bytes together are their concatenation. As each value has
// one such form, comparing the bytes compares the arrays: element by element, with NULL last.
func Array(element Type) Type {
	return Type{Kind: KindArray, members: unique.Make(member{Field: Field{Type: element}})}
}

// Row returns the type of a ROW, which has at least one field. Its bytes are like an array's: the ordered form of each field.
func Row(fields ...Field) Type {
	t := Type{Kind: KindRow}
	for i := len(fields) - 1; i >= 0; i-- {
		t.members = unique.Make(member{fields[i], t.members})
	}
	return t
}

// IsArray reports whether t is an ARRAY.
func (t Type) IsArray() bool { return t.Kind == KindArray }

// IsRow reports whether t is a ROW.
func (t Type) IsRow() bool { return t.Kind == KindRow }

// IsNested reports whether t is an ARRAY, a ROW or JSON. The text of all three is JSON.
func (t Type) IsNested() bool { return t.IsArray() || t.IsRow() || t.Kind == KindJSON }

// Element returns the type of an array's elements.
func (t Type) Element() Type { return t.members.Value().Type }

// Fields returns those of a ROW.
func (t Type) Fields() (fields []Field) {
	for m := t.members; m != (unique.Handle[member]{}); m = m.Value().next {
		fields = append(fields, m.Value().Field)
	}
	return fields
}

// FindField returns the index of the field with a name, ignoring case, or -1.
func FindField(fields []Field, name string) int {
	for i, field := range fields {
		if strings.EqualFold(field.Name, name) {
			return i
		}
	}
	return -1
}

// AppendElements appends the elements of a row of arrays to v, which has their type.
func (v *Vector) AppendElements(arrays *Vector, row int) {
	for rest := arrays.Text(row); len(rest) > 0; {
		rest = v.ReadOrdered(rest)
	}
}

// Elements returns those of a row of arrays, in a new vector.
func (v *Vector) Elements(row int) *Vector {
	elements := NewVector(v.Type.Element())
	elements.AppendElements(v, row)
	return elements
}

// AppendFields appends each field of a row of ROWs to its vector. A NULL has NULL in each.
func AppendFields(fields []*Vector, rows *Vector, row int) {
	rest := rows.Text(row)
	for _, v := range fields {
		if rows.IsNull(row) {
			v.AppendNulls(1)
		} else {
			rest = v.ReadOrdered(rest)
		}
	}
}

// AppendMember adds a row of src to the array or the ROW that is being built. EndText ends that.
func (v *Vector) AppendMember(src *Vector, row int) {
	v.Bytes = src.AppendOrdered(v.Bytes, row, Direction{})
}
