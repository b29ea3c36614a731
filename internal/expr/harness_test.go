package expr

import (
	"testing"
	"time"

	"stsql/internal/column"
	"stsql/internal/convert"
)

var utc = Env{Zone: time.UTC}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// table is a batch with its columns.
type table struct {
	layout []*Column
	batch  column.Batch
}

// add makes a column of values written as text, in which "NULL" is NULL.
func (tb *table) add(t column.Type, values ...string) *Column {
	v := column.NewVector(t)
	for _, text := range values {
		if text == "NULL" {
			v.AppendNulls(1)
		} else {
			v.AppendRange(must(Value(must(Cast(utc, Text(text), t)))).Value, 0, 1)
		}
	}
	c := NewColumn(string(rune('a'+len(tb.layout))), t)
	tb.layout, tb.batch.Columns, tb.batch.Rows = append(tb.layout, c), append(tb.batch.Columns, v), len(values)
	return c
}

// eval shows each row's value, or "error". It runs twice, since an evaluator reuses its memory.
func (tb *table) eval(t *testing.T, e Expr) []string {
	t.Helper()
	evaluator := Compile(tb.layout, e)
	evaluator.Eval(&tb.batch)
	v, faults := evaluator.Eval(&tb.batch)
	rows := make([]string, v.Len())
	for row := range rows {
		rows[row] = convert.String(v, row, time.UTC)
	}
	for i, fault := range faults {
		if !v.IsNull(fault.Row) || !CanFail(e) || i > 0 && fault.Row <= faults[i-1].Row {
			t.Fatalf("%s: row %d is %s, CanFail is %v, faults are %v", e, fault.Row, rows[fault.Row], CanFail(e), faults)
		}
		rows[fault.Row] = "error"
	}
	return rows
}
