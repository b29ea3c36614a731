package main

import (
	"context"
	"os"

	"stsql/bench/engine"
	"stsql/bench/report"
	"stsql/bench/workload"
)

// runStartup times each engine from the start of its process to its first result.
func runStartup(ctx context.Context, o options, b bench) error {
	data := workload.Dataset{Workload: workload.Startup()}
	for i, e := range b.engines {
		b.engines[i] = engine.WithStartup(e)
	}
	outcomes, err := raceQueries(ctx, o, data, b.engines)
	if err != nil {
		return err
	}
	report.Setting(os.Stdout, []workload.Dataset{data}, b.engines, o.runs)
	report.Speed(os.Stdout, outcomes)
	return mismatches(outcomes)
}
