package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"stsql/bench/engine"
	"stsql/bench/race"
	"stsql/bench/report"
	"stsql/bench/workload"
)

// hotPercent is the share of the rows that one key has in -skew.
const hotPercent = 30

// runOperators times each operator at two sizes of its input.
func runOperators(ctx context.Context, o options, b bench) error {
	large := o.orders * growth
	return contrast(ctx, o, b.engines[0],
		[2]string{fmt.Sprint(o.orders, " rows"), fmt.Sprint(large, " rows")},
		[2]workload.Workload{workload.Operators(o.orders), workload.Operators(large)})
}

// runSkew times aggregates over keys of even size, and with one hot key.
func runSkew(ctx context.Context, o options, b bench) error {
	return contrast(ctx, o, b.engines[0],
		[2]string{"even", "skewed"},
		[2]workload.Workload{workload.Skew(o.orders, 0), workload.Skew(o.orders, hotPercent)})
}

// runScaling times what should not depend on size: HOP by its slides to a window, and an aggregate by its keys.
func runScaling(ctx context.Context, o options, b bench) error {
	return contrast(ctx, o, b.engines[0],
		[2]string{"small", "large"},
		[2]workload.Workload{workload.Scaling(o.orders, 5, 10_000), workload.Scaling(o.orders, 600, 10_000_000)})
}

// contrast runs the queries of two workloads in turn, and prints their times side by side.
func contrast(ctx context.Context, o options, stsql engine.Engine, labels [2]string, workloads [2]workload.Workload) error {
	data := []workload.Dataset{{Workload: workloads[0]}, {Workload: workloads[1]}}
	var outcomes []race.Outcome
	for _, query := range o.queries {
		log.Printf("running %s", query)
		for _, n := range o.parallelism {
			outcome, err := race.Across(ctx, data, query, race.Entrant{Engine: stsql, Parallelism: n}, o.runs)
			if err != nil {
				return err
			}
			outcomes = append(outcomes, outcome)
		}
	}
	report.Setting(os.Stdout, data, []engine.Engine{stsql}, o.runs)
	report.Contrast(os.Stdout, labels, outcomes)
	return mismatches(outcomes)
}
