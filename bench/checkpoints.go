package main

import (
	"context"
	"os"

	"stsql/bench/engine"
	"stsql/bench/race"
	"stsql/bench/report"
	"stsql/bench/workload"
)

// runCheckpoints runs each query as a job with one-second checkpoints, with none but its first
// and last, and with no --data.
func runCheckpoints(ctx context.Context, o options, b bench) error {
	variants := []engine.Engine{
		engine.IntoFiles(b.engines[0], true, "1 second"),
		engine.IntoFiles(b.engines[0], true, "1 day"),
		engine.IntoFiles(b.engines[0], false, "1 second"),
	}
	var used []workload.Dataset
	var outcomes []race.Outcome
	for _, query := range o.queries {
		size := o.orders
		if query == "join3" {
			size = max(size/4, 1) // it takes about four times as long as the others
		}
		data, err := prepareOrders(ctx, o, b.root, size)
		if err != nil {
			return err
		}
		if len(used) == 0 || used[len(used)-1].Key != data.Key {
			used = append(used, data)
		}
		for _, n := range o.parallelism {
			one := o
			one.queries, one.parallelism = []string{query}, []int{n}
			outcome, err := raceQueries(ctx, one, data, variants)
			if err != nil {
				return err
			}
			outcomes = append(outcomes, outcome...)
		}
	}
	report.Setting(os.Stdout, used, b.engines, o.runs)
	report.Checkpoints(os.Stdout, outcomes)
	return mismatches(outcomes)
}
