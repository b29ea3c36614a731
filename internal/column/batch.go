package column

// Batch is some rows, stored by column. It may have rows but no columns.
type Batch struct {
	Columns []*Vector
	Rows    int
	// Weights has +1 for a row that is added and -1 for one that is taken back.
	// It is empty when every row is added.
	Weights []int64
	// Origin says where the rows were read, for as long as each stems from one record.
	Origin Origin
}

// Origin places the rows of a batch in a split. Lines is empty when the place is unknown.
type Origin struct {
	Split string
	Unit  string // what Lines counts: "line" or "row"
	Lines []int64
	// Records, if set, still has the text that the rows were read from.
	Records Records
}

// Records is the undecoded form of some rows.
type Records interface {
	// Record returns the record that starts at one of the rows' Lines, without its line end.
	Record(line int64) string
}

// NewBatch returns an empty batch.
func NewBatch(types []Type) *Batch {
	b := &Batch{Columns: make([]*Vector, len(types))}
	for i, t := range types {
		b.Columns[i] = NewVector(t)
	}
	return b
}

// NullRow returns a batch of one row that is all NULL.
func NullRow(types []Type) *Batch {
	b := NewBatch(types)
	for _, v := range b.Columns {
		v.AppendNulls(1)
	}
	b.Rows = 1
	return b
}

// NewBatchLike returns an empty batch with room for rows like those of b, and as many.
func NewBatchLike(b *Batch) *Batch {
	like := NewBatch(b.Types())
	for i, v := range like.Columns {
		if v.Resize(b.Rows); v.Type.Layout() == Texts {
			size := len(b.Columns[i].Bytes)
			v.Offsets, v.Bytes = Make[int](b.Rows+1), Make[byte](size+size/32+shortText)
		}
		v.Reset()
	}
	return like
}

// Types returns the type of each column.
func (b *Batch) Types() []Type {
	types := make([]Type, len(b.Columns))
	for i, v := range b.Columns {
		types[i] = v.Type
	}
	return types
}

// Weight returns the weight of a row.
func (b *Batch) Weight(row int) int64 {
	if len(b.Weights) == 0 {
		return 1
	}
	return b.Weights[row]
}

// Bytes returns about how much memory the rows take.
func (b *Batch) Bytes() int {
	size := 0
	for _, v := range b.Columns {
		size += 8*(len(v.Ints)+len(v.Floats)+2*len(v.Wides)+len(v.Offsets)) + len(v.Bytes) + len(v.Nulls)
	}
	return size
}

// Reset empties b and keeps its memory.
func (b *Batch) Reset() {
	for _, v := range b.Columns {
		v.Reset()
	}
	b.Rows, b.Weights, b.Origin.Lines = 0, b.Weights[:0], b.Origin.Lines[:0]
}

// Append adds all rows of src, without their origin.
func (b *Batch) Append(src *Batch) {
	for i, v := range b.Columns {
		v.AppendRange(src.Columns[i], 0, src.Rows)
	}
	b.Weights = append(b.weightsBefore(src), src.Weights...)
	b.grow(src.Rows)
}

// AppendRows adds the selected rows of src, without their origin.
func (b *Batch) AppendRows(src *Batch, rows []int32) {
	for i, v := range b.Columns {
		v.AppendRows(src.Columns[i], rows)
	}
	if len(src.Weights) > 0 {
		b.Weights = Gather(b.weightsBefore(src), src.Weights, rows)
	}
	b.grow(len(rows))
}

// weightsBefore spells out b's weights if those of src are to follow.
func (b *Batch) weightsBefore(src *Batch) []int64 {
	if len(src.Weights) > 0 {
		b.fillWeights()
	}
	return b.Weights
}

func (b *Batch) grow(rows int) {
	b.Origin.Lines = b.Origin.Lines[:0] // they would no longer cover every row
	if b.Rows += rows; len(b.Weights) > 0 {
		b.fillWeights()
	}
}

func (b *Batch) fillWeights() {
	for len(b.Weights) < b.Rows {
		b.Weights = append(b.Weights, 1)
	}
}

// Select makes b the selected rows of src, with their origin.
func (b *Batch) Select(src *Batch, rows []int32) {
	b.Reset()
	b.AppendRows(src, rows)
	b.Origin.Split, b.Origin.Unit, b.Origin.Records = src.Origin.Split, src.Origin.Unit, src.Origin.Records
	if len(src.Origin.Lines) > 0 {
		b.Origin.Lines = Gather(b.Origin.Lines, src.Origin.Lines, rows)
	}
}

// Keep drops all but the selected rows, which must ascend.
func (b *Batch) Keep(rows []int32) {
	if len(rows) == b.Rows {
		return
	}
	for _, v := range b.Columns {
		v.Keep(rows)
	}
	if len(b.Weights) > 0 {
		b.Weights = Gather(b.Weights[:0], b.Weights, rows)
	}
	if len(b.Origin.Lines) > 0 {
		b.Origin.Lines = Gather(b.Origin.Lines[:0], b.Origin.Lines, rows)
	}
	b.Rows = len(rows)
}

// View makes b show some columns of src, sharing their memory. A view must not be changed.
func (b *Batch) View(src *Batch, columns []int) {
	b.Columns = Pick(b.Columns, src.Columns, columns)
	b.Rows, b.Weights, b.Origin = src.Rows, src.Weights, src.Origin
}

// Pick returns the vectors, fields or types at some indexes, reusing buffer.
func Pick[T any](buffer, all []T, indexes []int) []T {
	buffer = buffer[:0]
	for _, i := range indexes {
		buffer = append(buffer, all[i])
	}
	return buffer
}
