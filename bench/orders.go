package main

import (
	"context"
	"os"
	"slices"

	"stsql/bench/race"
	"stsql/bench/report"
	"stsql/bench/workload"
)

// runOrders races the engines on the order workload.
func runOrders(ctx context.Context, o options, b bench) error {
	data, outcomes, err := raceOrders(ctx, o, b, o.orders)
	if err != nil {
		return err
	}
	report.Setting(os.Stdout, []workload.Dataset{data}, b.engines, o.runs)
	report.Speed(os.Stdout, outcomes)
	return mismatches(outcomes)
}

// runMemory compares peak memory at two sizes of it.
func runMemory(ctx context.Context, o options, b bench) error {
	small, before, err := raceOrders(ctx, o, b, o.orders)
	if err != nil {
		return err
	}
	large, after, err := raceOrders(ctx, o, b, o.orders*growth)
	if err != nil {
		return err
	}
	report.Setting(os.Stdout, []workload.Dataset{small, large}, b.engines, o.runs)
	report.Growth(os.Stdout, o.orders, before, o.orders*growth, after)
	return mismatches(slices.Concat(before, after))
}

func raceOrders(ctx context.Context, o options, b bench, size int) (workload.Dataset, []race.Outcome, error) {
	data, err := prepareOrders(ctx, o, b.root, size)
	if err != nil {
		return data, nil, err
	}
	outcomes, err := raceQueries(ctx, o, data, b.engines)
	return data, outcomes, err
}

func prepareOrders(ctx context.Context, o options, root string, size int) (workload.Dataset, error) {
	return prepare(ctx, root, workload.SpelledOrders(size, o.files, o.seed, o.spelling))
}
