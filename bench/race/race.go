// Package race runs one query on several engines in turn, and checks that their
// answers agree. It is not public API.
package race

import (
	"context"
	"errors"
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
	// Limit and Discard are passed on to each engine.Job.
	Limit   time.Duration
	Discard bool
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
	// Err is why the entrant has no figures.
	Err error
}

// An Outcome is the results of one query, in the order of the entrants.
type Outcome struct {
	Query   string
	Results []Result
}

// Run runs the query the given number of times on every entrant. They take
// turns, so that a slow spell of the machine does not fall on one of them.
// An entrant that fails drops out: the error names it, and the outcome has the others' results.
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
	referee   Entrant // who gave it
}

type lane struct {
	entrant Entrant
	*course
}

func takeTurns(ctx context.Context, query string, lanes []lane, runs int) (Outcome, error) {
	results := make([]Result, len(lanes))
	costs := make([][]engine.Cost, len(lanes))
	var failures []error
	for range runs {
		for i, l := range lanes {
			r := &results[i]
			if r.Err != nil {
				continue
			}
			cost, rows, err := runOnce(ctx, l.data, query, l.entrant)
			if ctx.Err() != nil {
				return Outcome{}, context.Cause(ctx)
			}
			if r.Err = err; err == nil {
				costs[i] = append(costs[i], cost)
				l.check(rows, r)
			} else if !errors.Is(err, engine.ErrUnsupported) {
				failures = append(failures, fmt.Errorf("%s on %s: %w", query, l.entrant, err))
			}
		}
	}
	for i, l := range lanes {
		if results[i].Entrant = l.entrant; results[i].Err != nil {
			continue
		}
		results[i].Cost = engine.Cost{
			Wall:        median(costs[i], func(c engine.Cost) time.Duration { return c.Wall }),
			CPU:         median(costs[i], func(c engine.Cost) time.Duration { return c.CPU }),
			PeakBytes:   median(costs[i], func(c engine.Cost) int64 { return c.PeakBytes }),
			Checkpoints: median(costs[i], func(c engine.Cost) int64 { return c.Checkpoints }),
			Unfinished:  slices.ContainsFunc(costs[i], func(c engine.Cost) bool { return c.Unfinished }),
		}
	}
	return Outcome{Query: query, Results: results}, errors.Join(failures...)
}

// check compares an answer, if there is one, with the course's first.
func (l lane) check(rows *answer.Answer, r *Result) {
	if rows == nil || r.Mismatch != "" {
		return
	}
	if l.reference == nil {
		l.reference, l.referee = rows, l.entrant
	}
	r.Rows = rows.Len()
	r.Mismatch = answer.Diff("the first run of "+l.referee.String(), l.reference, l.entrant.String(), rows)
}

func runOnce(ctx context.Context, data workload.Dataset, query string, entrant Entrant) (engine.Cost, *answer.Answer, error) {
	scratch, err := os.MkdirTemp("", "stsql-bench-run-")
	if err != nil {
		return engine.Cost{}, nil, err
	}
	defer os.RemoveAll(scratch)
	return entrant.Engine.Run(ctx, engine.Job{
		Data: data, Query: query, Parallelism: entrant.Parallelism, Scratch: scratch, Limit: entrant.Limit, Discard: entrant.Discard,
	})
}

func median[T ~int64](costs []engine.Cost, figure func(engine.Cost) T) T {
	values := make([]T, len(costs))
	for i, cost := range costs {
		values[i] = figure(cost)
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
