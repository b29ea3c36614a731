package spool

import (
	"context"
	"time"

	"stsql/internal/column"
	"stsql/internal/sink"
	"stsql/internal/store"
)

// writer collects the rows of the next Part.
type writer struct {
	store     *store.Store
	prefix    string
	publisher *publisher

	file  *store.File // nil until there is a row
	rows  int64
	frame []byte
	last  *part
}

func (w *writer) Write(b *column.Batch) (err error) {
	if b.Rows == 0 {
		return nil
	}
	if w.file == nil {
		if w.file, err = w.store.Create(w.prefix + "rows"); err != nil {
			return err
		}
	}
	w.frame = column.AppendBatch(w.frame[:0], b)
	w.rows += int64(b.Rows)
	return w.file.Append(w.frame)
}

func (w *writer) EndStep(int64, bool) {}

func (w *writer) Waiting() (some bool, bytes int64, alarm time.Time) {
	if w.file == nil {
		return false, 0, time.Time{}
	}
	return true, w.file.Size(), time.Time{}
}

func (w *writer) Prepare(final bool) (sink.Part, error) {
	var next sink.Part = emptyPart{}
	if w.file != nil {
		w.last = &part{publisher: w.publisher, file: w.file, rows: w.rows}
		next, w.file, w.rows = w.last, nil, 0
	}
	if final {
		return finalPart{next, w.publisher}, nil
	}
	return next, nil
}

func (w *writer) Close() {
	w.publisher.close()
	if w.file != nil {
		w.file.Discard()
	}
	if w.last != nil {
		w.last.file.Discard() // unless it was committed
	}
	w.file, w.last = nil, nil
}

type part struct {
	publisher *publisher
	file      *store.File
	rows      int64
}

func (p *part) Store(txn *store.Txn) error {
	p.publisher.add(txn, p.file, p.rows)
	return nil
}

func (p *part) Publish(ctx context.Context) error { return p.publisher.publish(ctx) }

// finalPart ends the writer once it is published.
type finalPart struct {
	sink.Part
	publisher *publisher
}

func (p finalPart) Publish(ctx context.Context) error {
	err := p.Part.Publish(ctx)
	if err == nil {
		p.publisher.end(ctx)
	}
	return err
}

// emptyPart takes no number and leaves the target alone.
type emptyPart struct{}

func (emptyPart) Store(*store.Txn) error        { return nil }
func (emptyPart) Publish(context.Context) error { return nil }
