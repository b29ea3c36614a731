// Package connector is the contract between the engine and the places that rows come from.
// Its subpackages implement it.
package connector

import (
	"context"
	"time"

	"stsql/internal/column"
	"stsql/internal/diag"
)

// Source is where a stream's rows are.
type Source interface {
	// Describe says what is read, for EXPLAIN: "json file 'orders.jsonl'".
	Describe() string
	// Hidden lists the columns that give a row's origin. A request may name them like any other.
	Hidden() []column.Field
	// Endless reports whether a request that follows the source might never reach an end.
	Endless() bool
	// List starts a scan. The listing must be closed.
	List(request Request) (Listing, error)
}

// Request says what one scan wants of a source.
type Request struct {
	// Fields are the only columns to decode, in this order. There may be none.
	Fields []column.Field
	// Inferred says that the types came from a sample, so that an error should say how to declare them.
	Inferred bool
	// Notices, which may be nil, takes warnings of what has been guessed or left out.
	Notices *diag.Notices
	// BatchRows is the most rows that a block may hold.
	BatchRows int
	// Zone is the zone of times that name none.
	Zone *time.Location
	// Follow asks for the rows that are added later too, and not only for what the source holds now.
	Follow bool
	// Background says that the scan is a job's, so that nobody is there to be told of an outage.
	Background bool
	// Wake, which never blocks, is to be called when the listing may have new splits.
	Wake func()
	// Resume, unless it is nil, is what an earlier listing of this source has saved. The scan goes on
	// from there. Its Fields may differ from that one's.
	Resume []byte
	// Held, when the scan of a Forgetful source is resumed, has the primary keys of the rows that it has given.
	Held *column.Batch
	// Ranges has, by the name of a hidden column, the only values that the query's filter lets through.
	// A source may use them to skip rows, or ignore them.
	Ranges map[string]Range
}

// Range is the numbers or times from Low to High.
type Range struct{ Low, High int64 }

// Listing finds the splits of one scan.
type Listing interface {
	// Splits looks for splits that it has not returned before, and reports whether more may appear.
	// Those of one call always come in the same order.
	Splits() (splits []Split, more bool, err error)
	Close()
}

// Saver is a Listing whose scan can be resumed. Any other, as that of a pipe, cannot be read again.
type Saver interface {
	// Save returns a Request.Resume with which a scan would go on right after the given places,
	// whatever its cursors have read since. There is a place for each split that Splits has returned,
	// except those that had ended at an earlier call. Save is called between steps, about once a second,
	// and once before any split is read; it does not wait for a disk or a network. The result is JSON.
	Save(places []Place) ([]byte, error)
}

// Place is how far a split has been processed.
type Place struct {
	Split Split
	// Status is that of the last block. It is nil if there has been none since the split was listed.
	Status *Status
}

// Tracker is a Source that wants to know how far its readers have come for good.
type Tracker interface {
	// Track gives what a reader has saved, once that is stored, or nil when the reader is gone.
	// After a restart it is called before anything is written to the source. It does not block.
	Track(reader string, saved []byte)
}

// Forgetful is the Source of a table that cannot go on where a scan was saved. It gives all its rows
// again, and deletes those of Request.Held that are gone.
type Forgetful interface{ Forgets() }

// Historic is the Source of a table that is not itself a log of upserts, but has one.
type Historic interface {
	// History gives every row that was written, in order. A deletion has the weight -1.
	History() Source
}

// Flusher is a Tracker that passes on what it is told in the background.
type Flusher interface {
	// Flush returns once that is done, or ctx has ended.
	Flush(ctx context.Context)
}

// Fixed is the listing of splits that no others will join.
type Fixed []Split

// Splits implements Listing.
func (f Fixed) Splits() ([]Split, bool, error) { return f, false, nil }

// Close implements Listing.
func (Fixed) Close() {}

// Split is one ordered run of rows: a file or a partition.
type Split interface {
	// Name is a path or "partition N".
	Name() string
	// Live reports whether Next may wait for rows that have not been written yet, as on a pipe.
	// A live split can be opened only once.
	Live() bool
	// Size is how much there is to read in all, as last known, or 0 if that is unknown.
	// Its unit, "byte" or "row", is also that of a Status.
	Size() (size int64, unit string)
	// Open starts reading at the first row. Once Next has found no rows, the cursor calls wake, which
	// never blocks, when there may be something new. It may do so needlessly, and from any goroutine.
	Open(wake func()) (Cursor, error)
}

// Identified is a Split whose Name is not enough to know it again when its scan is resumed.
type Identified interface{ ID() string }

// Polled is a Split that looks for changes only now and then.
type Polled interface {
	// Poll, which never blocks, makes it look now. Its Status is Stale until it has.
	Poll()
}

// Cursor reads a split a block at a time. Its methods are never called at the same time.
type Cursor interface {
	// Next looks at the split as it is now and claims its next rows. It is the only serial part of
	// reading, so it leaves all the work it can to the block, which may be empty or nil.
	Next() (Block, Status, error)
	// Park lets go of spare memory, and of a file handle if no row can be lost by it, until Next.
	Park()
	Close()
}

// Status is where a cursor stands after a block.
type Status struct {
	State State
	// Position is how much has been read; it never goes back. Backlog is how much more is there.
	Position, Backlog int64
	// Watermark, if Marked is set, is a watermark that is stored after the block's rows.
	Watermark int64
	Marked    bool
	// Bookmark is the connector's own, for Saver.Save. It must not change afterwards.
	Bookmark any
	// Midway says that the block ends inside a set of changes, whose rows are not in the order of their
	// writing. A scan cannot be saved there, but can after some further blocks.
	Midway bool
	// Stale says that the rows which Polled.Poll has asked for are still to come. The cursor will wake the reader.
	Stale bool
	// Fault is a passing error, such as a server that is down, from which the cursor will recover by
	// itself. The state is then Fetching or Pending. Only a scan that follows reports one.
	Fault error
}

// State says what follows a block.
type State int

// The states. A split that is not followed is only ever More, Fetching or Ended.
const (
	More     State = iota // there may be further rows at once
	Ended                 // there will never be any
	Empty                 // none for now; the split is idle if that lasts for idle_timeout
	Pending               // none for now, but they are on their way, so the split is not idle
	Idle                  // none for now, and none are expected
	Fetching              // there are further rows, or may be, and the cursor will wake the reader when it has them
)

// Block is rows that have been read but not decoded. Blocks are decoded on many cores at once.
type Block interface {
	// Decode is called at most once. It fills out, which is empty and has the requested columns, with
	// a row for each record, and sets the split, unit and lines of its Origin. A bad row stays in the
	// batch, NULL where it cannot be read, and has one of the faults, which are sorted by row.
	Decode(out *column.Batch) []column.Fault
	// Records may be used by many goroutines after Decode. Asking for all of them takes linear time.
	column.Records
	// Release gives the block's memory back. Nothing is called after it.
	Release()
}

// Named is a Block whose records name their fields, and so may lack one that was requested.
type Named interface {
	// FieldNames lists the names in the records, or in enough of them. It is called rarely.
	FieldNames() []string
}

// Relayed is a Block of a job's output. Its rows keep the arrival watermarks that they had in that
// job, and only the marks of its split move the watermark.
type Relayed interface {
	// Arrivals appends each row's arrival watermark to dst.
	Arrivals(dst []int64) []int64
}

// TieBreaking is a Source that jobs may write to. If it BreaksTies, all its blocks are Tied.
type TieBreaking interface {
	BreaksTies() bool
}

// Tied is a Block whose rows may stand in another order than that of the job which wrote them.
type Tied interface {
	// Ties appends a BYTES for each row. They sort by split and then in that job's order; rows with equal ones go by position.
	// In a job's split they are SplitBytes, and then what the job has given.
	Ties(out *column.Vector)
}

// SplitBytes is the length of a split's number in what Tied gives.
const SplitBytes = 4

// Ender is a Source that can come to an end even though it is Endless.
type Ender interface {
	MayEnd() bool
}
