package oracle

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// simulation is all that a seed decides: a case, and the settings and faults with which it runs.
type simulation struct {
	recipe
	settings
	generate func(recipe) checker
}

func newSimulation(seed uint64) simulation {
	g := &generator{random: rand.New(rand.NewPCG(seed, 7))}
	s := simulation{recipe: recipe{seed: seed, small: g.chance(95)}, settings: settings{
		parallelism: pick(g, 1, 2, 2, 3, 4, 7), batchSize: pick(g, 0, 0, 1, 2, 5, 16), rescale: g.chance(10), journals: g.chance(50),
		memoryLimit: pick(g, "", "", "", "", "1 KB", "16 KB"),
	}}
	if g.chance(30) {
		s.onlyQuery = pick(g, topics[1:]...).query
	}
	if g.chance(55) {
		s.generate = func(r recipe) checker { return generate(r) }
		return s
	}
	s.generate = func(r recipe) checker { return generateLive(r) }
	if g.chance(50) {
		s.faults = seed
	} else if g.chance(20) {
		s.restartEvery = g.number(2, 6)
	}
	return s
}

func (s simulation) run(ctx context.Context, dir string) (c checker, statements []string, err error) {
	earlier, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, path := range earlier {
		if err := os.Remove(path); err != nil {
			return nil, nil, err
		}
	}
	c = s.generate(s.recipe)
	c.runWith(s.settings)
	statements, err = try(ctx, c, dir)
	return c, statements, err
}

var mostFailures = flag.Uint64("failures", 5, "end the simulation after so many")

func TestSimulation(t *testing.T) {
	first, last := seedRange(1000)
	var taken, failures atomic.Uint64
	var workers sync.WaitGroup
	for range 2 * runtime.GOMAXPROCS(0) { // a job that retries leaves its core idle
		dir := t.TempDir()
		workers.Go(func() {
			for seed := first + taken.Add(1) - 1; seed <= last && failures.Load() < *mostFailures; seed = first + taken.Add(1) - 1 {
				s := newSimulation(seed)
				if _, statements, err := s.run(t.Context(), dir); err != nil {
					if failures.Add(1) <= *mostFailures {
						t.Errorf("seed %d: %v\n\n%s\nto repeat it: go test ./tests/oracle -run Simulation -seed %[1]d", seed, err, s.shrunk(t.Context(), dir, statements))
					}
				}
			}
		})
	}
	workers.Wait()
}

// shrunk returns a .sql test of the least part of a failing case that still fails.
func (s simulation) shrunk(ctx context.Context, dir string, statements []string) string {
	c := s.generate(s.recipe)
	deadline := time.Now().Add(time.Minute) // each try at a case that hangs takes longer than that
	keepIfFailing := func(change func(*simulation)) {
		if time.Now().After(deadline) {
			return
		}
		smaller := s
		smaller.dropped = maps.Clone(s.dropped)
		change(&smaller)
		if its, texts, err := smaller.run(ctx, dir); err != nil {
			s, c, statements = smaller, its, texts
		}
	}
	s.dropped = map[int]bool{}
	for _, change := range []func(*simulation){
		func(s *simulation) { s.allLocal = true }, func(s *simulation) { s.faults, s.restartEvery = 0, 0 }, func(s *simulation) { s.rescale, s.journals = false, false },
		func(s *simulation) { s.memoryLimit = "" }, func(s *simulation) { s.batchSize = 0 }, func(s *simulation) { s.parallelism = 1 },
	} {
		keepIfFailing(change)
	}
	for size := 256; size > 0; size /= 2 {
		for from := 1; from <= c.droppable(); from += size {
			if !s.dropped[from] {
				keepIfFailing(func(s *simulation) {
					for row := from; row < from+size; row++ {
						s.dropped[row] = true
					}
				})
			}
		}
	}
	return s.asTest(statements, c.answers())
}

var isQuery = regexp.MustCompile(`^(SELECT|WITH) `)

// asTest leaves out the queries that have no certain answer.
func (s simulation) asTest(statements []string, answers [][]string) string {
	test := fmt.Sprintf("-- It fails with %v.\nSET parallelism = %d;\n", s.settings, s.parallelism)
	if s.batchSize > 0 {
		test += fmt.Sprintf("SET batch_size = %d;\n", s.batchSize)
	}
	if s.memoryLimit != "" {
		test += fmt.Sprintf("SET memory_limit = '%s';\n", s.memoryLimit)
	}
	for _, statement := range statements {
		if !isQuery.MatchString(statement) {
			test += statement + ";\n"
			continue
		}
		switch rows := answers[0]; {
		case len(rows) > 0:
			test += statement + ";\n-- expect:\n-- " + strings.Join(rows, "\n-- ") + "\n"
		case rows != nil:
			test += statement + ";\n-- expect nothing\n"
		}
		answers = answers[1:]
	}
	return test
}

// asExpected spells rows as a .sql test does. It is never nil.
func asExpected(rows [][]string) []string {
	return each(rows, func(cells []string) string { return strings.Join(cells, " | ") })
}
