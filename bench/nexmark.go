package main

import (
	"context"
	"errors"
	"log"
	"os"
	"slices"

	"stsql/bench/race"
	"stsql/bench/report"
	"stsql/bench/workload"
)

// runNexmark races the engines on each query of Nexmark. It is long, so it shows each row as it
// comes, goes on after a failure, and prints what it has if it is interrupted.
func runNexmark(ctx context.Context, o options, b bench) error {
	data, err := prepare(ctx, b.root, workload.Nexmark(o.events, o.files, o.seed))
	if err != nil {
		return err
	}
	// Flink's rows go to its blackhole, as in the benchmark, so only DuckDB has answers to compare with.
	compare := slices.Contains(o.engines, "duckdb")
	entrants := entrantsOf(b.engines, o.parallelism)
	for i, e := range entrants {
		entrants[i].Limit, entrants[i].Discard = o.limit, !compare || e.Engine.Name() == "flink"
	}

	var outcomes []race.Outcome
	var errs []error
	report.RivalsHeader(os.Stderr, entrants)
	for _, query := range o.queries {
		outcome, err := race.Run(ctx, data, query, entrants, o.runs)
		errs = append(errs, err)
		if ctx.Err() != nil {
			break
		}
		if err != nil {
			log.Print(err)
		}
		report.RivalsRow(os.Stderr, outcome)
		outcomes = append(outcomes, outcome)
	}
	report.Setting(os.Stdout, []workload.Dataset{data}, b.engines, o.runs)
	report.Rivals(os.Stdout, entrants, outcomes)
	return errors.Join(append(errs, mismatches(outcomes))...)
}
