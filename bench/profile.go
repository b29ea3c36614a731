package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"stsql/bench/engine"
	"stsql/bench/race"
	"stsql/bench/workload"
)

// runProfile writes the profile that guides a build, from the order workload and about half of Nexmark.
func runProfile(ctx context.Context, o options, b bench) error {
	orders, err := prepareOrders(ctx, o, b.root, o.orders)
	if err != nil {
		return err
	}
	nexmark, err := prepare(ctx, b.root, workload.Nexmark(o.events, o.files, o.seed))
	if err != nil {
		return err
	}
	nexmark.Queries = []string{"q0", "q1", "q4", "q7", "q11", "q13", "q14", "q15", "q17", "q18", "q20", "q22"}
	entrants := []race.Entrant{{Engine: b.engines[0], Parallelism: o.parallelism[0], Discard: true}}
	merge := []string{"tool", "pprof", "-proto", "-output", filepath.Join(b.root, engine.Profile)}
	for _, data := range []workload.Dataset{orders, nexmark} {
		for _, query := range data.Queries {
			profile := filepath.Join(b.buildDir, query+".prof")
			if err := os.Setenv("STSQL_CPU_PROFILE", profile); err != nil {
				return err
			}
			if _, err := race.Run(ctx, data, query, entrants, 1); err != nil {
				return err
			}
			merge = append(merge, profile)
		}
	}
	if said, err := exec.CommandContext(ctx, "go", merge...).CombinedOutput(); err != nil {
		return fmt.Errorf("merging the profiles: %w\n%s", err, said)
	}
	return nil
}
