// Package engine executes statements against a catalog. All front ends go through it.
package engine

import (
	"context"
	"io"
	"time"

	"stsql/catalog"
	"stsql/exec"
	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/expr"
	"stsql/internal/format"
	"stsql/internal/order"
	"stsql/parser/ast"
	"stsql/planner"
)

// Config is what a session is given by its front end.
type Config struct {
	// Stdin is what FROM stdin reads. It is nil if standard input is not available as data.
	Stdin io.Reader
	// Clock is what now() reads. Nil is the system's.
	Clock clock.Clock
	// Dir is where relative paths start. Empty is the working directory.
	Dir string
	// AfterStep, if set, is asked after each step for a new parallelism, to which the query's
	// state is then moved. It lets tests prove that every operator saves all that it needs.
	AfterStep func(parallelism int) int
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

// Output takes what a statement gives. A statement with no result calls neither Rows nor Text.
type Output interface {
	// Rows starts a result.
	Rows(result Result) format.Writer
	// Text takes a result that is lines to print as they are.
	Text(text string) error
	Warn(message string)
}

// Session is a catalog and its settings. One goroutine may use it at a time.
type Session struct {
	config   Config
	settings settings
	catalog  *catalog.Catalog
	sources  *sources
}

// New returns a session with no streams.
func New(config Config) *Session {
	if config.Clock == nil {
		config.Clock = clock.System{}
	}
	s := &Session{config: config, settings: defaultSettings(), catalog: catalog.New()}
	s.sources = newSources(config.Stdin, &s.settings)
	return s
}

// SetDir changes where the relative paths of later statements start.
func (s *Session) SetDir(dir string) { s.config.Dir = dir }

// Execute runs a statement. It returns the context's error if that ends first, and the error of
// a writer as it is.
func (s *Session) Execute(ctx context.Context, statement ast.Statement, out Output) (err error) {
	defer s.sources.keepOnly(s.catalog)
	defer diag.Recover(&err)
	switch statement := statement.(type) {
	case *ast.Query:
		plan, err := planner.Query(s.environment(ctx), statement)
		if err != nil {
			return cancelledOr(ctx, err)
		}
		return s.run(ctx, plan, out.Rows(Result{Fields: plan.Fields, Zone: s.settings.zone}), out)
	case *ast.Insert:
		err = s.insert(ctx, statement, out)
	case *ast.Copy:
		err = s.copy(ctx, statement, out)
	case *ast.Explain:
		err = s.explain(ctx, statement, out)
	case *ast.CreateStream:
		err = diag.Locate(s.createStream(ctx, statement), statement.Pos)
	case *ast.CreateView:
		err = diag.Locate(s.createView(ctx, statement), statement.Pos)
	case *ast.Drop:
		err = diag.Locate(s.drop(statement), statement.Name.Pos)
	case *ast.Set:
		err = diag.Locate(s.Set(statement.Option.Name.Text, statement.Option.Value), statement.Option.Name.Pos)
	case *ast.Show:
		err = s.show(statement, out)
	case *ast.ShowCreate:
		err = s.showCreate(statement, out)
	case *ast.Describe:
		err = s.describe(ctx, statement, out)
	default:
		err = diag.At(statement.Position(), "this statement is not supported yet")
	}
	return cancelledOr(ctx, err)
}

func cancelledOr(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func (s *Session) environment(ctx context.Context) planner.Environment {
	return planner.Environment{
		Catalog: s.catalog, Sources: s.sources.during(ctx), Dir: s.config.Dir, SkipsErrors: s.settings.onError == "skip",
		Expr: expr.Env{Zone: s.settings.zone, Now: s.config.Clock.Now().UnixMicro()},
	}
}

// run writes a plan's result to rows and its warnings to out.
func (s *Session) run(ctx context.Context, plan *planner.Plan, rows format.Writer, out Output) error {
	for _, warning := range plan.Warnings {
		out.Warn(warning)
	}
	config := exec.Config{Parallelism: s.settings.parallelism, BatchRows: s.settings.batchSize, Zone: s.settings.zone}
	job, err := exec.Start(ctx, plan, config, rows)
	if err != nil {
		return err
	}
	defer job.Close()
	for done := false; !done; {
		if done, err = job.Step(); err == nil && !done && s.config.AfterStep != nil {
			err = job.Rescale(s.config.AfterStep(job.Parallelism))
		}
		if err != nil {
			return err
		}
	}
	if err := rows.Close(); err != nil {
		return err
	}
	for _, warning := range job.Warnings() {
		out.Warn(diag.Printable(warning))
	}
	return nil
}
