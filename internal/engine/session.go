// Package engine executes statements against a catalog. All front ends go through it.
package engine

import (
	"cmp"
	"context"
	"io"
	"sync/atomic"
	"time"

	"stsql/catalog"
	"stsql/exec"
	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/connector/file"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/internal/format"
	"stsql/internal/help"
	"stsql/internal/order"
	"stsql/internal/vfs"
	"stsql/parser"
	"stsql/parser/ast"
	"stsql/planner"
)

// Config is what a session is given by its front end.
type Config struct {
	// Stdin is what FROM stdin reads. It is nil if standard input is not available as data.
	Stdin io.Reader
	// Clock gives now(), processing time and idleness. Nil is the system's.
	Clock clock.Clock
	// Dir is where relative paths start. Empty is the working directory.
	Dir string
	// Data is the folder in which objects and jobs last. If it is empty they are all in memory.
	Data string
	// DataFS has that folder, and OutputFS the files that jobs write. Nil is the system's.
	DataFS, OutputFS vfs.FS
	// Driver, if set, reads the tables in servers in place of the real ones. It is for tests.
	Driver Driver
	// Confinement is what network clients, and the objects that they have made, may reach. Nil is everything.
	Confinement *Confinement
	// Settings are made before any job starts.
	Settings map[string]string
	// StopsWhenCaughtUp ends a query with EMIT once it has read all that there is, as if by Ctrl-C.
	// It is for tests, in which nothing could add rows while the query runs.
	StopsWhenCaughtUp bool
	// AfterStep and AlwaysJournals are those of exec.Config, for all queries and jobs.
	AfterStep      func(parallelism int) int
	AlwaysJournals bool
}

// Result describes the rows that a statement gives.
type Result struct {
	Fields []column.Field
	Zone   *time.Location
	// Continuous says that the query has EMIT, and so may never end.
	Continuous bool
	// EndsWithFiles says that it has EMIT, but reads only files that are not followed.
	EndsWithFiles bool
	// Updating says that the first column is op, and that a row in which it is '-' takes back an
	// equal one in which it was '+'. Whenever the writer is flushed, the rows so far add up to a table.
	Updating bool
	// Order is how that table is best sorted, by places in Fields. It may be empty.
	Order []order.Key
}

// Output takes what a statement gives. A statement with no result calls neither Rows nor Text,
// and SOURCE may give several results.
type Output interface {
	// Rows starts a result.
	Rows(result Result) format.Writer
	// Text takes a result that is lines to print as they are.
	Text(text string) error
	Warn(message string)
}

// Session runs the statements of one client, and has its settings. One goroutine may use it at a time.
type Session struct {
	*database
	settings settings
	scripts  Scripts
	stdin    *file.Input
	// isAttached says that the session is not the one that opened the database.
	isAttached, isConfined bool

	// These are the session's own copy of the definitions that it has seen.
	seen    *definitions
	catalog *catalog.Catalog
	records map[string]*record // by name, in lower case
	sources *sources
	jobs    jobs

	running atomic.Pointer[foreground]
	written int64
}

// Client describes who a further session is for.
type Client struct {
	// IsConfined holds the session to the database's Confinement.
	IsConfined bool
	// Stdin is as in Config.
	Stdin io.Reader
}

// Attach returns another session of the same database, which starts with the settings of this one.
// It needs no closing, but must be idle when the first is closed. While s is idle, any goroutine may call Attach.
func (s *Session) Attach(client Client) *Session {
	other := &Session{
		database: s.database, settings: s.settings, scripts: Scripts{Dir: s.scripts.Dir}, stdin: newStdin(client.Stdin),
		isAttached: true, isConfined: s.isConfined,
	}
	if client.IsConfined && !s.isConfined {
		other.confine()
	}
	return other
}

// SetDir changes where the relative paths of later statements start.
func (s *Session) SetDir(dir string) { s.scripts.Dir = dir }

// Written returns how many rows the last statement has inserted, deleted or copied.
func (s *Session) Written() int64 { return s.written }

// Run parses a statement and executes it.
func (s *Session) Run(ctx context.Context, text parser.Text, out Output) error {
	statement, err := parser.Parse(text)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	return s.Execute(ctx, statement, out)
}

// Execute runs a statement. It returns the context's error if that ends first, and the error of
// a writer as it is.
func (s *Session) Execute(ctx context.Context, statement ast.Statement, out Output) error {
	return s.statement(ctx, out, func() error { return s.execute(ctx, statement, out) })
}

// statement does what comes before and after the work of each.
func (s *Session) statement(ctx context.Context, out Output, work func() error) (err error) {
	if s.store == nil {
		return diag.Errorf("the session is closed")
	}
	defer func() { s.sources.endStatement(s.catalog) }()
	defer diag.Recover(&err)
	s.refresh()
	s.tidyIfDue(ctx, out.Warn)
	s.written = 0
	err = work()
	s.jobs.endStatement(out)
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func (s *Session) execute(ctx context.Context, statement ast.Statement, out Output) error {
	switch statement := statement.(type) {
	case *ast.Query:
		return s.query(ctx, statement, out)
	case *ast.Insert:
		return s.insert(ctx, statement, out)
	case *ast.Delete:
		return s.delete(ctx, statement, out)
	case *ast.Copy:
		return s.copy(ctx, statement, out)
	case *ast.CopyFrom:
		return diag.At(statement.Pos, "COPY FROM STDIN is for the clients of a server").Hintf("write INSERT INTO %s SELECT * FROM stdin", statement.Target.Text).OfKind(diag.Unsupported)
	case *ast.Explain:
		return s.explain(ctx, statement, out)
	case *ast.CreateStream:
		return diag.Locate(s.changing(ctx, func() error { return s.createStream(ctx, statement) }), statement.Pos)
	case *ast.CreateTable:
		return diag.Locate(s.changing(ctx, func() error { return s.createTable(ctx, statement) }), statement.Pos)
	case *ast.CreateView:
		return diag.Locate(s.changing(ctx, func() error { return s.createView(ctx, statement) }), statement.Pos)
	case *ast.CreateMaterializedView:
		return diag.Locate(s.createMaterializedView(ctx, statement, out), statement.Pos)
	case *ast.CreateJob:
		return diag.Locate(s.createJob(ctx, statement, out), statement.Pos)
	case *ast.Drop:
		return diag.Locate(s.drop(ctx, statement, out), statement.Name.Pos)
	case *ast.JobCommand:
		return s.jobCommand(ctx, statement, out)
	case *ast.AdvanceWatermark:
		return s.advanceWatermark(ctx, statement, out)
	case *ast.AdvanceClock:
		return s.advanceClock(ctx, statement, out)
	case *ast.Restart:
		return diag.Locate(s.Restart(ctx), statement.Pos)
	case *ast.Source:
		return s.source(ctx, statement, out)
	case *ast.Set:
		return diag.Locate(s.Set(statement.Option.Name.Text, statement.Option.Value), statement.Option.Name.Pos)
	case *ast.Show:
		return s.show(statement, out)
	case *ast.ShowTopics:
		return diag.Locate(s.showTopics(ctx, statement, out), statement.Pos)
	case *ast.ShowCreate:
		return s.showCreate(statement, out)
	case *ast.Describe:
		return s.describe(ctx, statement, out)
	case *ast.Help:
		text, err := help.Text(statement.Topic)
		if err != nil {
			return diag.Locate(err, statement.Pos)
		}
		return out.Text(text)
	}
	return diag.At(statement.Position(), "this statement is not supported yet")
}

// environment is that of a statement in the foreground.
func (s *Session) environment(ctx context.Context) planner.Environment {
	return s.environmentWith(ctx, s.settings)
}

func (s *Session) environmentWith(ctx context.Context, with settings) planner.Environment {
	return planner.Environment{
		Catalog: s.catalog, Sources: s.sources.during(ctx, with), Origin: s.origin(), SkipsErrors: with.onError == "skip", StateTTL: with.stateTTL,
		Expr: expr.Env{Zone: with.zone, Now: s.config.Clock.Now().UnixMicro()},
	}
}

func (s *Session) origin() catalog.Origin {
	return catalog.Origin{Dir: s.scripts.Dir, IsConfined: s.isConfined}
}

func (s *Session) execConfig(with settings) exec.Config {
	return exec.Config{
		Parallelism: with.parallelism, BatchRows: with.batchSize, Zone: with.zone, Clock: s.config.Clock, AfterStep: s.config.AfterStep,
		MemoryLimit: with.memoryLimit, AlwaysJournals: s.config.AlwaysJournals,
	}
}
