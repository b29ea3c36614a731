// Package connector is the contract between the engine and the places that rows come from.
// Its subpackages implement it.
package connector

import (
	"time"

	"stsql/internal/column"
)

// Source is where a stream's rows are.
type Source interface {
	// Describe says what is read, for EXPLAIN: "json file 'orders.jsonl'".
	Describe() string
	// Hidden lists the columns that give a row's origin. A request may name them like any other.
	Hidden() []column.Field
	// Splits lists what the source holds now, always in the same order.
	Splits(request Request) ([]Split, error)
}

// Request says what one scan wants of a source.
type Request struct {
	// Fields are the only columns to decode, in this order. There may be none.
	Fields []column.Field
	// Inferred says that the types came from a sample, so that an error should say how to declare them.
	Inferred bool
	// BatchRows is the most rows that a block may hold.
	BatchRows int
	// Zone is the zone of times that name none.
	Zone *time.Location
}

// Split is one ordered run of rows: a file or a partition.
type Split interface {
	// Name is a path or "partition N".
	Name() string
	// Live reports whether reading may wait for rows that have not been written yet.
	// A live split can be opened only once.
	Live() bool
	// Open starts reading at the first row.
	Open() (Cursor, error)
}

// Cursor reads a split a block at a time. Its methods are never called at the same time.
type Cursor interface {
	// Next claims the next rows and reports whether they are the last. It is the only serial
	// part of reading, so it leaves all the work it can to the block. The last block may be empty.
	Next() (block Block, last bool, err error)
	// Park lets go of the file handle and spare memory until the next call of Next.
	Park()
	Close()
}

// Block is rows that have been read but not decoded. Blocks are decoded on many cores at once.
type Block interface {
	// Decode is called once. It fills out, which is empty and has the requested columns, with a row
	// for each record, and sets its Origin. A bad row stays in the batch, NULL where it cannot be
	// read, and has one of the faults, which are sorted by row.
	Decode(out *column.Batch) []column.Fault
}
