package background

import (
	"context"
	"sync"
	"time"

	"stsql/exec"
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/operator"
	"stsql/internal/sink"
	"stsql/internal/store"
)

// Output is a place that a job writes to.
type Output struct {
	Sink    sink.Sink
	Request sink.Request
	// Shape, if set, turns the rows of the result into the sink's.
	Shape func(*column.Batch) *column.Batch
	// IsLocal says that the rows stay in the store, so that a commit publishes them.
	IsLocal bool
}

// UnpublishedError says that rows are in a durable store, and that a passing fault keeps them from
// their target. The next writer with the same request publishes them.
type UnpublishedError struct{ error }

func (e UnpublishedError) Unwrap() error { return e.error }

// WriteOnce writes the rows that fill gives it, all or none, as the output's last. Fill may be nil.
func (o Output) WriteOnce(ctx context.Context, fill func(write func(*column.Batch) error) error) error {
	var w writers
	defer w.close()
	if err := w.open(ctx, Config{Target: o}); err != nil {
		return err
	}
	if fill != nil {
		if err := fill(w.write); err != nil {
			return err
		}
	}
	parts, err := w.prepare(true)
	if err == nil {
		err = storeParts(o.Request.Store.Begin(), parts)
	}
	if err != nil {
		return err
	}
	if o.Request.Store.Durable() {
		if err = parts[0].Publish(ctx); diag.IsPassing(err) {
			return UnpublishedError{err}
		}
		return err
	}
	const patience = 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var fault error
	if err = retry(ctx, parts[0].Publish, func(passing error) { fault = passing }); err != nil && fault != nil {
		return diag.From(fault).Hintf("it is not known whether the rows have arrived; look before you write them again")
	}
	return err
}

func storeParts(txn *store.Txn, parts []sink.Part) error {
	defer txn.Abort()
	for _, part := range parts {
		if err := part.Store(txn); err != nil {
			return err
		}
	}
	return txn.Commit()
}

// RejectedFields are the columns of the rows that jobs have left out.
var RejectedFields = []column.Field{
	{Name: "job", Type: column.Varchar}, {Name: "source", Type: column.Varchar}, {Name: "position", Type: column.Varchar},
	{Name: "raw", Type: column.Varchar}, {Name: "reason", Type: column.Varchar},
}

// writers is those of an attempt: its target's, and perhaps one for rejected rows.
type writers struct {
	all   []sink.Writer
	shape func(*column.Batch) *column.Batch

	// All partitions may reject rows at once.
	mu       sync.Mutex
	rejected *column.Batch
	err      error
}

func (w *writers) open(ctx context.Context, config Config) error {
	w.shape, w.rejected = config.Target.Shape, column.NewBatch(column.Types(RejectedFields))
	for _, output := range []*Output{&config.Target, config.Rejected} {
		if output == nil {
			continue
		}
		writer, err := output.Sink.Open(ctx, output.Request)
		if err != nil {
			return err
		}
		w.all = append(w.all, writer)
	}
	return nil
}

func (w *writers) close() {
	for _, writer := range w.all {
		writer.Close()
	}
}

func (w *writers) write(b *column.Batch) error {
	if b.Rows == 0 {
		return nil
	}
	if w.shape != nil {
		b = w.shape(b)
	}
	return w.all[0].Write(b)
}

// rejecter returns what takes a job's rejected rows.
func (w *writers) rejecter(job string) func(exec.Rejection) {
	const maxRawLength, maxHeldRows = 2048, 1024
	if len(w.all) == 1 {
		return func(exec.Rejection) {}
	}
	return func(r exec.Rejection) {
		w.mu.Lock()
		defer w.mu.Unlock()
		for i, text := range []string{job, r.Source, r.Position, diag.Shorten(r.Raw, maxRawLength), r.Reason} {
			if w.rejected.Columns[i].AppendText([]byte(text)); text == "" {
				w.rejected.Columns[i].SetNull(w.rejected.Rows)
			}
		}
		if w.rejected.Rows++; w.rejected.Rows == maxHeldRows {
			w.writeRejected()
		}
	}
}

func (w *writers) writeRejected() {
	if w.err == nil && w.rejected.Rows > 0 {
		w.err = w.all[1].Write(w.rejected)
	}
	w.rejected.Reset()
}

func (w *writers) endStep(watermark int64, idle bool) error {
	w.writeRejected()
	w.all[0].EndStep(watermark, idle)
	for _, writer := range w.all[1:] {
		writer.EndStep(operator.Start, false)
	}
	return w.err
}

// waiting is sink.Writer.Waiting for all together.
func (w *writers) waiting() (some bool, bytes int64, alarm time.Time) {
	some, bytes, alarm = w.all[0].Waiting()
	for _, writer := range w.all[1:] {
		more, moreBytes, _ := writer.Waiting()
		some, bytes = some || more, bytes+moreBytes
	}
	return some, bytes, alarm
}

func (w *writers) prepare(final bool) (parts []sink.Part, err error) {
	for _, writer := range w.all {
		part, err := writer.Prepare(final)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	return parts, nil
}
