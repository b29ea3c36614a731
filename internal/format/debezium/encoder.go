package debezium

import (
	"bytes"
	"encoding/base64"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/convert"
)

// AppendRow writes a row or a key as a JSON object, in encodings that need no schema.
func AppendRow(dst []byte, fields []column.Field, columns []*column.Vector, row int) []byte {
	before := byte('{')
	for i, field := range fields {
		dst, before = append(convert.AppendJSONString(append(dst, before), []byte(field.Name)), ':'), ','
		dst = appendValue(dst, columns[i], row)
	}
	return append(dst, '}')
}

func appendValue(dst []byte, v *column.Vector, row int) []byte {
	switch {
	case v.IsNull(row):
		return append(dst, "null"...)
	case v.Type == column.Timestamp:
		dst = calendar.AppendInstant(append(dst, '"'), v.Ints[row], time.UTC)
		dst[bytes.LastIndexByte(dst, ' ')] = 'T'
		return append(dst, `Z"`...)
	case v.Type == column.Bytes:
		return append(base64.StdEncoding.AppendEncode(append(dst, '"'), v.Text(row)), '"')
	case v.Type == column.JSON:
		return convert.AppendJSONString(dst, v.Text(row))
	case v.Type.IsRow():
		fields := v.Type.Fields()
		members := column.NewBatch(column.Types(fields)).Columns
		column.AppendFields(members, v, row)
		return AppendRow(dst, fields, members, 0)
	case v.Type.IsArray():
		elements := column.NewVector(v.Type.Element())
		elements.AppendElements(v, row)
		dst = append(dst, '[')
		for i := range elements.Len() {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = appendValue(dst, elements, i)
		}
		return append(dst, ']')
	}
	return convert.AppendJSON(dst, v, row, time.UTC)
}

// Event returns the event that leads from one row to another, as AppendRow writes them. Either may be nil.
func Event(before, after []byte) []byte {
	op := "u"
	if before == nil {
		op, before = "c", []byte("null")
	} else if after == nil {
		op, after = "d", []byte("null")
	}
	event := append(make([]byte, 0, len(before)+len(after)+32), `{"before":`...)
	event = append(append(append(event, before...), `,"after":`...), after...)
	return append(append(append(event, `,"op":"`...), op...), `"}`...)
}
