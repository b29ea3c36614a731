package engine

import (
	"context"
	"crypto/rand"

	"stsql/internal/background"
	"stsql/internal/column"
	"stsql/internal/sink"
	"stsql/internal/store"
)

// commit runs a transaction of its own.
func (s *sources) commit(change func(*store.Txn) error) error {
	txn := s.store.Begin()
	defer txn.Abort()
	if err := change(txn); err != nil {
		return err
	}
	return txn.Commit()
}

func newPrefix() string { return rand.Text() + "/" }

// stepOutput commits what each step of a job gives. The store is in memory, so any error is a bug.
type stepOutput struct {
	sources *sources
	writer  sink.Writer
}

func (s *sources) newOutput(target sink.Sink, job string, fields []column.Field, relays bool) background.Target {
	writer, err := target.Open(context.Background(), sink.Request{ID: rand.Text(), Name: job, Store: s.store, Fields: fields, Relays: relays})
	mustWork(err)
	o := stepOutput{s, writer}
	o.commit(false)
	return o
}

func (o stepOutput) Publish(rows *column.Batch, watermark int64, idle bool) {
	mustWork(o.writer.Write(rows))
	o.writer.EndStep(watermark, idle)
	o.commit(false)
}

func (o stepOutput) End() {
	o.commit(true)
}

func (o stepOutput) commit(final bool) {
	part, err := o.writer.Prepare(final)
	mustWork(err)
	mustWork(o.sources.commit(part.Store))
}

func mustWork(err error) {
	if err != nil {
		panic(err)
	}
}
