package operator

import "stsql/internal/column"

// unnestBytes is about the most that one batch of copies takes, since a row may be copied very often.
const unnestBytes = 4 << 20

// UnnestSpec describes an UNNEST. Its output has the Kept columns, the element and its ordinal.
type UnnestSpec struct {
	Input []column.Type
	Array int
	Kept  []int
	// Outer gives a row with no elements once, with NULLs.
	Outer bool
}

type unnest struct {
	Emitter
	UnnestSpec
	kept, view                column.Batch
	copies                    *column.Batch
	array, elements, ordinals *column.Vector
	rows                      []int32
	bytes                     int
}

// NewUnnest returns the operator that gives each row once for each element of an array.
func NewUnnest(out Emitter, spec UnnestSpec) Operator {
	kept := column.Pick(nil, spec.Input, spec.Kept)
	element := spec.Input[spec.Array].Element()
	return &unnest{
		Emitter: out, UnnestSpec: spec, copies: column.NewBatch(kept),
		array: column.NewVector(element), elements: column.NewVector(element), ordinals: column.NewVector(column.BigInt),
	}
}

func (u *unnest) Push(b *column.Batch) error {
	u.kept.View(b, u.Kept)
	for row := range b.Rows {
		if u.array.Reset(); !b.Columns[u.Array].IsNull(row) {
			u.array.AppendElements(b.Columns[u.Array], row)
		}
		size := u.textBytes(row)
		if u.array.Len() == 0 && u.Outer {
			u.elements.AppendNulls(1)
			u.ordinals.AppendNulls(1)
			if err := u.add(row, size); err != nil {
				return err
			}
		}
		for i := range u.array.Len() {
			u.elements.AppendRange(u.array, i, i+1)
			u.ordinals.Ints = append(u.ordinals.Ints, int64(i+1))
			if err := u.add(row, size); err != nil {
				return err
			}
		}
	}
	return u.flush()
}

func (u *unnest) textBytes(row int) (size int) {
	for _, v := range u.kept.Columns {
		if v.Type.Layout() == column.Texts {
			size += len(v.Text(row))
		}
	}
	return size
}

func (u *unnest) add(row, size int) error {
	if u.rows, u.bytes = append(u.rows, int32(row)), u.bytes+size; len(u.rows) < u.BatchRows && u.bytes < unnestBytes {
		return nil
	}
	return u.flush()
}

func (u *unnest) flush() error {
	defer u.elements.Reset()
	defer u.ordinals.Reset()
	u.copies.Select(&u.kept, u.rows)
	u.rows, u.bytes = u.rows[:0], 0
	u.view.View(u.copies, nil)
	u.view.Columns = append(append(u.view.Columns, u.copies.Columns...), u.elements, u.ordinals)
	return u.Emit(&u.view, nil)
}
