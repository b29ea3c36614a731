// Package race runs one query on several engines in turn, and checks that their
// answers agree. It is not public API.
package race

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"stsql/bench/answer"
	"stsql/bench/engine"
	"stsql/bench/workload"
)

// An Entrant is an engine at one parallelism.
type Entrant struct {
	Engine      engine.Engine
	Parallelism int
}

// String names the entrant in messages.
func (e Entrant) String() string {
	return fmt.Sprintf("%s (parallelism %d)", e.Engine.Name(), e.Parallelism)
}

// A Result is how one entrant did on one query.
type Result struct {
	Entrant Entrant
	// Cost holds the median of each figure over the runs.
	Cost engine.Cost
	// Rows is the size of the entrant's answer.
	Rows int
	// Mismatch shows how one of the entrant's answers differed from the first
	// answer of the race. It is empty if none did.
	Mismatch string
}

// An Outcome is the results of one query, in the order of the entrants.
type Outcome struct {
	Query   string
	Results []Result
}

// Run runs the query the given number of times on every entrant. They take
// turns, so that a slow spell of the machine does not fall on one of them.
func Run(ctx context.Context, data workload.Dataset, query string, entrants []Entrant, runs int) (Outcome, error) {
	shared := &course{data: data}
	lanes := make([]lane, len(entrants))
	for i, entrant := range entrants {
		lanes[i] = lane{entrant, shared}
	}
	return takeTurns(ctx, query, lanes, runs)
}

// Across is Run for one entrant on several data sets. It has a result for each.
func Across(ctx context.Context, data []workload.Dataset, query string, entrant Entrant, runs int) (Outcome, error) {
	lanes := make([]lane, len(data))
	for i, d := range data {
		lanes[i] = lane{entrant, &course{data: d}}
	}
	return takeTurns(ctx, query, lanes, runs)
}

// A course is a data set, and the first answer that was got from it.
type course struct {
	data      workload.Dataset
	reference *answer.Answer
}

type lane struct {
	entrant Entrant
	*course
}

func takeTurns(ctx context.Context, query string, lanes []lane, runs int) (Outcome, error) {
	results := make([]Result, len(lanes))
	costs := make([][]engine.Cost, len(lanes))
	for range runs {
		for i, l := range lanes {
			cost, rows, err := runOnce(ctx, l.data, query, l.entrant)
			if err != nil {
				return Outcome{}, fmt.Errorf("%s on %s: %w", query, l.entrant, err)
			}
			if l.reference == nil {
				l.reference = rows
			}
			costs[i] = append(costs[i], cost)
			if r := &results[i]; r.Mismatch == "" {
				r.Rows = rows.Len()
				r.Mismatch = answer.Diff("the first run of "+lanes[0].entrant.String(), l.reference, l.entrant.String(), rows)
			}
		}
	}
	for i, l := range lanes {
		results[i].Entrant = l.entrant
		results[i].Cost = engine.Cost{
			Wall:        median(costs[i], func(c engine.Cost) time.Duration { return c.Wall }),
			CPU:         median(costs[i], func(c engine.Cost) time.Duration { return c.CPU }),
			PeakBytes:   median(costs[i], func(c engine.Cost) int64 { return c.PeakBytes }),
			Checkpoints: median(costs[i], func(c engine.Cost) int64 { return c.Checkpoints }),
		}
	}
	return Outcome{Query: query, Results: results}, nil
}

func runOnce(ctx context.Context, data workload.Dataset, query string, entrant Entrant) (engine.Cost, *answer.Answer, error) {
	scratch, err := os.MkdirTemp("", "stsql-bench-run-")
	if err != nil {
		return engine.Cost{}, nil, err
	}
	defer os.RemoveAll(scratch)
	return entrant.Engine.Run(ctx, engine.Job{Data: data, Query: query, Parallelism: entrant.Parallelism, Scratch: scratch})
}

func median[T ~int64](costs []engine.Cost, figure func(engine.Cost) T) T {
	values := make([]T, len(costs))
	for i, cost := range costs {
		values[i] = figure(cost)
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
