package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"stsql/bench/answer"
	"stsql/bench/engine"
	"stsql/bench/report"
	"stsql/bench/workload"
)

// runSpill runs each job of large state with no memory limit and with one, and compares the answers.
func runSpill(ctx context.Context, o options, b bench) error {
	data := workload.Dataset{Workload: workload.LargeState(o.orders)}
	var spills []report.Spill
	var mismatches []error
	for _, query := range o.queries {
		for _, parallelism := range o.parallelism {
			var runs [2]engine.JobRun
			for i, limit := range []string{"off", fmt.Sprint(o.spill, " MB")} {
				log.Printf("running %s with memory_limit %s", query, limit)
				scratch, err := os.MkdirTemp("", "stsql-bench-run-")
				if err != nil {
					return err
				}
				runs[i], err = engine.RunAsJob(ctx, b.engines[0], engine.Job{Data: data, Query: query, Parallelism: parallelism, Scratch: scratch}, limit)
				if err := errors.Join(err, os.RemoveAll(scratch)); err != nil {
					return err
				}
			}
			if diff := answer.Diff("no limit", runs[0].Answer, "the limit", runs[1].Answer); diff != "" {
				mismatches = append(mismatches, fmt.Errorf("answers to %s differ; %s", query, diff))
			}
			spills = append(spills, report.Spill{Query: query, Parallelism: parallelism, Free: runs[0], Limited: runs[1]})
		}
	}
	report.Setting(os.Stdout, []workload.Dataset{data}, b.engines, 1)
	report.Spills(os.Stdout, int64(o.spill)<<20, spills)
	return errors.Join(mismatches...)
}
