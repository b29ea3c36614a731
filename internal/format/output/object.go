package output

import (
	"time"

	"stsql/internal/column"
)

// Object writes single rows as JSON objects. One goroutine may use it at a time.
type Object struct{ records Records }

// NewObject returns a writer of rows that have fields.
func NewObject(fields []column.Field, zone *time.Location) *Object {
	return &Object{jsonRecords(fields, newValues(fields, zone))}
}

// Append writes one row, with no line end.
func (o *Object) Append(dst []byte, columns []*column.Vector, row int) []byte {
	dst = o.records.Append(dst, columns, row)
	return dst[:len(dst)-1]
}
