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
	"time"

	"stsql/bench/answer"
	"stsql/bench/workload"
)

// Names lists the engines that Open knows.
var Names = []string{"stsql", "duckdb", "flink"}

// ErrNotInstalled is wrapped by Open's error when an engine's files are missing.
var ErrNotInstalled = errors.New("not installed")

// An Engine runs queries.
type Engine interface {
	// Name is the engine's entry in Names, which is also its SQL dialect.
	Name() string
	// Version names the product and its release.
	Version() string
	// Run runs the job to its end.
	Run(ctx context.Context, job Job) (Cost, *answer.Answer, error)
}

// A Job is one run of one query.
type Job struct {
	Data        workload.Dataset
	Query       string
	Parallelism int
	// Scratch is an empty folder for the run's files. The caller removes it.
	Scratch string
}

// Cost is what a run took.
type Cost struct {
	Wall, CPU time.Duration
	// PeakBytes is the largest resident size of the engine's process.
	PeakBytes int64
	// Checkpoints is how many of a job's checkpoints published rows.
	Checkpoints int64
}

// Open readies the named engine from the checkout at root. What it has to
// compile goes into buildDir, which must last as long as the engine is used.
func Open(ctx context.Context, name, root, buildDir string) (Engine, error) {
	tools := filepath.Join(root, ".cache", "tools")
	switch name {
	case "stsql":
		return buildStsql(ctx, root, buildDir)
	case "duckdb":
		return openDuckDB(ctx, filepath.Join(tools, "duckdb", "bin", "duckdb"))
	case "flink":
		return openFlink(ctx, tools, buildDir)
	}
	return nil, fmt.Errorf("unknown engine %q; choose from %v", name, Names)
}

// Build compiles a command of the checkout at root into buildDir, and returns the program's path.
func Build(ctx context.Context, root, pkg, buildDir string) (string, error) {
	binary := filepath.Join(buildDir, filepath.Base(pkg))
	_, err := output(ctx, "go", "build", "-C", root, "-o", binary, pkg)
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
func readAnswer(header bool, paths ...string) (*answer.Answer, error) {
	rows := new(answer.Answer)
	for _, path := range paths {
		f, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		if err := errors.Join(rows.ReadCSV(f, header), f.Close()); err != nil {
			return nil, fmt.Errorf("reading the answer: %w", err)
		}
	}
	return rows, nil
}
