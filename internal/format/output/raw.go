package output

import (
	"time"

	"stsql/internal/column"
	"stsql/internal/convert"
)

// RawRecords returns the encoder that writes values as they are, with tabs between them, and nothing for NULL.
func RawRecords(zone *time.Location) Records {
	return Records{Append: func(dst []byte, columns []*column.Vector, row int) []byte {
		for i, v := range columns {
			if i > 0 {
				dst = append(dst, '\t')
			}
			if v.Type == column.Bytes && !v.IsNull(row) {
				dst = append(dst, v.Text(row)...)
			} else if !v.IsNull(row) {
				dst = convert.Append(dst, v, row, zone)
			}
		}
		return append(dst, '\n')
	}}
}
