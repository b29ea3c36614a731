package engine

import (
	"stsql/internal/column"
	"stsql/internal/operator"
)

// newRows makes a batch of Go values: strings, integers and floats. Nil and a
// watermark that says nothing are NULL.
func newRows(fields []column.Field, rows [][]any) *column.Batch {
	b := column.NewBatch(column.Types(fields))
	for _, row := range rows {
		for i, v := range b.Columns {
			switch value := row[i].(type) {
			case string:
				v.AppendText([]byte(value))
			case int:
				v.Ints = append(v.Ints, int64(value))
			case int64:
				if v.Ints = append(v.Ints, value); value == operator.Start || value == operator.End {
					v.Ints[b.Rows] = 0
					v.SetNull(b.Rows)
				}
			case float64:
				v.Floats = append(v.Floats, value)
			default:
				v.AppendNulls(1)
			}
		}
		b.Rows++
	}
	return b
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func fieldsOf(t column.Type, names ...string) []column.Field {
	fields := make([]column.Field, len(names))
	for i, name := range names {
		fields[i] = column.Field{Name: name, Type: t}
	}
	return fields
}

func texts(names ...string) []column.Field { return fieldsOf(column.Varchar, names...) }

func (s *Session) writeRows(out Output, fields []column.Field, rows [][]any) error {
	w := out.Rows(Result{Fields: fields, Zone: s.settings.zone})
	if err := w.Write(newRows(fields, rows)); err != nil {
		return err
	}
	return w.Close()
}
