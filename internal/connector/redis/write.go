package redis

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	driver "github.com/redis/go-redis/v9"

	"stsql/internal/column"
	"stsql/internal/connector/external"
	"stsql/internal/diag"
	"stsql/internal/sink"
)

// writer is an external.Connection. Each Apply is one MULTI, under a WATCH of the progress.
type writer struct {
	*remote
	progress, job string
	conn          *driver.Client // from Claim to Close
}

// NewSink is New for writing.
func NewSink(options map[string]string, layout external.Layout) (sink.Sink, error) {
	remote, err := newRemote(options, layout)
	if err != nil {
		return nil, err
	}
	return &external.Sink{
		Server: remote.server, Layout: layout, CheckKeys: remote.pattern.check,
		Connect: func(request sink.Request) external.Connection {
			return &writer{remote: remote, progress: progressPrefix + request.ID, job: request.Name}
		},
	}, nil
}

func (w *writer) Place() string { return "the field part of the hash " + w.progress }

func (w *writer) Close() { _ = w.conn.Close() }

func (w *writer) Claim(ctx context.Context, writer string) error {
	w.conn = w.client()
	return w.attempt(ctx, w.conn, func() error {
		pipe := w.conn.TxPipeline()
		pipe.HSet(ctx, w.progress, "job", w.job, "writer", writer)
		pipe.HSetNX(ctx, w.progress, "part", 0)
		return commit(ctx, pipe)
	})
}

func (w *writer) Progress(ctx context.Context) (p external.Progress, err error) {
	err = w.attempt(ctx, w.conn, func() (err error) {
		p, err = w.progressOf(w.conn.HGetAll(ctx, w.progress))
		return err
	})
	return p, err
}

func (w *writer) progressOf(answer *driver.MapStringStringCmd) (external.Progress, error) {
	hash, err := answer.Result()
	if err != nil || len(hash) == 0 {
		return external.Progress{}, err
	}
	part, err := strconv.ParseInt(hash["part"], 10, 64)
	if err != nil {
		return external.Progress{}, diag.Errorf("%s: %s is %s, not a number", w.server.Describe(), w.Place(), diag.Quote(hash["part"]))
	}
	return external.Progress{Writer: hash["writer"], Part: part}, nil
}

// transact commits what queue adds to a MULTI, provided that the progress is still from.
func (w *writer) transact(ctx context.Context, from external.Progress, queue func(*driver.Tx, driver.Pipeliner) error) (done bool, err error) {
	err = w.attempt(ctx, w.conn, func() error {
		return w.conn.Watch(ctx, func(tx *driver.Tx) error {
			if found, err := w.progressOf(tx.HGetAll(ctx, w.progress)); err != nil || found != from {
				return err
			}
			pipe := tx.TxPipeline()
			if err := queue(tx, pipe); err != nil {
				return err
			}
			err := commit(ctx, pipe)
			if done = err == nil; errors.Is(err, driver.TxFailedErr) {
				return nil
			}
			return err
		}, w.progress)
	})
	return done, err
}

// commit runs a MULTI. If the server refuses a command as it is queued, the error is that one's, since EXEC's then gives no reason.
func commit(ctx context.Context, pipe driver.Pipeliner) error {
	commands, err := pipe.Exec(ctx)
	for _, command := range commands {
		if cause := command.Err(); cause != nil && !driver.HasErrorPrefix(cause, "EXECABORT") {
			return cause
		}
	}
	return err
}

func (w *writer) Forget(ctx context.Context, from external.Progress) error {
	_, err := w.transact(ctx, from, func(_ *driver.Tx, pipe driver.Pipeliner) error { return pipe.Del(ctx, w.progress).Err() })
	return err
}

func (w *writer) Apply(ctx context.Context, from external.Progress, part int64, changes external.Changes) (bool, error) {
	keys := column.Pick(nil, changes.Rows.Columns, w.layout.Key)
	var names []string
	for _, row := range slices.Concat(changes.Deletes, changes.Upserts) {
		name, _ := w.pattern.name(keys, int(row))
		names = append(names, name)
	}
	var advance *driver.IntCmd
	done, err := w.transact(ctx, from, func(tx *driver.Tx, pipe driver.Pipeliner) error {
		spellings, err := w.inspect(ctx, tx.Pipeline(), names)
		if err != nil {
			return err
		}
		for _, name := range names[:len(changes.Deletes)] {
			pipe.Del(ctx, name)
		}
		for i, row := range changes.Upserts {
			at := len(changes.Deletes) + i
			w.upsert(ctx, pipe, names[at], spellings[at], changes.Rows, int(row))
		}
		advance = pipe.HSet(ctx, w.progress, "part", part)
		return nil
	})
	if err != nil && advance != nil && advance.Err() == nil {
		return false, w.takeBack(ctx, from, part, err)
	}
	return done, err
}

// takeBack is for a MULTI that has run although a command in it failed, as when a name has changed its type since
// inspect. Redis undoes nothing, so the progress is set back for the whole part to be written again. A WATCH of
// every name would avoid this, but takes quadratic time in the server, and fails whenever another client sets a field.
func (w *writer) takeBack(ctx context.Context, from external.Progress, part int64, cause error) error {
	done, err := w.transact(ctx, external.Progress{Writer: from.Writer, Part: part}, func(_ *driver.Tx, pipe driver.Pipeliner) error {
		return pipe.HSet(ctx, w.progress, "part", from.Part).Err()
	})
	if err != nil || !done {
		return diag.From(cause).Hintf("only some rows are written; for a job to write the rest, set %s to %d and RESUME JOB", w.Place(), from.Part)
	}
	return diag.Passing(cause)
}

// inspect returns the otherSpellings in each hash. It refuses names that hold something else, since MULTI would fail
// for just those, and go on with the rest.
func (w *writer) inspect(ctx context.Context, pipe driver.Pipeliner, names []string) (spellings [][]string, err error) {
	for some := range slices.Chunk(names, scanCount) {
		for _, name := range some {
			pipe.HKeys(ctx, name)
		}
		answers, err := pipe.Exec(ctx)
		if i := slices.IndexFunc(answers, func(answer driver.Cmder) bool { return isWrongType(answer.Err()) }); i >= 0 {
			return nil, w.notAHash(some[i])
		} else if err != nil {
			return nil, err
		}
		for _, answer := range answers {
			spellings = append(spellings, w.otherSpellings(answer.(*driver.StringSliceCmd).Val()))
		}
	}
	return spellings, nil
}

// otherSpellings returns those of a hash's fields that have a column's name in another case.
func (w *writer) otherSpellings(fields []string) (spellings []string) {
	for _, name := range fields {
		if slices.ContainsFunc(w.layout.Fields, func(f column.Field) bool { return f.Name != name && strings.EqualFold(f.Name, name) }) {
			spellings = append(spellings, name)
		}
	}
	return spellings
}

// upsert sets the key's columns too, since a hash with no field does not exist.
func (w *writer) upsert(ctx context.Context, pipe driver.Pipeliner, name string, spellings []string, rows *column.Batch, row int) {
	var pairs []any
	var nulls []string
	for i, field := range w.layout.Fields {
		if v := rows.Columns[i]; !v.IsNull(row) {
			pairs = append(pairs, field.Name, external.Text(v, row))
			continue
		}
		nulls = append(nulls, field.Name)
		for _, spelling := range spellings {
			if strings.EqualFold(spelling, field.Name) { // or it would be read in place of the NULL
				nulls = append(nulls, spelling)
			}
		}
	}
	if pipe.HSet(ctx, name, pairs...); len(nulls) > 0 {
		pipe.HDel(ctx, name, nulls...)
	}
}
