package main

import (
	"context"

	"stsql/bench/engine"
	"stsql/bench/workload"
)

// A mode is one kind of run, with its defaults.
type mode struct {
	// flag chooses the mode. Unless it has a usage, it takes a value and is defined with the others that do.
	flag, usage  string
	orders, runs int
	// engines is a list for -engines. If it is fixed, no other is taken.
	engines string
	fixed   bool
	// workload has the queries; only those of usual are run unless others are named.
	workload workload.Workload
	usual    []string
	run      func(context.Context, options, bench) error
}

// bench is the checkout and the engines that a run has.
type bench struct {
	root, buildDir string
	engines        []engine.Engine
}

// modes starts with the one that needs no flag.
func modes() []mode {
	orders := workload.Orders(0, 0, 0)
	return []mode{
		{orders: 5_000_000, runs: 3, workload: orders, run: runOrders},
		{
			flag: "nexmark", usage: "run the Nexmark benchmark; with duckdb among the engines, stsql's answers are checked",
			runs: 1, engines: "stsql,flink", workload: workload.Nexmark(0, 0, 0), run: runNexmark,
		},
		{
			flag: "startup", usage: "time each engine from the start of its process to the result of SELECT 1",
			runs: 3, engines: "stsql,flink", workload: workload.Startup(), run: runStartup,
		},
		{
			flag: "memory", usage: "compare peak memory at -orders and at ten times as many",
			orders: 2_000_000, runs: 3, engines: "stsql", workload: orders, run: runMemory,
		},
		{
			flag: "operators", usage: "time a query for each operator at -orders and at ten times as many",
			orders: 2_000_000, runs: 3, engines: "stsql", fixed: true, workload: workload.Operators(0), run: runOperators,
		},
		{
			flag: "skew", usage: "time aggregates with even keys, and with 30% of the rows on one",
			orders: 20_000_000, runs: 3, engines: "stsql", fixed: true, workload: workload.Skew(0, 0), run: runSkew,
		},
		{
			flag: "scaling", usage: "time HOP with 5 slides to a window and with 600, and an aggregate of ten thousand keys and of ten million",
			orders: 10_000_000, runs: 3, engines: "stsql", fixed: true, workload: workload.Scaling(0, 0, 0), run: runScaling,
		},
		{
			flag: "checkpoints", usage: "run the queries as jobs with one-second checkpoints, with none, and with no --data",
			orders: 20_000_000, runs: 1, engines: "stsql", fixed: true, workload: orders, run: runCheckpoints,
		},
		{
			flag: "kafka", usage: "read the streams from a Kafka broker",
			orders: 5_000_000, runs: 1, engines: "stsql,flink", workload: orders, usual: []string{"filter", "tumble"}, run: runKafka,
		},
		{
			flag: "profile", usage: "profile stsql on many queries, and write " + engine.Profile,
			orders: 5_000_000, runs: 1, engines: "stsql", fixed: true, workload: orders, run: runProfile,
		},
		{flag: "spill", runs: 3, engines: "stsql", fixed: true, workload: workload.LargeState(0), run: runSpill},
		{flag: "delay", runs: 1, engines: "stsql", fixed: true, workload: orders, run: runDelay},
	}
}
