package local

import (
	"context"
	"errors"
	"time"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/sink"
	"stsql/internal/store"
)

// History implements connector.Historic. It is for a table whose spec has KeepsHistory.
func (t *Table) History() connector.Source { return t.history }

// AdvanceWatermark has txn store a watermark in the table's history, which it must have.
func (t *Table) AdvanceWatermark(txn *store.Txn, watermark int64) error {
	return t.history.AdvanceWatermark(txn, watermark)
}

// historyWriter writes each row to a table and to its history.
type historyWriter struct{ rows, history sink.Writer }

func (t *Table) withHistory(ctx context.Context, rows sink.Writer, request sink.Request) (sink.Writer, error) {
	history, err := t.history.Open(ctx, request)
	if err != nil {
		rows.Close()
		return nil, err
	}
	return historyWriter{rows, history}, nil
}

func (w historyWriter) Write(b *column.Batch) error {
	if err := w.rows.Write(b); err != nil {
		return err
	}
	return w.history.Write(b)
}

func (w historyWriter) EndStep(watermark int64, idle bool) { w.history.EndStep(watermark, idle) }

// Waiting asks only the history, which has something whenever the table has.
func (w historyWriter) Waiting() (bool, int64, time.Time) { return w.history.Waiting() }

func (w historyWriter) Prepare(final bool) (sink.Part, error) {
	history, err := w.history.Prepare(final)
	if err != nil {
		return nil, err
	}
	rows, err := w.rows.Prepare(final)
	return historyPart{rows, history}, err
}

func (w historyWriter) Close() {
	w.rows.Close()
	w.history.Close()
}

type historyPart struct{ rows, history sink.Part }

func (p historyPart) Store(txn *store.Txn) error {
	return errors.Join(p.rows.Store(txn), p.history.Store(txn))
}

// Publish has nothing to do: the commit has shown the rows.
func (historyPart) Publish(context.Context) error { return nil }
