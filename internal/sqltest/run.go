// Package sqltest runs scripts whose comments say what each statement must give.
// docs/testing.md describes the format.
package sqltest

import (
	"context"
	"fmt"
	"strings"
	"time"

	"stsql/internal/clock"
	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/vfs"
	"stsql/parser/ast"
)

var startOfTime = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

// Options say how to run a test.
type Options struct {
	// Settings are made before the first statement.
	Settings map[string]string
	// Update corrects missing and wrong rows in the text, where they would have been failures.
	Update bool
	// AllowUnchecked lets a query go without an expectation, as an example in a manual may.
	AllowUnchecked bool
	// Chaos runs a file that passes again in each of several other ways, which must all pass.
	Chaos bool
	// Driver is that of engine.Config.
	Driver engine.Driver
}

// Failure is one unmet or malformed expectation.
type Failure struct {
	Pos     diag.Pos
	Message string
}

func (f Failure) String() string {
	line, _ := f.Pos.LineColumn()
	return fmt.Sprintf("%s:%d: %s", diag.Printable(f.Pos.Source.Name), line, strings.ReplaceAll(f.Message, "\n", "\n    "))
}

// Result is the outcome of one script, which has passed if there are no failures.
type Result struct {
	Failures []Failure
	// Updated is the corrected text. It is empty if nothing was corrected.
	Updated string
}

// Run runs a script in a fresh session whose relative paths start at dir.
// An error means that the test could not be run, or was cancelled.
func Run(ctx context.Context, source *diag.Source, dir string, options Options) (Result, error) {
	steps, failures := readSteps(source)
	if len(failures) > 0 {
		return Result{Failures: failures}, nil
	}
	result, err := runSteps(ctx, source, steps, dir, options, variant{})
	if !options.Chaos || result.Updated != "" {
		return result, err
	}
	options.Update = false
	for _, v := range chaos {
		if err != nil || len(result.Failures) > 0 {
			break
		}
		result, err = runSteps(ctx, source, steps, dir, options, v)
		for i := range result.Failures {
			result.Failures[i].Message = "with " + v.name + ": " + result.Failures[i].Message
		}
	}
	return result, err
}

func runSteps(ctx context.Context, source *diag.Source, steps []step, dir string, options Options, v variant) (Result, error) {
	session, err := engine.Open(engine.Config{
		Clock: clock.NewManual(startOfTime), Dir: dir, Data: "data", DataFS: vfs.NewMem(), StopsWhenCaughtUp: true, Settings: v.over(options.Settings),
		Driver: options.Driver,
	})
	if err != nil {
		return Result{}, err
	}
	defer session.Close()
	var edits []edit
	var failures []Failure
	for i, s := range steps {
		if v.restarts {
			if err := restartJobs(ctx, session, i); err != nil {
				return Result{Failures: append(failures, Failure{s.pos(), "cannot restart: " + diag.From(err).Error()})}, ctx.Err()
			}
		}
		got := execute(ctx, session, s.text)
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		unmet := s.checkTexts(got)
		if problem := s.checkRows(got, options.AllowUnchecked); problem != "" {
			if options.Update && got.hasResult {
				edits = append(edits, s.correction(got))
			} else {
				failures = append(failures, Failure{s.pos(), problem})
			}
		}
		failures = append(failures, unmet...)
		// Later statements may build on one that is not a query, and would fail only because it did.
		if _, isQuery := got.statement.(*ast.Query); !isQuery && got.err != nil && len(unmet) > 0 {
			break
		}
	}
	return Result{Failures: failures, Updated: applyEdits(source.Text, edits)}, nil
}
