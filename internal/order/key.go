// Package order holds the operators that put rows in order, cut them off or take them in turn.
package order

import (
	"slices"

	"stsql/internal/column"
)

// Key is one column to sort by.
type Key struct {
	Column                 int
	Descending, NullsFirst bool
}

// ThenOtherColumns returns keys followed by the columns that they leave out, so that only equal rows tie.
func ThenOtherColumns(keys []Key, columns int) []Key {
	all := slices.Clone(keys)
	for i := range columns {
		if !slices.ContainsFunc(keys, func(key Key) bool { return key.Column == i }) {
			all = append(all, Key{Column: i})
		}
	}
	return all
}

// CompareRows orders row i of a and row j of b.
func CompareRows(keys []Key, a *column.Batch, i int, b *column.Batch, j int) int {
	for k := range keys {
		key := &keys[k]
		if order := CompareValues(key, a.Columns[key.Column], i, b.Columns[key.Column], j); order != 0 {
			return order
		}
	}
	return 0
}

// CompareValues orders row i of x and row j of y as a key does those of its column.
func CompareValues(key *Key, x *column.Vector, i int, y *column.Vector, j int) int {
	order, reversed := 0, key.Descending
	switch xNull, yNull := x.IsNull(i), y.IsNull(j); {
	case xNull && yNull:
	case xNull:
		order, reversed = 1, key.NullsFirst
	case yNull:
		order, reversed = -1, key.NullsFirst
	default:
		order = column.Compare(x, i, y, j)
	}
	if reversed {
		return -order
	}
	return order
}

// Prefix returns a number whose order agrees with the key's wherever two numbers differ.
func (k Key) Prefix(v *column.Vector, row int) uint64 {
	prefix, reversed := ^uint64(0), k.NullsFirst
	if !v.IsNull(row) {
		prefix, reversed = v.OrderPrefix(row), k.Descending
	}
	if reversed {
		return ^prefix
	}
	return prefix
}
