// Package typed holds what the formats with a schema share: the contract of their readers, their
// encodings of single values, and the conversion of their columns to those that a stream declares.
package typed

import (
	"time"

	"stsql/internal/column"
	"stsql/internal/diag"
)

// The bounds on what a file may ask a reader to hold.
const (
	// MaxDepth is how deeply types and values may nest.
	MaxDepth = 100
	// MaxMembers is how many fields and elements a schema may have, at all depths together.
	MaxMembers = 100_000
	// MaxValue is the most bytes of one ARRAY, ROW or JSON value.
	MaxValue = 64 << 20
	// BatchBytes is the size at which a reader ends a batch early.
	BatchBytes = 4 << 20
)

// ErrValueTooLarge is the refusal of a value beyond MaxValue.
var ErrValueTooLarge = diag.Errorf("a value takes more than %d MB, which is the limit", MaxValue>>20)

// Reader reads the rows of one file. One goroutine may use it at a time.
type Reader interface {
	// Fields are the file's columns. One that can only be NULL has the type column.Null.
	Fields() []column.Field
	// Select says which of them Read decodes, in ascending order, and the zone of times that have none.
	Select(columns []int, zone *time.Location)
	// MoveTo makes a row, counted from 0, the next one. It reads nothing, and frees what has been read ahead.
	MoveTo(row int64)
	// Read fills out, which is empty, with at most limit rows, and with none only at the end of the file.
	// A value that its type cannot hold is NULL and makes a fault. Damage is an error.
	Read(out *column.Batch, limit int) ([]column.Fault, error)
	// Progress returns about how many of the file's bytes lie before the next row.
	Progress() int64
}

// InColumn says in which column an error was.
func InColumn(name string, cause error) error {
	err := diag.From(cause)
	err.Message = "column " + name + ": " + err.Message
	return err
}
