// Package spool makes an exactly-once sink of any target that can publish numbered rows atomically.
//
// Rows wait in a file of the store, one file for each Part. The target keeps the number of the last
// Part together with its rows, so after a crash or a lost answer it can say whether they arrived.
//
// A target may forget that number, as Kafka does after a week. Two records in the store keep that
// from mattering: a Part is marked as published right after it is, and one that is stored while the
// target may have forgotten is marked as unsent until the target has been reminded. Only a Part that
// was on its way, and then left for as long as the target takes to forget, has an unknown outcome.
package spool

import (
	"context"
	"iter"

	"stsql/internal/column"
	"stsql/internal/sink"
)

// Unknown is the last number of a target that has none, because it has never had one or has forgotten it.
const Unknown = -1

// Target is one writer's way to an outside system. One goroutine uses it at a time.
// Its errors are diag.Passing if they are worth another try.
type Target interface {
	// Open connects, fences every earlier writer of the same ID, and only then returns the last
	// number that they published, or Unknown. It is called again after Close.
	Open(ctx context.Context) (last int64, err error)
	// Publish makes rows visible and number the last, both or neither; after an error it may be
	// either. Number is one more than the last, or with no rows the last again, which starts at 0.
	Publish(ctx context.Context, number int64, rows Rows) error
	// Close gives up what is unfinished. It follows every Open, even a failed one, and every failed Publish.
	Close()
	// Progress says where the last number is kept, for a user who has to look at it.
	Progress() string
}

// Keeper is a Target that keeps the last number for as long as it keeps the rows, and starts at 0. So a
// number that has gone back means that rows are lost, and a writer that has ended must take its number away.
type Keeper interface {
	Target
	// Forget deletes the last number. Only Close follows.
	Forget(ctx context.Context) error
}

// Rows is what a Part holds.
type Rows struct {
	// Bytes is their size in the store.
	Bytes int64
	// Batches yields them in order. Each batch is borrowed, and none is empty.
	Batches iter.Seq2[*column.Batch, error]
}

// Open implements sink.Sink's Open for a target that is not open yet.
func Open(ctx context.Context, request sink.Request, target Target) (sink.Writer, error) {
	p, err := loadPublisher(request, target)
	if err != nil {
		return nil, err
	}
	if err := p.recover(ctx); err != nil {
		p.close()
		return nil, err
	}
	return &writer{store: request.Store, prefix: request.Prefix, publisher: p}, nil
}
