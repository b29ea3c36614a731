package sqltable

import (
	"context"
	"database/sql"
	"fmt"
	"strconv"
	"sync/atomic"

	"stsql/internal/column"
	"stsql/internal/connector/external"
)

type reader struct {
	*Remote
	layout external.Layout
	db     *sql.DB
	// known is the layout's columns. An error drops them, since the table may have been altered.
	known atomic.Pointer[[]Column]
}

// Reader returns the table for reading.
func (r *Remote) Reader(layout external.Layout) external.Table {
	return &reader{Remote: r, layout: layout, db: r.pool()}
}

func (r *reader) Describe() string { return r.server.Describe() }

func (r *reader) Close() { _ = r.db.Close() }

func (r *reader) Scan(ctx context.Context, emit func(*column.Batch) error) error {
	return r.read(ctx, emit, func([]Column, *Statement) {})
}

func (r *reader) Fetch(ctx context.Context, keys *column.Batch) (*column.Batch, error) {
	return r.layout.Collect(func(emit func(*column.Batch) error) error {
		for rows := range portions(keys.Columns, external.WholeKeys(keys)) {
			err := r.read(ctx, emit, func(columns []Column, s *Statement) {
				r.dialect.Match(s.Write(" WHERE "), column.Pick(nil, columns, r.layout.Key), keys.Columns, rows)
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// read emits the rows of a SELECT of all fields, to which restrict may add a WHERE.
func (r *reader) read(ctx context.Context, emit func(*column.Batch) error, restrict func([]Column, *Statement)) error {
	ctx, watchdog := external.Watch(ctx)
	defer watchdog.Stop()
	rows, err := r.query(ctx, restrict)
	if err != nil {
		r.known.Store(nil)
		return r.explain(ctx, err)
	}
	defer func() {
		watchdog.Stop() // or Close would read all the rows that are left
		_ = rows.Close()
	}()
	decoder := external.NewDecoder(r.server, r.layout)
	cells := make([]any, len(r.layout.Fields))
	for field := range cells {
		cells[field] = &cell{decoder: decoder, field: field}
	}
	for rows.Next() {
		if err := rows.Scan(cells...); err != nil {
			return r.explain(ctx, err)
		}
		if decoder.Full() {
			watchdog.Pause()
			if err := decoder.Flush(emit); err != nil {
				return err
			}
			watchdog.Feed()
		}
	}
	if err := rows.Err(); err != nil {
		return r.explain(ctx, err)
	}
	return decoder.Flush(emit)
}

func (r *reader) query(ctx context.Context, restrict func([]Column, *Statement)) (*sql.Rows, error) {
	columns := r.known.Load()
	if columns == nil {
		found, err := r.columns(ctx, r.db, r.name, r.layout.Fields)
		if err != nil {
			return nil, err
		}
		columns = &found
		r.known.Store(columns)
	}
	s := r.statement("SELECT ", List(*columns, ", ", r.dialect.Read), " FROM ", r.name)
	restrict(*columns, s)
	return r.db.QueryContext(ctx, s.text.String(), s.args...)
}

// cell passes the values of one field to a decoder.
type cell struct {
	decoder *external.Decoder
	field   int
	text    []byte
}

// Scan implements sql.Scanner.
func (c *cell) Scan(value any) error {
	switch value := value.(type) {
	case nil:
		c.decoder.AddNull(c.field)
		return nil
	case []byte:
		c.text = append(c.text[:0], value...)
	case string:
		c.text = append(c.text[:0], value...)
	case int64:
		c.text = strconv.AppendInt(c.text[:0], value, 10)
	default:
		c.text = fmt.Append(c.text[:0], value)
	}
	c.decoder.Add(c.field, c.text)
	return nil
}
