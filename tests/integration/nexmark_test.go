//go:build integration

package integration

import (
	"testing"

	"stsql/bench/answer"
	"stsql/bench/engine"
	"stsql/bench/workload"
)

func TestNexmarkAgreesWithDuckDB(t *testing.T) {
	const (
		// 16 seconds of event time: windows of 10 close behind a lag of 4, and state expires, before the input ends.
		events = 160_000
		files  = 2
	)
	root, err := engine.Root(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	engines := map[string]engine.Engine{}
	for _, name := range []string{"duckdb", "stsql"} {
		if engines[name], err = engine.Open(t.Context(), name, root, t.TempDir()); err != nil {
			t.Fatal(err)
		}
	}
	data, err := workload.Nexmark(events, files, 1).Dataset(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}

	for _, query := range data.Queries {
		t.Run(query, func(t *testing.T) {
			t.Parallel()
			run := func(name string, data workload.Dataset) *answer.Answer {
				_, rows, err := engines[name].Run(t.Context(), engine.Job{Data: data, Query: query, Parallelism: files, Scratch: t.TempDir()})
				if err != nil {
					t.Fatal(err)
				}
				return rows
			}
			want := run("duckdb", data)
			if want.Len() == 0 {
				t.Error("the answer has no rows")
			}
			for _, wording := range []string{"stsql", "flink"} {
				if diff := answer.Diff("duckdb", want, "stsql", run("stsql", data.InWordingOf(wording))); diff != "" {
					t.Errorf("the answer to %s.sql differs; %s", wording, diff)
				}
			}
		})
	}
}
