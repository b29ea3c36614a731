package stsql

import (
	"database/sql"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"time"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/engine"
)

// Column is a column of a result. Type is as SQL writes it, such as DECIMAL(10,2).
type Column struct{ Name, Type string }

// Rows is the result of a query, which runs only as fast as they are read. One goroutine may use it at a time.
// With EMIT CHANGES the first column is op: a row with "-" takes back an equal one that had "+".
type Rows struct {
	db *DB
	// cursor is nil once the query has ended.
	cursor   *engine.Cursor
	fields   []column.Field
	zone     *time.Location
	batch    *column.Batch
	next     int // in batch
	warnings []string
	err      error
}

// Columns describes the values of each row.
func (r *Rows) Columns() []Column {
	columns := make([]Column, len(r.fields))
	for i, field := range r.fields {
		columns[i] = Column{field.Name, field.Type.String()}
	}
	return columns
}

// Next moves to the next row, waiting for it if need be. If it returns false the query has ended, and Err says whether it failed.
func (r *Rows) Next() bool {
	for r.batch == nil || r.next == r.batch.Rows {
		if r.batch = nil; !r.receive() {
			return false
		}
	}
	r.next++
	return true
}

// receive takes one event, unless the query has ended.
func (r *Rows) receive() bool {
	if r.cursor == nil {
		return false
	}
	switch event, open := <-r.cursor.Events; {
	case !open:
		r.err, r.cursor = r.db.end(r.cursor), nil
	case event.Kind == engine.ResultBegins:
		r.fields, r.zone = event.Result.Fields, event.Result.Zone
	case event.Kind == engine.RowsArrive:
		r.batch, r.next = event.Rows, 0
	case event.Kind == engine.TextArrives:
		r.fields, r.batch, r.next = engine.TextFields, engine.TextRows(event.Text), 0
	case event.Kind == engine.WarningArrives:
		r.warnings = append(r.warnings, event.Text)
	}
	return r.cursor != nil
}

// Values returns those of the present row, which the caller may keep. It is nil if there is no such row.
func (r *Rows) Values() []any {
	if r.batch == nil || r.next == 0 {
		return nil
	}
	values := make([]any, len(r.fields))
	for i := range values {
		values[i] = convert.ToGo(r.batch.Columns[i], r.next-1, r.zone)
	}
	return values
}

// Scan copies the values of the present row. Each destination is a pointer to the value's own Go type, to any, to a number
// type that can hold it, or to a string, which takes any value. For a column that may be NULL it is a pointer to such a pointer,
// or a [sql.Scanner].
func (r *Rows) Scan(destinations ...any) error {
	values := r.Values()
	if values == nil {
		return errors.New("there is no row to scan: call Next first")
	}
	if len(destinations) != len(values) {
		return fmt.Errorf("the row has %d columns, and Scan was given %d destinations", len(values), len(destinations))
	}
	for i, destination := range destinations {
		text := func() string { return convert.String(r.batch.Columns[i], r.next-1, r.zone) }
		if err := assign(destination, values[i], r.fields[i].Type, text); err != nil {
			return fmt.Errorf("column %s: %w", r.fields[i].Name, err)
		}
	}
	return nil
}

func assign(destination, value any, t column.Type, text func() string) error {
	pointer := reflect.ValueOf(destination)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return fmt.Errorf("cannot scan into %T, which is no pointer to a variable", destination)
	}
	if scanner, ok := destination.(sql.Scanner); ok {
		return scanner.Scan(value)
	}
	to, from := pointer.Elem(), reflect.ValueOf(value)
	switch kind := to.Kind(); {
	case value == nil && (kind == reflect.Pointer || kind == reflect.Interface || kind == reflect.Slice || kind == reflect.Map):
		to.SetZero()
	case value == nil:
		return fmt.Errorf("cannot scan NULL into %T; use *%[1]T", destination)
	case from.Type().AssignableTo(to.Type()):
		to.Set(from)
	case kind == reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		return assign(to.Interface(), value, t, text)
	case kind == reflect.String:
		to.SetString(text())
	case to.CanInt() && from.CanInt() && !to.OverflowInt(from.Int()):
		to.SetInt(from.Int())
	case to.CanUint() && from.CanInt() && from.Int() >= 0 && !to.OverflowUint(uint64(from.Int())):
		to.SetUint(uint64(from.Int()))
	case to.CanFloat() && t.IsNumber():
		number, err := strconv.ParseFloat(text(), to.Type().Bits())
		to.SetFloat(number)
		return err
	default:
		return fmt.Errorf("cannot scan the %s %s into %T", t, text(), destination)
	}
	return nil
}

// Err returns the error that has ended the query, if any. That may be the one of its context.
func (r *Rows) Err() error { return r.err }

// Warnings returns those so far. Only once the query has ended do they tell of all the rows that were late or bad.
func (r *Rows) Warnings() []string { return r.warnings }

var errEnough = errors.New("the rows were closed")

// Close stops the query, and returns Err. Closing again does nothing.
func (r *Rows) Close() error {
	if r.cursor != nil {
		for r.cursor.Stop(errEnough); r.receive(); {
		}
	}
	if r.batch = nil; errors.Is(r.err, errEnough) {
		r.err = nil
	}
	return r.err
}
