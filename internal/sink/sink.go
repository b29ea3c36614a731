// Package sink is the contract between jobs and the places that their rows go to, exactly once.
// Output is stored with a checkpoint first and published afterwards.
package sink

import (
	"context"
	"time"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/store"
)

// Sink is a place that jobs and INSERT write to.
type Sink interface {
	// Open starts a writer, or takes up that of the same Request.ID after its last committed Part,
	// fencing the earlier writer and dropping what was written after that Part. If stored Parts are not
	// published yet, Open publishes them. It fails quickly, and with diag.Passing if the target can't be reached.
	Open(ctx context.Context, request Request) (Writer, error)
}

// Request says who writes, and what. A foreground INSERT has a fresh ID, and one final Part.
type Request struct {
	// ID is random, and a job's for life. Name is the job's, to show.
	ID, Name string
	Store    *store.Store
	// Prefix is that of the writer's own keys and files in Store. The engine deletes them when the job is dropped.
	Prefix string
	// Fields are the columns of the rows: the target's stored ones.
	Fields []column.Field
	// Key is a table's primary key. With one, a row of weight -1 deletes its key, and rows apply in their order.
	Key []int
	// BreaksTies, for local streams only, says that the rows have a further column of BYTES, which sorts them in the job's order.
	BreaksTies bool
	// Relays, for local targets only, says that the rows have a further, last column of arrival
	// watermarks, and that the watermark of EndStep counts.
	Relays bool
	Zone   *time.Location
	Clock  clock.Clock
}

// Writer is used by one goroutine. The Part that it has last given may be stored and published by
// another meanwhile.
type Writer interface {
	// Write only borrows b.
	Write(b *column.Batch) error
	EndStep(watermark int64, idle bool)
	// Waiting reports whether Prepare would have anything to commit, about how many bytes that is, and the
	// clock's time (or zero) at which it will have even with no further row, as when a file is due to roll.
	Waiting() (some bool, bytes int64, alarm time.Time)
	// Prepare is called between steps and is quick. Final says that no row will ever follow.
	// It is not called again until the last Part is published.
	Prepare(final bool) (Part, error)
	// Close drops what is not in a committed Part.
	Close()
}

// Part is the output between two checkpoints.
type Part interface {
	// Store makes the output durable, and adds to txn what Open would need.
	Store(txn *store.Txn) error
	// Publish follows the commit. It is called again after a passing error, and then publishes nothing twice.
	Publish(ctx context.Context) error
}
