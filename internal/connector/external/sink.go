package external

import (
	"context"
	"slices"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/sink"
	"stsql/internal/sink/spool"
)

// Progress is the record that a server keeps of a job. The zero value is no record.
type Progress struct {
	// Writer is the random name of the one writer that may go on.
	Writer string
	// Part is the number of the last Part whose rows are in the table.
	Part int64
}

// Connection is one job's way to write to a remote table. Making one costs no network. One goroutine
// uses it at a time, and its errors are diag.Passing if they are worth another try.
type Connection interface {
	// Claim checks that the table can be written to, and makes writer the record's Writer. A new record has Part 0.
	Claim(ctx context.Context, writer string) error
	// Progress reads the record.
	Progress(ctx context.Context) (Progress, error)
	// Apply makes the changes and sets the record's Part, both or neither, provided that the record is still from.
	Apply(ctx context.Context, from Progress, part int64, changes Changes) (applied bool, err error)
	// Forget deletes the record, provided that it is still from.
	Forget(ctx context.Context, from Progress) error
	// Close lets go of the network until the next Claim.
	Close()
	// Place says where the record's Part is, for a user who has to look at it.
	Place() string
}

// Sink writes to a remote table exactly once.
type Sink struct {
	Server  Server
	Layout  Layout
	Connect func(request sink.Request) Connection
	// CheckKeys, if set, refuses keys that the server cannot take. They have no NULL.
	CheckKeys func(keys []*column.Vector, rows int) error
}

// Open implements sink.Sink.
func (s *Sink) Open(ctx context.Context, request sink.Request) (sink.Writer, error) {
	w, err := spool.Open(ctx, request, &target{Sink: s, connection: s.Connect(request)})
	if err != nil {
		return nil, err
	}
	return keyedWriter{w, s}, nil
}

// keyedWriter refuses a row with an impossible key before it is stored, and so bound to be published.
type keyedWriter struct {
	sink.Writer
	sink *Sink
}

func (w keyedWriter) Write(b *column.Batch) error {
	layout := w.sink.Layout
	keys := column.Pick(nil, b.Columns, layout.Key)
	for i, v := range keys {
		if slices.Contains(v.Nulls[:min(len(v.Nulls), b.Rows)], true) {
			return diag.Errorf("%s: a row has NULL for %s, which is in the primary key", w.sink.Server.Describe(), layout.Fields[layout.Key[i]].Name).
				Hintf("leave such rows out with WHERE, or give them a key with COALESCE")
		}
	}
	if w.sink.CheckKeys != nil {
		if err := w.sink.CheckKeys(keys, b.Rows); err != nil {
			return err
		}
	}
	return w.Writer.Write(b)
}
