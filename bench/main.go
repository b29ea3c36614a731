// Command bench compares stsql with DuckDB and Flink on a generated workload. It
// checks that their answers agree and prints their costs as a Markdown table.
//
//	scripts/install-tools.sh duckdb flink                         # once
//	go run ./bench                                                # every query on every engine
//	go run ./bench -engines stsql,duckdb tumble join              # some of them
//	go run ./bench -engines stsql,duckdb -spelling messy          # the same orders as untidy JSON, or as csv
//	go run ./bench -engines stsql -files 1 -parallelism 1,all     # one core against all
//	go run ./bench -nexmark                                       # Nexmark's 23 queries, on stsql and on Flink
//	go run ./bench -nexmark -engines stsql,duckdb q5 q7           # some of them, with their answers checked
//	go run ./bench -startup                                       # from the start of a process to its first result
//	go run ./bench -memory                                        # peak memory as the data grows
//	go run ./bench -operators                                     # each operator's time as the data grows
//	go run ./bench -skew                                          # aggregates with and without a hot key
//	go run ./bench -scaling                                       # long hopping windows, and many keys
//	go run ./bench -spill 128                                     # jobs of large state, with and without a memory_limit
//	go run ./bench -checkpoints                                   # jobs with and without checkpoints
//	go run ./bench -kafka                                         # a topic, read by stsql and by Flink
//	go run ./bench -delay 20s                                     # a continuous filter against a bare consumer
//	go run ./bench -profile                                       # write the profile that guides a build anew
//
// Generated data is kept in .cache/data. The exit status is 1 if an engine fails
// or answers differ, and 2 for wrong usage.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"stsql/bench/engine"
	"stsql/bench/race"
	"stsql/bench/workload"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	o, err := parseOptions(os.Args[1:])
	if err != nil {
		log.Print(err)
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err = run(ctx, o)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, o options) error {
	root, err := engine.Root(ctx)
	if err != nil {
		return err
	}
	buildDir, err := os.MkdirTemp("", "stsql-bench-build-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(buildDir)
	engines, err := openEngines(ctx, o.engines, root, buildDir, "-pgo="+o.profile)
	if err != nil {
		return err
	}
	return o.mode.run(ctx, o, bench{root, buildDir, engines})
}

func prepare(ctx context.Context, root string, w workload.Workload) (workload.Dataset, error) {
	log.Printf("preparing %s", w.Title)
	return w.Dataset(ctx, filepath.Join(root, ".cache", "data"))
}

// openEngines opens the named engines or, given none, all that are installed.
func openEngines(ctx context.Context, names []string, root, buildDir, buildFlag string) ([]engine.Engine, error) {
	optional := names == nil
	if optional {
		names = engine.Names
	}
	var engines []engine.Engine
	for _, name := range names {
		e, err := engine.Open(ctx, name, root, buildDir, buildFlag)
		switch {
		case optional && errors.Is(err, engine.ErrNotInstalled):
			log.Print(err)
		case err != nil:
			return nil, err
		default:
			engines = append(engines, e)
		}
	}
	return engines, nil
}

func entrantsOf(engines []engine.Engine, parallelism []int) []race.Entrant {
	var entrants []race.Entrant
	for _, e := range engines {
		for _, n := range parallelism {
			entrants = append(entrants, race.Entrant{Engine: e, Parallelism: n})
		}
	}
	return entrants
}

func raceQueries(ctx context.Context, o options, data workload.Dataset, engines []engine.Engine) ([]race.Outcome, error) {
	entrants := entrantsOf(engines, o.parallelism)
	var outcomes []race.Outcome
	for _, query := range o.queries {
		log.Printf("running %s", query)
		outcome, err := race.Run(ctx, data, query, entrants, o.runs)
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, nil
}

// mismatches returns an error that shows every differing answer, or nil.
func mismatches(outcomes []race.Outcome) error {
	var errs []error
	for _, o := range outcomes {
		for _, r := range o.Results {
			if r.Mismatch != "" {
				errs = append(errs, fmt.Errorf("answers to %s differ; %s", o.Query, r.Mismatch))
			}
		}
	}
	return errors.Join(errs...)
}
