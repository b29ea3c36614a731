// Package engine executes statements against a catalog. All front ends go through it.
package engine

import (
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
	"stsql/internal/store"
	"stsql/internal/vfs"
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

// Session is a catalog, its jobs and its settings. One goroutine may use it at a time. It must be closed.
type Session struct {
	config   Config
	settings settings
	stdin    *file.Input
	// store is nil once the session is closed, or a RESTART has failed.
	store   *store.Store
	catalog *catalog.Catalog
	records map[string]*record // by name, in lower case
	sources *sources
	jobs    jobs
	// untidy says that tidy has work to do, which is not worth trying before tidyAt.
	untidy bool
	tidyAt time.Time
	// sourceDepth counts the SOURCE statements that are running.
	sourceDepth int
	running     atomic.Pointer[foreground]
}

// SetDir changes where the relative paths of later statements start.
func (s *Session) SetDir(dir string) { s.config.Dir = dir }

// Execute runs a statement. It returns the context's error if that ends first, and the error of
// a writer as it is.
func (s *Session) Execute(ctx context.Context, statement ast.Statement, out Output) (err error) {
	if s.store == nil {
		return diag.Errorf("the session is closed")
	}
	defer func() { s.sources.keepOnly(s.catalog) }()
	defer diag.Recover(&err)
	if s.untidy && !time.Now().Before(s.tidyAt) {
		s.tidy(ctx, out.Warn)
	}
	err = s.execute(ctx, statement, out)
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
	case *ast.Explain:
		return s.explain(ctx, statement, out)
	case *ast.CreateStream:
		return diag.Locate(s.createStream(ctx, statement), statement.Pos)
	case *ast.CreateTable:
		return diag.Locate(s.createTable(ctx, statement), statement.Pos)
	case *ast.CreateView:
		return diag.Locate(s.createView(ctx, statement), statement.Pos)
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
		Catalog: s.catalog, Sources: s.sources.during(ctx, with), Dir: s.config.Dir, SkipsErrors: with.onError == "skip", StateTTL: with.stateTTL,
		Expr: expr.Env{Zone: with.zone, Now: s.config.Clock.Now().UnixMicro()},
	}
}

func (s *Session) execConfig(with settings) exec.Config {
	return exec.Config{
		Parallelism: with.parallelism, BatchRows: with.batchSize, Zone: with.zone, Clock: s.config.Clock, AfterStep: s.config.AfterStep,
		MemoryLimit: with.memoryLimit, AlwaysJournals: s.config.AlwaysJournals,
	}
}
