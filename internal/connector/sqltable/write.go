package sqltable

import (
	"context"
	"database/sql"
	"iter"
	"slices"

	"stsql/internal/column"
	"stsql/internal/connector/external"
	"stsql/internal/sink"
)

// writer is an external.Connection. Each Apply is one transaction.
type writer struct {
	*Remote
	layout  external.Layout
	id, job string

	// Claim sets these.
	db      *sql.DB
	columns []Column
	upsert  string
}

// Sink returns the table for writing.
func (r *Remote) Sink(layout external.Layout) sink.Sink {
	return &external.Sink{Server: r.server, Layout: layout, Connect: func(request sink.Request) external.Connection {
		return &writer{Remote: r, layout: layout, id: request.ID, job: request.Name}
	}}
}

// attempt runs work under a watchdog, and explains its error.
func (w *writer) attempt(ctx context.Context, work func(context.Context, external.Watchdog) error) error {
	ctx, watchdog := external.Watch(ctx)
	defer watchdog.Stop()
	return w.explain(ctx, work(ctx, watchdog))
}

func (w *writer) Claim(ctx context.Context, writer string) error {
	w.db = w.pool()
	return w.attempt(ctx, func(ctx context.Context, _ external.Watchdog) (err error) {
		if w.columns, err = w.Remote.columns(ctx, w.db, w.name, w.layout.Fields); err != nil {
			return err
		}
		key := column.Pick(nil, w.columns, w.layout.Key)
		others := slices.DeleteFunc(slices.Clone(w.columns), func(c Column) bool { return slices.Contains(key, c) })
		if w.upsert, err = w.dialect.Upsert(ctx, w.db, w.name, key, others); err != nil {
			return err
		}
		return w.claim(ctx, writer)
	})
}

func (w *writer) Apply(ctx context.Context, from external.Progress, part int64, changes external.Changes) (applied bool, err error) {
	err = w.attempt(ctx, func(ctx context.Context, watchdog external.Watchdog) error {
		tx, err := w.db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }() // unless it is committed
		if applied, err = w.advance(ctx, tx, from, part); !applied {
			return err
		}
		for s := range w.statements(changes) {
			if _, err := s.run(ctx, tx); err != nil {
				return err
			}
			watchdog.Feed()
		}
		return tx.Commit()
	})
	return applied && err == nil, err
}

// statements yields the deletes first, which frees their values in the table's other unique indexes.
func (w *writer) statements(changes external.Changes) iter.Seq[*Statement] {
	return func(yield func(*Statement) bool) {
		values := changes.Rows.Columns
		keys := column.Pick(nil, values, w.layout.Key)
		for rows := range portions(keys, changes.Deletes) {
			s := w.statement("DELETE FROM ", w.name, " WHERE ")
			if w.dialect.Match(s, column.Pick(nil, w.columns, w.layout.Key), keys, rows); !yield(s) {
				return
			}
		}
		for rows := range portions(values, changes.Upserts) {
			s := w.statement("INSERT INTO ", w.name, " (", Names(w.columns), ") VALUES ")
			if s.Tuples(w.columns, values, rows); !yield(s.Write(w.upsert)) {
				return
			}
		}
	}
}

func (w *writer) Close() { _ = w.db.Close() }
