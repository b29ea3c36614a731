package stsql

import (
	"context"
	"errors"
	"sync"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/parser"
	"stsql/parser/ast"
)

// ErrClosed is the error of a call on a DB that is closed, or that was closed while the call ran.
var ErrClosed = errors.New("the database is closed")

// DB is a set of streams, tables, views and running jobs.
type DB struct {
	mu sync.Mutex
	// first runs no statement. It has the settings with which each call starts, and is nil once the DB is closed.
	first   *engine.Session
	running map[*engine.Cursor]bool
}

// Result is what statements or an Append have done.
type Result struct {
	// Rows is how many rows were inserted, deleted or copied.
	Rows int64
	// Warnings tells of rows that were left out, of jobs that are stalled, and the like.
	Warnings []string
}

// Open opens the data folder dir, creating it if need be, and starts its jobs again. If dir is empty, all is in memory.
// Only one process can have a folder open.
func Open(dir string) (*DB, error) {
	first, err := engine.Open(engine.Config{Data: dir})
	if err != nil {
		return nil, err
	}
	return &DB{first: first, running: map[*engine.Cursor]bool{}}, nil
}

// Exec runs statements in order, and stops at the first error. It discards the rows of any query.
// A SET applies to all later calls. Once Exec has returned, the jobs downstream of what it wrote have published the effect.
func (db *DB) Exec(ctx context.Context, sql string, args ...any) (total Result, err error) {
	for _, text := range parser.Split(&diag.Source{Text: sql}) {
		statement, err := parse(text, args)
		if err != nil {
			return total, err
		}
		result, err := db.finish(ctx, db.executing(statement))
		if total.Warnings = append(total.Warnings, result.Warnings...); err != nil {
			return total, err
		}
		switch statement.(type) {
		case *ast.Insert, *ast.Delete, *ast.Copy:
			total.Rows += result.Rows
		}
	}
	return total, nil
}

// Query starts one statement that gives rows. The lines of a text, such as that of EXPLAIN, are rows of one column.
// The query ends with ctx. The rows must be closed, unless Next has returned false.
func (db *DB) Query(ctx context.Context, sql string, args ...any) (*Rows, error) {
	texts := parser.Split(&diag.Source{Text: sql})
	if len(texts) != 1 {
		return nil, diag.Errorf("Query takes one statement, not %d", len(texts))
	}
	statement, err := parse(texts[0], args)
	if err != nil {
		return nil, err
	}
	if _, isScript := statement.(*ast.Source); isScript {
		return nil, diag.Errorf("Query cannot run SOURCE, which may give several results").Hintf("use Exec")
	}
	cursor, err := db.start(ctx, db.executing(statement))
	if err != nil {
		return nil, err
	}
	rows := &Rows{db: db, cursor: cursor}
	for rows.fields == nil && rows.receive() {
	}
	if rows.err != nil {
		return nil, rows.err
	}
	return rows, nil
}

// Append adds rows to a stream or a table, all or none, as INSERT would but with no SQL to parse.
// Each row has a value for every column that is not computed.
func (db *DB) Append(ctx context.Context, name string, rows ...[]any) (Result, error) {
	return db.finish(ctx, func(ctx context.Context, session *engine.Session, out engine.Output) error {
		return session.Load(ctx, ast.Name{Text: name}, nil, out, func(fields []column.Field) (*column.Batch, error) {
			builder := convert.NewBuilder(fields, session.Zone())
			for _, row := range rows {
				if err := builder.AddRow(row...); err != nil {
					return nil, err
				}
			}
			return builder.Batch()
		})
	})
}

// Close ends the calls that are running, and stops the jobs after a last checkpoint.
// Its error says that output or the data folder could not be completed. Closing again does nothing.
func (db *DB) Close() error {
	db.mu.Lock()
	first, running := db.first, db.running
	db.first, db.running = nil, nil
	db.mu.Unlock()
	if first == nil {
		return nil
	}
	for cursor := range running {
		cursor.Stop(ErrClosed)
		_ = cursor.Close() // that error is its caller's
	}
	_, err := first.Shut()
	return err
}

func parse(text parser.Text, args []any) (ast.Statement, error) {
	arguments := make([]*ast.Argument, len(args))
	for i, arg := range args {
		a := new(ast.Argument)
		var err error
		if a.Text, a.Type, a.IsNull, err = convert.FromGo(arg); err != nil {
			return nil, diag.Errorf("argument $%d: %s", i+1, diag.From(err).Message)
		}
		arguments[i] = a
	}
	return parser.Parse(text, arguments...)
}

// call is work for a session of its own.
type call func(context.Context, *engine.Session, engine.Output) error

func (db *DB) executing(statement ast.Statement) call {
	return func(ctx context.Context, session *engine.Session, out engine.Output) error {
		switch statement.(type) {
		case *ast.Set, *ast.Source:
			defer db.keepSettings(session)
		}
		return session.Execute(ctx, statement, out)
	}
}

func (db *DB) keepSettings(from *engine.Session) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.first != nil {
		db.first.TakeSettings(from)
	}
}

func (db *DB) start(ctx context.Context, run call) (*engine.Cursor, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.first == nil {
		return nil, ErrClosed
	}
	session := db.first.Attach(engine.Client{})
	cursor := engine.Start(ctx, func(ctx context.Context, out engine.Output) error { return run(ctx, session, out) })
	db.running[cursor] = true
	return cursor, nil
}

func (db *DB) end(cursor *engine.Cursor) error {
	err := cursor.Close()
	db.mu.Lock()
	defer db.mu.Unlock()
	delete(db.running, cursor)
	return err
}

// finish runs a call to its end.
func (db *DB) finish(ctx context.Context, run call) (result Result, err error) {
	cursor, err := db.start(ctx, func(ctx context.Context, session *engine.Session, out engine.Output) error {
		defer func() { result.Rows = session.Written() }()
		return run(ctx, session, out)
	})
	if err != nil {
		return Result{}, err
	}
	for event := range cursor.Events {
		if event.Kind == engine.WarningArrives {
			result.Warnings = append(result.Warnings, event.Text)
		}
	}
	err = db.end(cursor)
	return result, err
}
