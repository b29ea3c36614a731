package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"stsql/bench/answer"
)

type duckDB struct {
	binary, version string
}

func openDuckDB(ctx context.Context, binary string) (Engine, error) {
	if _, err := os.Stat(binary); err != nil {
		return nil, notInstalled("duckdb")
	}
	banner, err := output(ctx, binary, "--version")
	if err != nil {
		return nil, err
	}
	release, _, _ := strings.Cut(strings.TrimPrefix(banner, "v"), " ")
	return duckDB{binary: binary, version: "DuckDB " + release}, nil
}

func (e duckDB) Name() string    { return "duckdb" }
func (e duckDB) Version() string { return e.version }

func (e duckDB) Run(ctx context.Context, job Job) (Cost, *answer.Answer, error) {
	statements, query, err := job.Data.SQL(e.Name(), job.Query)
	if err != nil {
		return Cost{}, nil, err
	}
	statements = append(statements,
		fmt.Sprintf("SET threads = %d", job.Parallelism),
		// COPY is DuckDB's fast way out; its shell prints rows on one thread.
		fmt.Sprintf("COPY (%s) TO 'answer.csv' (HEADER false)", query))
	// An empty -init file stands in for the user's own start-up settings.
	cost, _, err := measure(ctx, job.Scratch, nil, e.binary, "-init", os.DevNull, "-c", strings.Join(statements, ";\n"))
	if err != nil {
		return Cost{}, nil, err
	}
	rows, err := job.readAnswer(job.Data.Traits(e.Name(), job.Query).Result, false, filepath.Join(job.Scratch, "answer.csv"))
	return cost, rows, err
}
