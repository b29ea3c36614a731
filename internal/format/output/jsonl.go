package output

import (
	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/format/record"
)

// jsonLines writes one object for each row.
type jsonLines struct {
	keys [][]byte // each with the comma before it and the colon after it
	values
	scratch []byte
}

func jsonRecords(fields []column.Field, values values) Records {
	j := &jsonLines{values: values}
	for i, name := range record.UniqueNames(column.Names(fields)) {
		var key []byte
		if i > 0 {
			key = append(key, ',')
		}
		j.keys = append(j.keys, append(convert.AppendJSONString(key, []byte(name)), ':'))
	}
	return Records{Append: j.appendRow}
}

func (j *jsonLines) appendRow(dst []byte, columns []*column.Vector, row int) []byte {
	dst = append(dst, '{')
	for i, v := range columns {
		dst = append(dst, j.keys[i]...)
		switch {
		case v.IsNull(row):
			dst = append(dst, "null"...)
		case v.Type.Kind == column.KindVarchar:
			dst = convert.AppendJSONString(dst, v.Text(row))
		case convert.IsBareInJSON(v, row):
			dst = convert.Append(dst, v, row, j.zone)
		default:
			j.scratch = j.appendValue(j.scratch[:0], i, v, row)
			dst = convert.AppendJSONString(dst, j.scratch)
		}
	}
	return append(dst, "}\n"...)
}
