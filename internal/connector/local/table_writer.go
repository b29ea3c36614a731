package local

import (
	"context"
	"time"

	"stsql/internal/column"
	"stsql/internal/sink"
	"stsql/internal/store"
)

// netRows is how many rows a writer holds before it looks for changes that undo each other.
const netRows = 1 << 16

// Open implements sink.Sink. The writer holds its changes in memory until they are committed.
func (t *Table) Open(ctx context.Context, request sink.Request) (sink.Writer, error) {
	if !sameFields(request.Fields, t.head.Columns) || t.isResult() && request.Relays != t.head.Relays {
		return nil, t.changedError()
	}
	w := &tableWriter{table: t, id: request.ID, trailer: trailer{arrivals: request.Relays}, rows: column.NewBatch(t.types), netAt: netRows}
	t.mutex.Lock()
	w.watermark, w.prepared, t.writers[request.ID] = t.state.Watermark, t.state.Watermark, w
	t.mutex.Unlock()
	if t.history != nil {
		return t.withHistory(ctx, w, request)
	}
	return w, nil
}

type tableWriter struct {
	table   *Table
	id      string
	trailer trailer

	rows  *column.Batch
	netAt int
	// prepared is the watermark of the last part.
	watermark, prepared int64
}

func (w *tableWriter) isFenced() bool {
	w.table.mutex.Lock()
	defer w.table.mutex.Unlock()
	return w.table.writers[w.id] != w
}

func (w *tableWriter) Write(b *column.Batch) error {
	if b.Rows == 0 {
		return nil
	}
	if err := w.trailer.check(w.table.name, b, w.table.head.Columns); err != nil {
		return err
	}
	if w.rows.Append(b); w.rows.Rows >= w.netAt {
		w.rows = net(w.rows, w.table.head.Key)
		w.netAt = max(netRows, 4*w.rows.Rows)
	}
	return nil
}

func (w *tableWriter) EndStep(watermark int64, _ bool) {
	if w.table.head.Relays {
		w.watermark = max(w.watermark, watermark)
	}
}

func (w *tableWriter) Waiting() (bool, int64, time.Time) {
	if w.rows.Rows == 0 {
		return w.watermark != w.prepared, 0, time.Time{}
	}
	return true, int64(w.rows.Bytes()), time.Time{}
}

func (w *tableWriter) Prepare(final bool) (sink.Part, error) {
	some, _, _ := w.Waiting()
	part := &tablePart{writer: w, empty: !some && !final, rows: &column.Batch{}, watermark: w.watermark, final: final}
	if w.prepared, w.netAt = w.watermark, netRows; w.rows.Rows > 0 {
		part.rows, w.rows = w.rows, column.NewBatch(w.table.types)
	}
	return part, nil
}

func (w *tableWriter) Close() {
	w.table.mutex.Lock()
	defer w.table.mutex.Unlock()
	if w.table.writers[w.id] == w {
		delete(w.table.writers, w.id)
	}
}

// tablePart is some changes to a table. Those of a statement have no writer.
type tablePart struct {
	writer       *tableWriter
	rows         *column.Batch
	watermark    int64
	empty, final bool
}

func (p *tablePart) Store(txn *store.Txn) error {
	if !p.empty {
		p.writer.table.turnOf(txn).add(p)
	}
	return nil
}

// Publish has nothing to do: the commit has shown the changes.
func (*tablePart) Publish(context.Context) error { return nil }
