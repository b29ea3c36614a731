//go:build integration

// Package integration tests stsql against other programs. Run it with
// scripts/integration.sh, which installs them; a missing one is a failure.
package integration

import (
	"testing"

	"stsql/bench/engine"
	"stsql/bench/race"
	"stsql/bench/workload"
)

func TestOrderQueriesAgreeWithDuckDBAndFlink(t *testing.T) {
	const (
		// Over four minutes of event time: windows close and join state expires before the input ends.
		orders = 250_000
		files  = 2
	)
	root, err := engine.Root(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var entrants []race.Entrant
	// DuckDB goes first so that its batch answer is the reference.
	for _, name := range []string{"duckdb", "stsql", "flink"} {
		e, err := engine.Open(t.Context(), name, root, t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		entrants = append(entrants, race.Entrant{Engine: e, Parallelism: files})
	}
	data, err := workload.Orders(orders, files, 1).Dataset(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}

	for _, query := range data.Queries {
		t.Run(query, func(t *testing.T) {
			// Flink takes long to start, and TestPipelinesOnFlink compares all the queries. One shows that the benchmark can drive it.
			engines := 2
			if query == "tumble" {
				engines = 3
			}
			outcome, err := race.Run(t.Context(), data, query, entrants[:engines], 1)
			if err != nil {
				t.Fatal(err)
			}
			for _, r := range outcome.Results {
				if r.Rows == 0 {
					t.Errorf("%s returned no rows", r.Entrant)
				}
				if r.Mismatch != "" {
					t.Errorf("answers differ; %s", r.Mismatch)
				}
			}
		})
	}
}
