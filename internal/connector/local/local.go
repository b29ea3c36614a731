// Package local is the connector of the streams and tables that stsql keeps itself, and that INSERT
// and jobs feed. They live in a store, and change when its transactions commit. Its types are safe
// for concurrent use; an object is opened only once in a store.
//
// # Formats
//
// An object has these keys and files under its prefix. S, R and the like are 16 hexadecimal digits.
//
//	stream        streamHead: the format's version, and every column that the stream has had
//	splits/S      logState: split S, a partition or a job's output
//	segments/S/R  segmentState: the file that has the rows of split S from row R on
//	marks/S/R     the watermark that a statement has stored before row R of split S
//	table         tableHead: the format's version, the columns and the key
//	versions      tableState: which file has which versions of the table
//	rows/…        the files
//	history/…     if a table keeps its history: a stream of all that was applied, in which deletions have the weight -1
//
// In frames, numbers are little-endian, times are in microseconds, and a batch is that of column.AppendBatch.
//
//	of a segment  when it was stored i64, the writer's watermark before it i64, rows i64, batch
//	of a table    version i64, batch
//
// A segment's batch has the first so many of the head's columns. A table's file starts with all rows
// of one version, and goes on with what was applied to make each later one. A job's batch may have further
// columns: in a stream one of tie-breakers and then, where the job relays its watermark, one of arrival watermarks.
package local

import (
	"encoding/json"
	"fmt"
	"iter"
	"math"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/store"
)

const (
	formatVersion = 1
	noWatermark   = math.MinInt64

	frameRows  = 1 << 13
	frameBytes = 1 << 20
)

var errFenced = diag.Errorf("the writer has been closed, or another has taken its place")

func checkFormat(what string, version int) error {
	if version > formatVersion {
		return diag.Errorf("%s is stored in format version %d, and this stsql reads up to version %d", what, version, formatVersion).
			Hintf("use the later stsql that wrote it")
	}
	return nil
}

// parseSaved reads what a listing has saved, which has a version.
func parseSaved(name string, saved []byte, into any) error {
	var format struct{ Version int }
	err := json.Unmarshal(saved, &format)
	if err := checkFormat("the position in "+name, format.Version); err != nil {
		return err
	}
	if err == nil {
		err = json.Unmarshal(saved, into)
	}
	if err != nil {
		return diag.Errorf("the stored position in %s cannot be read: %v", name, err)
	}
	return nil
}

// hex makes keys sort by number, and keeps one from being the prefix of another.
func hex(n int64) string { return fmt.Sprintf("%016x", n) }

// pieces lends the rows of b in runs that are fit to be frames.
func pieces(b *column.Batch) iter.Seq[*column.Batch] {
	return func(yield func(*column.Batch) bool) {
		rows := min(frameRows, max(b.Rows/(b.Bytes()/frameBytes+1), 1))
		if rows == b.Rows {
			yield(b)
			return
		}
		for start := 0; start < b.Rows; start += rows {
			if !yield(window(b, start, min(start+rows, b.Rows))) {
				return
			}
		}
	}
}

// window returns some rows of b, sharing its memory.
func window(b *column.Batch, start, end int) *column.Batch {
	w := &column.Batch{Rows: end - start, Weights: clamp(b.Weights, start, end)}
	for _, v := range b.Columns {
		w.Columns = append(w.Columns, &column.Vector{
			Type: v.Type, Ints: clamp(v.Ints, start, end), Floats: clamp(v.Floats, start, end), Wides: clamp(v.Wides, start, end),
			Offsets: clamp(v.Offsets, start, end+1), Bytes: v.Bytes, Nulls: clamp(v.Nulls, start, end),
		})
	}
	return w
}

func clamp[T any](s []T, start, end int) []T { return s[min(start, len(s)):min(end, len(s))] }

// decodeRows reads the batch in a frame of file, whose columns must pass a check.
func decodeRows(file *store.File, data []byte, into *column.Batch, fits func(*column.Batch) bool) error {
	if err := column.DecodeBatch(data, into); err != nil {
		return file.Damaged("%v", err)
	}
	if !fits(into) {
		return file.Damaged("its rows have the wrong columns")
	}
	return nil
}
