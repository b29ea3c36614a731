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
	mode                        mode
	orders, events, files, runs int
	spill                       int // a memory limit in megabytes, or 0
	seed                        uint64
	spelling                    workload.Spelling
	profile                     string
	limit                       time.Duration // for each of Flink's jobs in -nexmark
	delay                       time.Duration // how long to send at each rate, or 0
	engines                     []string      // nil means those that are installed
	parallelism                 []int
	queries                     []string
}

// parseOptions reads the command line. On wrong usage it exits with status 2 or returns an error.
func parseOptions(args []string) (o options, err error) {
	all := modes()
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	flags.Usage = func() {
		fmt.Fprintf(flags.Output(), "Usage: go run ./bench [flags] [QUERY...]\n\nQueries: %s; with -nexmark q0 to q22 (default: all)\n\n", strings.Join(all[0].workload.Queries, ", "))
		flags.PrintDefaults()
	}
	for _, m := range all {
		if m.usage != "" {
			flags.Bool(m.flag, false, m.usage)
		}
	}
	flags.IntVar(&o.spill, "spill", 0, "run the jobs join and aggregate with no memory_limit, and with one of these `megabytes`")
	flags.DurationVar(&o.delay, "delay", 0, "time records from a Kafka producer to stsql and to a bare consumer, for this `long` at each rate")
	flags.IntVar(&o.orders, "orders", 0, "number of orders (default 5000000, or what suits the kind of run)")
	flags.IntVar(&o.events, "events", 5_000_000, "number of events in -nexmark")
	flags.IntVar(&o.files, "files", 2, "files in each stream, or partitions in each topic")
	flags.Uint64Var(&o.seed, "seed", 1, "seed of the data")
	flags.IntVar(&o.runs, "runs", 0, "runs of each query on each engine (default 3; with -nexmark, -checkpoints or -kafka 1)")
	flags.DurationVar(&o.limit, "limit", 3*time.Minute, "in -nexmark, give a Flink job up after this `long`")
	flags.StringVar(&o.profile, "pgo", engine.Profile, "the `profile` that guides the build of stsql, or off")
	spelling := flags.String("spelling", string(workload.Plain), "how the orders are written: "+strings.Join(workload.Spellings, ", "))
	engines := flags.String("engines", "", "comma-separated `list` from "+strings.Join(engine.Names, ", ")+
		"; ratios are to the first (default: those installed, or those that suit the kind of run)")
	parallelism := flags.String("parallelism", "all", "comma-separated `list` of core counts to run each engine at, such as 1,all")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	if o.mode, err = chooseMode(flags, all); err != nil {
		return o, err
	}

	const ordersPerMegabyte = 110_000 // for state of at least ten times the limit
	o.orders, o.runs = cmp.Or(o.orders, o.mode.orders, o.spill*ordersPerMegabyte, 1), cmp.Or(o.runs, o.mode.runs)
	if min(o.orders, o.events, o.files, o.runs) < 1 || o.limit <= 0 || o.spill < 0 || o.delay < 0 {
		return o, errors.New("-orders, -events, -files, -runs, -limit, -spill and -delay must be positive")
	}
	if o.mode.fixed || *engines == "" {
		*engines = o.mode.engines
	}
	if *engines != "" {
		o.engines = strings.Split(*engines, ",")
	}
	if o.mode.flag == "kafka" && slices.Contains(o.engines, "duckdb") {
		return o, errors.New("duckdb cannot read Kafka")
	}
	if o.spelling = workload.Spelling(*spelling); o.spelling == workload.CSV && (o.engines == nil || slices.Contains(o.engines, "flink") || o.mode.flag == "kafka") {
		return o, errors.New("-spelling csv is for files, with -engines stsql,duckdb")
	}
	known := o.mode.workload.Queries
	if o.queries = flags.Args(); len(o.queries) == 0 {
		if o.queries = o.mode.usual; o.queries == nil {
			o.queries = known
		}
	}
	o.parallelism, err = parseParallelism(*parallelism)
	return o, errors.Join(err, checkNames("engine", o.engines, engine.Names), checkNames("query", o.queries, known),
		checkNames("spelling", []string{*spelling}, workload.Spellings))
}

// chooseMode returns the mode whose flag has been given, or else the first.
func chooseMode(flags *flag.FlagSet, all []mode) (mode, error) {
	chosen := all[0]
	for _, m := range all[1:] {
		if f := flags.Lookup(m.flag); f.Value.String() == f.DefValue {
			continue
		} else if chosen.flag != "" {
			return m, fmt.Errorf("choose one of -%s and -%s", chosen.flag, m.flag)
		}
		chosen = m
	}
	return chosen, nil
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
