// Package external is the contract for tables that live in another server, such as a database.
package external

import (
	"context"

	"stsql/internal/column"
)

// Layout is a table as it is declared.
type Layout struct {
	// Fields are the stored columns.
	Fields []column.Field
	// Key has the places in Fields of the primary key's columns.
	Key []int
}

// Table reads a remote table. Making one costs no network; it connects when it is first used.
// It is safe for concurrent use. An error that may go away by itself, as when the server cannot
// be reached, is diag.Passing, and a later call connects again.
type Table interface {
	// Describe says what is read, for EXPLAIN, without a password: "postgres table 'users' at db:5432".
	Describe() string
	// Scan passes all rows to emit, in no particular order, as batches of the Layout's Fields. Emit only
	// borrows a batch, and its error ends the scan. A key may come twice if the table changes meanwhile.
	Scan(ctx context.Context, emit func(*column.Batch) error) error
	// Fetch returns the rows, with the Layout's Fields and in no particular order, of some distinct keys.
	// Keys has the columns of the Layout's Key, in its order. A key with a NULL finds nothing.
	// A server that compares texts loosely may add rows whose keys differ from all of those asked for.
	Fetch(ctx context.Context, keys *column.Batch) (*column.Batch, error)
	// Close lets go of the connections.
	Close()
}
