package sqltable

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"stsql/internal/connector/external"
	"stsql/internal/diag"
)

const (
	// progressName is the table, beside the target, in which writers keep their progress.
	progressName    = "stsql_progress"
	progressColumns = " (id VARCHAR(64) PRIMARY KEY, job TEXT, writer VARCHAR(64) NOT NULL, part BIGINT NOT NULL)"
)

func (w *writer) progressTable() string { return w.schema + progressName }

func (w *writer) Place() string {
	return fmt.Sprintf("the column part of %s where id = '%s'", diag.Printable(w.progressTable()), w.id)
}

// claim waits for a transaction of the earlier writer, since that has locked the row.
func (w *writer) claim(ctx context.Context, writer string) error {
	if err := w.ensureProgress(ctx); err != nil {
		return err
	}
	clause, err := w.dialect.Upsert(ctx, w.db, w.progressTable(), []Column{{Name: "id", Quoted: "id"}}, []Column{{Name: "writer", Quoted: "writer"}})
	if err != nil {
		return err
	}
	job := strings.Trim(strconv.QuoteToASCII(w.job), `"`) // which any character set holds
	s := w.statement("INSERT INTO ", w.progressTable(), " (id, job, writer, part) VALUES (")
	_, err = s.Bind(w.id).Write(", ").Bind(job).Write(", ").Bind(writer).Write(", 0)", clause).run(ctx, w.db)
	return err
}

// ensureProgress needs the right to create tables only if the table is missing.
func (w *writer) ensureProgress(ctx context.Context) error {
	probe := w.statement("SELECT id FROM ", w.progressTable(), " WHERE 1 = 0")
	if _, err := probe.run(ctx, w.db); !w.dialect.IsMissing(err) {
		return err
	}
	definition := "CREATE TABLE " + w.progressTable() + progressColumns
	_, refusal := w.db.ExecContext(ctx, definition)
	// Another job may have created it at the same moment.
	if _, err := probe.run(ctx, w.db); refusal == nil || !w.dialect.IsMissing(err) {
		return err
	}
	explained := w.explain(ctx, refusal)
	if diag.IsPassing(explained) || ctx.Err() != nil {
		return explained
	}
	return diag.From(explained).Hintf("writers keep their progress in a table; let the user create it, or run %s", diag.Printable(definition))
}

func (w *writer) Progress(ctx context.Context) (p external.Progress, err error) {
	err = w.attempt(ctx, func(ctx context.Context, _ external.Watchdog) error {
		s := w.statement("SELECT writer, part FROM ", w.progressTable(), " WHERE id = ").Bind(w.id)
		err := w.db.QueryRowContext(ctx, s.text.String(), s.args...).Scan(&p.Writer, &p.Part)
		if errors.Is(err, sql.ErrNoRows) || w.dialect.IsMissing(err) {
			return nil
		}
		return err
	})
	return p, err
}

// advance sets the number of the last Part, which also locks the row until tx ends.
func (w *writer) advance(ctx context.Context, tx *sql.Tx, from external.Progress, part int64) (advanced bool, err error) {
	found, err := w.where(w.statement("UPDATE ", w.progressTable(), " SET part = ").Bind(part), from).run(ctx, tx)
	if w.dialect.IsMissing(err) {
		return false, nil
	}
	return found == 1, err
}

func (w *writer) Forget(ctx context.Context, from external.Progress) error {
	return w.attempt(ctx, func(ctx context.Context, _ external.Watchdog) error {
		_, err := w.where(w.statement("DELETE FROM ", w.progressTable()), from).run(ctx, w.db)
		return err
	})
}

func (w *writer) where(s *Statement, p external.Progress) *Statement {
	return s.Write(" WHERE id = ").Bind(w.id).Write(" AND writer = ").Bind(p.Writer).Write(" AND part = ").Bind(p.Part)
}
