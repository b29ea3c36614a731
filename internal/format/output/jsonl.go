package output

import (
	"fmt"
	"strings"

	"stsql/internal/column"
	"stsql/internal/convert"
)

// jsonLines writes one object for each row.
type jsonLines struct {
	keys [][]byte // each with the comma before it and the colon after it
	values
	scratch []byte
}

func jsonRecords(fields []column.Field, values values) Records {
	j := &jsonLines{values: values}
	for i, name := range uniqueNames(column.Names(fields)) {
		var key []byte
		if i > 0 {
			key = append(key, ',')
		}
		j.keys = append(j.keys, append(convert.AppendJSONString(key, []byte(name)), ':'))
	}
	return Records{Append: j.appendRow}
}

// uniqueNames renames a repeated id to id_2, id_3 and so on, because a reader would keep only one
// of the values. Case is ignored, as it is when stsql reads the objects back.
func uniqueNames(names []string) []string {
	given := make(map[string]bool)
	for _, name := range names {
		given[strings.ToLower(name)] = true
	}
	unique := make([]string, len(names))
	lastSuffix := make(map[string]int)
	for i, name := range names {
		lower := strings.ToLower(name)
		unique[i] = name
		lastSuffix[lower]++
		for ; lastSuffix[lower] > 1; lastSuffix[lower]++ {
			unique[i] = fmt.Sprintf("%s_%d", name, lastSuffix[lower])
			if !given[strings.ToLower(unique[i])] {
				break
			}
		}
	}
	return unique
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
			j.scratch = j.appendValue(j.scratch[:0], v, row)
			dst = convert.AppendJSONString(dst, j.scratch)
		}
	}
	return append(dst, "}\n"...)
}
