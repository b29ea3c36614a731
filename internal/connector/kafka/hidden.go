package kafka

import (
	"encoding/hex"
	"unicode/utf8"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/connector/kafka/batch"
	"stsql/internal/convert"
)

var (
	partitionField = column.Field{Name: "_partition", Type: column.Int}
	offsetField    = column.Field{Name: "_offset", Type: column.BigInt}
	keyField       = column.Field{Name: "_key", Type: column.Varchar}
	timestampField = column.Field{Name: "_timestamp", Type: column.Timestamp}
	headersField   = column.Field{Name: "_headers", Type: column.Varchar}

	hiddenFields = []column.Field{partitionField, offsetField, keyField, timestampField, headersField}
)

// fillHidden makes v a hidden column of some records.
func fillHidden(v *column.Vector, field column.Field, partition int32, records []batch.Record) {
	v.Resize(len(records))
	switch field {
	case partitionField:
		for row := range records {
			v.Ints[row] = int64(partition)
		}
	case offsetField:
		for row := range records {
			v.Ints[row] = records[row].Offset
		}
	case timestampField:
		for row := range records {
			millis := records[row].Time
			if v.Ints[row] = millis * calendar.Millisecond; millis < 0 || millis > calendar.MaxInstant/calendar.Millisecond {
				v.SetNull(row)
			}
		}
	case keyField:
		for row := range records {
			v.Bytes = appendReadable(v.Bytes, records[row].Key)
			if v.EndText(); records[row].Key == nil {
				v.SetNull(row)
			}
		}
	case headersField:
		for row := range records {
			v.Bytes = appendHeaders(v.Bytes, &records[row])
			v.EndText()
		}
	}
}

// appendReadable appends text as it is, and anything else as BYTES are spelled.
func appendReadable(dst, data []byte) []byte {
	if utf8.Valid(data) {
		return append(dst, data...)
	}
	return appendSpelled(dst, data)
}

func appendSpelled(dst, data []byte) []byte { return hex.AppendEncode(append(dst, `\x`...), data) }

// appendHeaders writes a JSON object, in which a name may be repeated.
func appendHeaders(dst []byte, record *batch.Record) []byte {
	dst = append(dst, '{')
	start := len(dst)
	for name, value := range record.Headers() {
		if len(dst) > start {
			dst = append(dst, ',')
		}
		switch dst = append(convert.AppendJSONString(dst, name), ':'); {
		case value == nil:
			dst = append(dst, "null"...)
		case utf8.Valid(value):
			dst = convert.AppendJSONString(dst, value)
		default:
			dst = append(appendSpelled(append(dst, `"\`...), value), '"')
		}
	}
	return append(dst, '}')
}
