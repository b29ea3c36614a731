// Package workload defines what the benchmark runs: seeded data, and the same
// queries in each engine's SQL. It is not public API.
package workload

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A Workload is a data set with the queries to run on it.
type Workload struct {
	// Key names the data: workloads with equal keys generate equal bytes.
	Key string
	// Title describes the data to the reader of a report.
	Title string
	// Files is the number of files in each stream.
	Files int
	// Queries are the names of the queries, in their usual order.
	Queries []string

	spelling Spelling
	scripts  map[string]script // by dialect
	generate func(ctx context.Context, dir string) error
}

// fromGenerator returns a workload for stsql alone. Its script reads $ROWS rows from the generator, so it has no files.
func fromGenerator(title string, rows int, text string) Workload {
	s := parseScript(strings.ReplaceAll(text, "$ROWS", strconv.Itoa(rows)))
	return Workload{Title: title, Queries: s.names, scripts: map[string]script{"stsql": s}}
}

// A Dataset is a workload whose files are on disk.
type Dataset struct {
	Workload
	// Dir holds one folder for each stream.
	Dir string
	// Broker, if set, is read in place of Dir. It has a topic for each stream.
	Broker string
}

// Dataset returns the workload's data from under cache, generating it if it is not there.
func (w Workload) Dataset(ctx context.Context, cache string) (Dataset, error) {
	data := Dataset{Workload: w, Dir: filepath.Join(cache, w.Key)}
	if _, err := os.Stat(data.Dir); err == nil {
		return data, nil
	}
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return Dataset{}, err
	}
	// The folder gets its name last, so half-written data is never taken for a cache hit.
	partial, err := os.MkdirTemp(cache, "partial-")
	if err != nil {
		return Dataset{}, err
	}
	defer os.RemoveAll(partial)
	if err := w.generate(ctx, partial); err != nil {
		return Dataset{}, fmt.Errorf("generating %s: %w", w.Key, err)
	}
	return data, os.Rename(partial, data.Dir)
}

// SQL returns, in the given dialect, the statements that declare the data's
// streams and the named query. None of them ends in a semicolon.
func (d Dataset) SQL(dialect, name string) (setup []string, query string, err error) {
	s := d.scripts[dialect]
	query, ok := s.queries[name]
	if !ok {
		return nil, "", fmt.Errorf("the workload has no query %q for %s", name, dialect)
	}
	for _, statement := range s.setup {
		setup = append(setup, d.bind(dialect, statement))
	}
	return setup, query, nil
}

// Traits returns what a dialect's script says about a query.
func (w Workload) Traits(dialect, query string) Traits { return w.scripts[dialect].traits[query] }

// Settings returns the "name = value" lines with which a dialect's script configures its engine.
func (w Workload) Settings(dialect string) []string { return w.scripts[dialect].settings }

// InWordingOf returns the data set with another dialect's queries in place of stsql's own.
func (d Dataset) InWordingOf(dialect string) Dataset {
	s := d.scripts["stsql"]
	s.queries = d.scripts[dialect].queries
	d.scripts = maps.Clone(d.scripts)
	d.scripts["stsql"] = s
	return d
}

// EscapePath makes a path fit to stand inside an SQL string literal.
func EscapePath(path string) string {
	return strings.ReplaceAll(filepath.ToSlash(path), "'", "''")
}
