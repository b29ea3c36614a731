package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"stsql/bench/engine"
	"stsql/bench/workload"
)

// growth is how many times larger the second data set of -memory and -operators is.
const growth = 10

type options struct {
	orders, events, files, runs int
	spill                       int // a memory limit in megabytes, or 0
	seed                        uint64
	memory, checkpoints, kafka  bool
	operators, skew             bool
	nexmark, startup            bool
	limit                       time.Duration // for each of Flink's jobs in -nexmark
	delay                       time.Duration // how long to send at each rate, or 0
	engines                     []string      // nil means those that are installed
	parallelism                 []int
	queries                     []string
}

// parseOptions reads the command line. On wrong usage it exits with status 2 or returns an error.
func parseOptions(args []string) (options, error) {
	var o options
	known := workload.Orders(0, 0, 0).Queries
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	flags.Usage = func() {
		fmt.Fprintf(flags.Output(), "Usage: go run ./bench [flags] [QUERY...]\n\nQueries: %s; with -nexmark q0 to q22 (default: all)\n\n", strings.Join(known, ", "))
		flags.PrintDefaults()
	}
	flags.IntVar(&o.orders, "orders", 0, "number of orders (default 5000000; with -memory or -operators 2000000; with -checkpoints or -skew 20000000; with -spill 110000 for each megabyte)")
	flags.IntVar(&o.files, "files", 2, "files in each stream, or partitions in each topic")
	flags.Uint64Var(&o.seed, "seed", 1, "seed of the data")
	flags.IntVar(&o.runs, "runs", 0, "runs of each query on each engine (default 3; with -nexmark, -checkpoints or -kafka 1)")
	flags.BoolVar(&o.nexmark, "nexmark", false, "run the Nexmark benchmark (default: on stsql and flink); with duckdb, stsql's answers are checked")
	flags.IntVar(&o.events, "events", 5_000_000, "number of events in -nexmark")
	flags.DurationVar(&o.limit, "limit", 3*time.Minute, "in -nexmark, give a Flink job up after this `long`")
	flags.BoolVar(&o.startup, "startup", false, "time each engine from the start of its process to the result of SELECT 1 (default: stsql and flink)")
	flags.BoolVar(&o.memory, "memory", false, "compare peak memory at -orders and at ten times as many")
	flags.BoolVar(&o.operators, "operators", false, "time a query for each operator of stsql at -orders and at ten times as many")
	flags.BoolVar(&o.skew, "skew", false, "time aggregates on stsql with even keys, and with 30% of the rows on one")
	flags.IntVar(&o.spill, "spill", 0, "run the jobs join and aggregate on stsql with no memory_limit, and with one of these `megabytes`")
	flags.BoolVar(&o.checkpoints, "checkpoints", false, "run the queries as jobs of stsql with one-second checkpoints, with none, and with no --data")
	flags.BoolVar(&o.kafka, "kafka", false, "read the streams from a Kafka broker (default: filter and tumble, on stsql and flink)")
	flags.DurationVar(&o.delay, "delay", 0, "time records from a Kafka producer to stsql and to a bare consumer, for this `long` at each rate")
	engines := flags.String("engines", "", "comma-separated `list` from "+strings.Join(engine.Names, ", ")+
		"; ratios are to the first (default: those installed; with -memory stsql)")
	parallelism := flags.String("parallelism", "all", "comma-separated `list` of core counts to run each engine at, such as 1,all")
	if err := flags.Parse(args); err != nil {
		return o, err
	}

	modes := slices.DeleteFunc([]bool{o.nexmark, o.startup, o.memory, o.operators, o.skew, o.spill != 0, o.checkpoints, o.kafka, o.delay != 0}, func(on bool) bool { return !on })
	if len(modes) > 1 {
		return o, errors.New("choose one of -nexmark, -startup, -memory, -operators, -skew, -spill, -checkpoints, -kafka and -delay")
	}
	orders, runs, queries := 5_000_000, 3, known
	switch {
	case o.nexmark:
		known = workload.Nexmark(0, 0, 0).Queries
		runs, queries, *engines = 1, known, cmp.Or(*engines, "stsql,flink")
	case o.startup:
		known = workload.Startup().Queries
		queries, *engines = known, cmp.Or(*engines, "stsql,flink")
	case o.memory:
		orders, *engines = 2_000_000, cmp.Or(*engines, "stsql")
	case o.operators:
		known = workload.Operators(0).Queries
		orders, queries, *engines = 2_000_000, known, "stsql"
	case o.skew:
		known = workload.Skew(0, 0).Queries
		orders, queries, *engines = 20_000_000, known, "stsql"
	case o.spill > 0:
		const ordersPerMegabyte = 110_000 // for state of at least ten times the limit
		known = workload.LargeState(0).Queries
		orders, queries, *engines = o.spill*ordersPerMegabyte, known, "stsql"
	case o.checkpoints:
		orders, runs, *engines = 20_000_000, 1, "stsql"
	case o.kafka:
		runs, queries, *engines = 1, []string{"filter", "tumble"}, cmp.Or(*engines, "stsql,flink")
	case o.delay > 0:
		*engines = "stsql"
	}
	o.orders, o.runs = cmp.Or(o.orders, orders), cmp.Or(o.runs, runs)
	if min(o.orders, o.events, o.files, o.runs) < 1 || o.limit <= 0 || o.spill < 0 || o.delay < 0 {
		return o, errors.New("-orders, -events, -files, -runs, -limit, -spill and -delay must be positive")
	}
	if *engines != "" {
		o.engines = strings.Split(*engines, ",")
	}
	if o.kafka && slices.Contains(o.engines, "duckdb") {
		return o, errors.New("duckdb cannot read Kafka")
	}
	if o.queries = flags.Args(); len(o.queries) == 0 {
		o.queries = queries
	}
	var err error
	o.parallelism, err = parseParallelism(*parallelism)
	return o, errors.Join(err, checkNames("engine", o.engines, engine.Names), checkNames("query", o.queries, known))
}

func parseParallelism(list string) ([]int, error) {
	var counts []int
	for item := range strings.SplitSeq(list, ",") {
		if item == "all" {
			// Unlike NumCPU, this respects a container's CPU limit.
			counts = append(counts, runtime.GOMAXPROCS(0))
			continue
		}
		n, err := strconv.Atoi(item)
		if err != nil || n < 1 {
			return nil, fmt.Errorf("-parallelism takes positive numbers or all, not %q", item)
		}
		counts = append(counts, n)
	}
	return counts, nil
}

func checkNames(kind string, names, known []string) error {
	for _, name := range names {
		if strings.HasPrefix(name, "-") {
			return fmt.Errorf("%s must come before the queries", name)
		}
		if !slices.Contains(known, name) {
			return fmt.Errorf("unknown %s %q; choose from %s", kind, name, strings.Join(known, ", "))
		}
	}
	return nil
}
