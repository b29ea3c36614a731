package column

import (
	"runtime"
	"sort"

	"stsql/internal/decimal"
)

// Vector is the values of one column. Only the slices of its type's Layout are used.
// A NULL row still has a place in them, which may hold any value.
type Vector struct {
	Type   Type
	Ints   []int64
	Floats []float64
	Wides  []decimal.Int128
	// Row i of a text is Bytes[Offsets[i]:Offsets[i+1]].
	Offsets []int
	Bytes   []byte
	// Nulls may be shorter than the vector: rows past its end are not NULL.
	Nulls []bool
}

// Fixed is the Go type of a layout whose values all have one size.
type Fixed interface {
	int64 | float64 | decimal.Int128
}

// Values returns the slice of v that holds values of type T.
func Values[T Fixed](v *Vector) []T {
	if values, ok := any(&v.Ints).(*[]T); ok {
		return *values
	}
	if values, ok := any(&v.Floats).(*[]T); ok {
		return *values
	}
	return *any(&v.Wides).(*[]T)
}

// NewVector returns an empty vector.
func NewVector(t Type) *Vector {
	v := &Vector{Type: t}
	v.Reset()
	return v
}

// Reset empties v and keeps its memory.
func (v *Vector) Reset() {
	v.Ints, v.Floats, v.Wides, v.Bytes, v.Nulls = v.Ints[:0], v.Floats[:0], v.Wides[:0], v.Bytes[:0], v.Nulls[:0]
	if v.Type.Layout() == Texts {
		v.Offsets = append(v.Offsets[:0], 0)
	}
}

// Len returns the number of rows.
func (v *Vector) Len() int {
	return len(v.Ints) + len(v.Floats) + len(v.Wides) + max(len(v.Offsets)-1, 0)
}

// Resize sets the number of rows of a fixed layout. New rows hold any value until they are set.
func (v *Vector) Resize(n int) {
	switch v.Type.Layout() {
	case Ints:
		v.Ints = Resize(v.Ints, n)
	case Floats:
		v.Floats = Resize(v.Floats, n)
	case Wides:
		v.Wides = Resize(v.Wides, n)
	}
}

// Resize returns s with length n. New elements may hold old values.
func Resize[T any](s []T, n int) []T {
	if n > cap(s) {
		s = regrow(s, max(n, cap(s)+cap(s)/2))
	}
	return s[:n]
}

// regrow copies s in pieces. A copy cannot be interrupted, so a long one would keep the collector, and with it all cores, waiting.
func regrow[T any](s []T, capacity int) []T {
	const piece = 1 << 16
	grown := Make[T](capacity)
	for start := 0; start < len(s); start += piece {
		if copy(grown[start:], s[start:min(start+piece, len(s))]); len(s) > piece {
			runtime.Gosched()
		}
	}
	return grown
}

// Make is make for a slice that may be large.
func Make[T any](n int) []T {
	s := make([]T, n)
	preferHugePages(s)
	return s
}

// appendAll is append that grows as Resize does.
func appendAll[T any](s, more []T) []T { return append(Resize(s, len(s)+len(more))[:len(s)], more...) }

// Extend returns s with at least n elements; the new ones are zero.
func Extend[T any](s []T, n int) []T {
	if old := len(s); old < n {
		s = Resize(s, n)
		clear(s[old:])
	}
	return s
}

// IsNull reports whether a row is NULL.
func (v *Vector) IsNull(row int) bool { return row < len(v.Nulls) && v.Nulls[row] }

// SetNull makes a row NULL.
func (v *Vector) SetNull(row int) {
	v.Nulls = Extend(v.Nulls, row+1)
	v.Nulls[row] = true
}

// NotNull selects the rows that are not NULL, reusing buffer.
func (v *Vector) NotNull(buffer []int32) []int32 {
	rows, count := Resize(buffer, v.Len()), 0
	for row := range rows {
		step := 1
		if v.IsNull(row) {
			step = 0
		}
		rows[count], count = int32(row), count+step
	}
	return rows[:count]
}

// IsTrue reports whether a row of a BOOLEAN vector is true, and so not NULL.
func (v *Vector) IsTrue(row int) bool { return v.Ints[row] != 0 && !v.IsNull(row) }

// Text returns a row of a text. It is valid until v changes.
func (v *Vector) Text(row int) []byte { return v.Bytes[v.Offsets[row]:v.Offsets[row+1]] }

// Exact returns a row of an exact number, whichever layout it has.
func (v *Vector) Exact(row int) decimal.Int128 {
	if len(v.Wides) > 0 {
		return v.Wides[row]
	}
	return decimal.From(v.Ints[row])
}

// SetExact sets a row of an exact number to a value that its type holds.
func (v *Vector) SetExact(row int, n decimal.Int128) {
	if len(v.Wides) > 0 {
		v.Wides[row] = n
	} else {
		v.Ints[row] = int64(n.Lo)
	}
}

// AppendText adds a row to a text.
func (v *Vector) AppendText(text []byte) {
	v.Bytes = append(v.Bytes, text...)
	v.EndText()
}

// EndText makes a row of what has been appended to Bytes since the last row.
func (v *Vector) EndText() { v.Offsets = append(v.Offsets, len(v.Bytes)) }

// AppendNulls adds n NULL rows.
func (v *Vector) AppendNulls(n int) {
	start := v.Len()
	v.Resize(start + n)
	for row := start; row < start+n; row++ {
		if v.Type.Layout() == Texts {
			v.EndText()
		}
		v.SetNull(row)
	}
}

// AppendRange adds the rows of src from start up to end.
func (v *Vector) AppendRange(src *Vector, start, end int) {
	if start < len(src.Nulls) {
		v.Nulls = append(Extend(v.Nulls, v.Len()), src.Nulls[start:min(end, len(src.Nulls))]...)
	}
	switch v.Type.Layout() {
	case Ints:
		v.Ints = appendAll(v.Ints, src.Ints[start:end])
	case Floats:
		v.Floats = appendAll(v.Floats, src.Floats[start:end])
	case Wides:
		v.Wides = appendAll(v.Wides, src.Wides[start:end])
	case Texts:
		v.appendTextRange(src, start, end)
	}
}

// AppendRows adds the selected rows of src, which is another vector.
func (v *Vector) AppendRows(src *Vector, rows []int32) {
	v.appendNullsOf(src.Nulls, v.Len(), rows)
	switch v.Type.Layout() {
	case Ints:
		v.Ints = Gather(v.Ints, src.Ints, rows)
	case Floats:
		v.Floats = Gather(v.Floats, src.Floats, rows)
	case Wides:
		v.Wides = Gather(v.Wides, src.Wides, rows)
	case Texts:
		v.appendTexts(src, rows)
	}
}

// appendNullsOf makes row start+i NULL if nulls says so of rows[i].
func (v *Vector) appendNullsOf(nulls []bool, start int, rows []int32) {
	if len(nulls) == 0 {
		return
	}
	for i, row := range rows {
		if int(row) < len(nulls) && nulls[row] {
			v.SetNull(start + i)
		}
	}
}

// Keep drops all but the selected rows, which must ascend.
func (v *Vector) Keep(rows []int32) {
	nulls := v.Nulls
	v.Nulls = nulls[:0]
	v.appendNullsOf(nulls, 0, rows)
	switch v.Type.Layout() {
	case Ints:
		v.Ints = Keep(v.Ints, rows)
	case Floats:
		v.Floats = Keep(v.Floats, rows)
	case Wides:
		v.Wides = Keep(v.Wides, rows)
	case Texts:
		v.keepTexts(rows)
	}
}

// Keep drops all but the selected elements, which must ascend. The run of neighbours at their end is moved
// at once: when state expires, that is most of it.
func Keep[T any](s []T, rows []int32) []T {
	if len(rows) == 0 {
		return s[:0]
	}
	last := len(rows) - 1
	run := sort.Search(last, func(i int) bool { return int(rows[last]-rows[i]) == last-i })
	return append(Gather(s[:0], s, rows[:run]), s[rows[run]:rows[last]+1]...)
}

// Gather appends the selected elements of src to dst.
func Gather[T any](dst, src []T, rows []int32) []T {
	start := len(dst)
	dst = Resize(dst, start+len(rows))
	added := dst[start:][:len(rows)]
	for i, row := range rows {
		added[i] = src[row]
	}
	return dst
}

// Sequence returns the selection of the rows from start up to end, reusing buffer.
func Sequence(buffer []int32, start, end int) []int32 {
	buffer = Resize(buffer, end-start)
	for i := range buffer {
		buffer[i] = int32(start + i)
	}
	return buffer
}

// Prefix returns the first n rows of v, sharing its memory.
func (v *Vector) Prefix(n int) Vector {
	return Vector{
		Type: v.Type, Ints: head(v.Ints, n), Floats: head(v.Floats, n), Wides: head(v.Wides, n),
		Offsets: head(v.Offsets, n+1), Bytes: v.Bytes, Nulls: head(v.Nulls, n),
	}
}

func head[T any](s []T, n int) []T { return s[:min(n, len(s))] }
