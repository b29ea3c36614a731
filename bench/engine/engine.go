// Package engine runs a workload's query on stsql, DuckDB or Flink, each time in
// a fresh process, and measures what it cost. It is not public API.
package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"stsql/bench/answer"
	"stsql/bench/workload"
)

// Names lists the engines that Open knows.
var Names = []string{"stsql", "duckdb", "flink"}

// Profile is where the checkout has the profile that guides a build of stsql. Were it called
// default.pgo, every run of the tests would compile all packages a second time.
const Profile = "cmd/stsql/cpu.pgo"

// ErrNotInstalled is wrapped by Open's error when an engine's files are missing.
var ErrNotInstalled = errors.New("not installed")

// ErrUnsupported is wrapped by Run's error when the workload says that the engine cannot run the query.
var ErrUnsupported = errors.New("unsupported")

// An Engine runs queries.
type Engine interface {
	// Name is the engine's entry in Names, which is also its SQL dialect.
	Name() string
	// Version names the product and its release.
	Version() string
	// Run runs the job to its end. The answer is nil if it was discarded or is unfinished.
	Run(ctx context.Context, job Job) (Cost, *answer.Answer, error)
}

// A Job is one run of one query.
type Job struct {
	Data        workload.Dataset
	Query       string
	Parallelism int
	// Scratch is an empty folder for the run's files. The caller removes it.
	Scratch string
	// Limit, if set, is the time after which Flink's job is given up.
	Limit time.Duration
	// Discard says that no one will read the answer. Flink then writes none, unless the query is about writing files.
	Discard bool
}

// Cost is what a run took.
type Cost struct {
	Wall, CPU time.Duration
	// PeakBytes is the largest resident size of the engine's process.
	PeakBytes int64
	// Checkpoints is how many of a job's checkpoints published rows.
	Checkpoints int64
	// Unfinished says that the run was given up at its limit, so a whole one costs more.
	Unfinished bool
}

// Open readies the named engine from the checkout at root. What it has to
// compile goes into buildDir, which must last as long as the engine is used. Flags are for the build of stsql.
func Open(ctx context.Context, name, root, buildDir string, flags ...string) (Engine, error) {
	tools := filepath.Join(root, ".cache", "tools")
	switch name {
	case "stsql":
		return buildStsql(ctx, root, buildDir, flags)
	case "duckdb":
		return openDuckDB(ctx, filepath.Join(tools, "duckdb", "bin", "duckdb"))
	case "flink":
		return openFlink(ctx, tools, buildDir)
	}
	return nil, fmt.Errorf("unknown engine %q; choose from %v", name, Names)
}

// Build compiles a command of the checkout at root into buildDir, and returns the program's path.
func Build(ctx context.Context, root, pkg, buildDir string, flags ...string) (string, error) {
	binary := filepath.Join(buildDir, filepath.Base(pkg))
	_, err := output(ctx, "go", slices.Concat([]string{"build", "-C", root, "-o", binary}, flags, []string{pkg})...)
	return binary, err
}

// Root returns the top folder of the checkout that holds the working directory.
func Root(ctx context.Context) (string, error) {
	return output(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "stsql")
}

func notInstalled(name string) error {
	return fmt.Errorf("%s is %w; run scripts/install-tools.sh %[1]s", name, ErrNotInstalled)
}

// filesIn returns the paths in a folder whose names match a pattern.
func filesIn(dir, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(dir), pattern) // only a bad pattern is an error
	for i, name := range paths {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}

// readAnswer gathers the rows of the given CSV files.
func (job Job) readAnswer(form answer.Form, header bool, paths ...string) (*answer.Answer, error) {
	if job.Discard {
		return nil, nil
	}
	rows := new(answer.Answer)
	for _, path := range paths {
		f, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		if err := errors.Join(rows.ReadCSV(f, form, header), f.Close()); err != nil {
			return nil, fmt.Errorf("reading the answer: %w", err)
		}
	}
	return rows, nil
}
