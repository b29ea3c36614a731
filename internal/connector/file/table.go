package file

import (
	"context"
	"slices"
	"time"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/connector/external"
	"stsql/internal/connector/file/watch"
	"stsql/internal/diag"
	"stsql/internal/format/debezium"
	"stsql/internal/stats"
)

// settleTime is how long, in real time, a table's files must have been left alone before they are taken as complete.
const settleTime = 200 * time.Millisecond

// table is files that hold the rows of a table.
type table struct {
	*Source
	key []string
}

// AsTable returns the files as the origin of a table's snapshots.
func (s *Source) AsTable(primaryKey []string) (external.Origin, error) {
	if s.options.follow {
		return nil, diag.Errorf("a table has no option follow").Hintf("leave it out: a table is read again whenever its file changes")
	}
	if name := s.options.files.Option(); name != "" {
		return nil, diag.Errorf("a table has no option %s", name).Hintf("it is for writing to a stream")
	}
	return table{s, primaryKey}, nil
}

func (t table) Open(request connector.Request) (external.Reader, error) {
	if request.Resume == nil {
		if _, err := t.entries(); err != nil {
			return nil, err // so that no job is created over a misspelled path
		}
	}
	return &tableReader{source: t.Source, key: t.key, request: request, hasRows: request.Held != nil && request.Held.Rows > 0}, nil
}

// tableReader reads all of a table's files each time that one has changed.
type tableReader struct {
	source  *Source
	key     []string
	request connector.Request
	// read has the files as they were at the last Read that succeeded.
	read    []entry
	hasRows bool
	// stops end the watches.
	stops []func()
}

func (r *tableReader) Read(ctx context.Context, emit func(*column.Batch) error) (same bool, err error) {
	if r.request.Follow {
		r.watch()
	}
	files, err := r.source.entries()
	if err != nil {
		return false, err
	}
	if r.read != nil && areUnchanged(r.read, files) {
		return true, nil
	}
	if err := r.awaitComplete(ctx, files); err != nil {
		return false, err
	}
	rows := 0
	err = r.decode(ctx, files, func(b *column.Batch) error {
		rows += b.Rows
		return emit(b)
	})
	if after, _ := r.source.entries(); !areUnchanged(files, after) {
		return false, diag.Passing(diag.Errorf("'%s' is being written", r.source.options.path).Hintf("%s", renameAdvice))
	}
	if err == nil {
		r.read, r.hasRows = files, rows > 0
	}
	return false, err
}

const renameAdvice = "write a table's new file under another name, and then rename it"

// watch has the files watched as they are now, and the folders in which they and others may appear.
func (r *tableReader) watch() {
	var stops []func()
	clock, wake := r.source.Clock, r.request.Wake
	l := r.source.lister(func(folder string) { stops = append(stops, watch.Folder(folder, clock, wake)) })
	_ = l.find(r.source.options.path) // Read reports the error
	for _, e := range l.entries {
		stops = append(stops, watch.File(e.path, clock, wake))
	}
	r.Close()
	r.stops = stops
}

func (r *tableReader) Close() {
	for _, stop := range r.stops {
		stop()
	}
}

func areUnchanged(before, after []entry) bool {
	return slices.EqualFunc(before, after, func(a, b entry) bool { return a.path == b.path && watch.Unchanged(a.info, b.info) })
}

// awaitComplete gives a writer the time to go on, and refuses files that one has only emptied so far.
func (r *tableReader) awaitComplete(ctx context.Context, files []entry) error {
	var wait time.Duration
	for _, e := range files {
		if e.isLive() {
			return diag.Errorf("a table needs regular files, and '%s' is not one", e.name).Hintf("read a pipe with CREATE STREAM")
		}
		wait = max(wait, min(settleTime-time.Since(e.info.ModTime()), settleTime))
	}
	if !r.request.Follow {
		return nil
	}
	if name := r.emptied(files); name != "" {
		return diag.Errorf("'%s' is empty, and so taken to be half written", name).Hintf("to remove all rows, leave a header or a blank line in a file")
	}
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// emptied names a file that had some bytes and has none, or the path if there were rows and no byte is left.
func (r *tableReader) emptied(files []entry) string {
	hasBytes := func(e entry) bool { return e.info.Size() > 0 }
	for _, e := range files {
		if !hasBytes(e) && slices.ContainsFunc(r.read, func(old entry) bool { return old.path == e.path && hasBytes(old) }) {
			return e.name
		}
	}
	if r.hasRows && !slices.ContainsFunc(files, hasBytes) {
		return r.source.options.path
	}
	return ""
}

// decode lends the rows of some files to emit, in their order. It fails at the first bad one.
func (r *tableReader) decode(ctx context.Context, files []entry, emit func(*column.Batch) error) error {
	if r.source.options.format == debezium.Name {
		return r.decodeChanges(ctx, files, emit)
	}
	request := r.request
	request.Follow = false
	splits, _, _ := newFixedListing(newScan(r.source, request), files).Splits() // it has no errors
	out := column.NewBatch(column.Types(request.Fields))
	for _, split := range splits {
		if err := decodeSplit(ctx, split, out, emit); err != nil {
			return err
		}
	}
	return nil
}

func badTableRow(rows *column.Batch, fault column.Fault) error {
	return diag.From(stats.Place(rows, fault).Fatal()).Hintf("a table's file is taken whole or not at all, so correct this row")
}

func decodeSplit(ctx context.Context, split connector.Split, out *column.Batch, emit func(*column.Batch) error) error {
	cursor, err := split.Open(func() {})
	if err != nil {
		return err
	}
	defer cursor.Close()
	for ctx.Err() == nil {
		block, status, err := cursor.Next()
		if block != nil && err == nil {
			out.Reset()
			faults := block.Decode(out)
			if block.Release(); len(faults) > 0 {
				return badTableRow(out, faults[0])
			}
			err = emit(out)
		}
		if err != nil || status.State == connector.Ended {
			return err
		}
	}
	return ctx.Err()
}
