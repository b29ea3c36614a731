package column

import "unique"

// Array returns the type of an array. Its elements may be of any type, arrays too.
//
// An array has the layout Texts, so whatever moves, hashes, spills or stores texts does arrays. A row's
// bytes are the ascending ordered form (see AppendOrdered) of each element, one after another, with no count:
// no bytes are an empty array, and two arrays' bytes together are their concatenation. As each value has
// one such form, comparing the bytes compares the arrays: element by element, with NULL last.
func Array(element Type) Type { return Type{Kind: KindArray, element: unique.Make(element)} }

// IsArray reports whether t is an ARRAY.
func (t Type) IsArray() bool { return t.Kind == KindArray }

// Element returns the type of an array's elements.
func (t Type) Element() Type { return t.element.Value() }

// AppendElements appends the elements of a row of arrays to v, which has their type.
func (v *Vector) AppendElements(arrays *Vector, row int) {
	for rest := arrays.Text(row); len(rest) > 0; {
		rest = v.ReadOrdered(rest)
	}
}
