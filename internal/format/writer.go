package format

import "stsql/internal/column"

// Writer writes one result. It does not close the destination.
type Writer interface {
	// Write only borrows the batch.
	Write(b *column.Batch) error
	// Flush passes on the rows so far. It is called when the query has to wait for input.
	Flush() error
	// Close completes a result. It is not called for a query that failed.
	Close() error
}
