package oracle

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stsql/parser/ast"
)

var (
	seedCount = flag.Uint64("seeds", 0, "run the seeds up to this one")
	firstSeed = flag.Uint64("from", 1, "with -seeds, start at this one")
	onlySeed  = flag.Uint64("seed", 0, "run only this seed")
)

func seedRange(usual uint64) (first, last uint64) {
	switch {
	case *onlySeed > 0:
		return *onlySeed, *onlySeed
	case *seedCount > 0:
		return *firstSeed, *seedCount
	case testing.Short():
		return 1, max(usual/24, 1)
	}
	return 1, usual
}

// topics are the kinds of query, each with the number of its cases that run at every setting. The first has all the operators.
var topics = []struct {
	name  string
	seeds uint64
	query func(*generator) query
}{
	{"any", 120, nil},
	{"aggregates", 30, (*generator).everyAggregate},
	{"turns", 50, (*generator).turnQuery},
	{"over", 30, func(g *generator) query { return g.overQuery(0) }},
	{"last", 20, (*generator).pickingQuery},
}

func TestQueriesAgreeWithOracle(t *testing.T) {
	forTopics(t, 1, func(r recipe) checker { return generate(r) })
}

func TestJobsAgreeWithOracle(t *testing.T) { forTopics(t, 2, liveCases(allSettings)) }

func TestRestartedJobsAgreeWithOracle(t *testing.T) { forTopics(t, 10, liveCases(durableSettings)) }

func liveCases(with []settings) func(recipe) checker {
	return func(r recipe) checker {
		c := generateLive(r)
		c.settings = with
		return c
	}
}

// forTopics runs a fraction of each topic's seeds.
func forTopics(t *testing.T, divisor uint64, generate func(recipe) checker) {
	for _, topic := range topics {
		t.Run(topic.name, func(t *testing.T) {
			t.Parallel()
			forSeeds(t, topic.seeds/divisor, func(seed uint64) checker { return generate(recipe{seed: seed, onlyQuery: topic.query}) })
		})
	}
}

type checker interface {
	// store writes the case's files, and returns its statements.
	store(dir string) ([]string, error)
	check(ctx context.Context, statements []ast.Statement) error
	// runWith replaces the settings that check tries.
	runWith(...settings)
	// answers has the rows of each query among the statements, or nil where they are not certain.
	answers() [][]string
	// droppable is how many rows a recipe can leave out.
	droppable() int
}

// tried is part of each checker.
type tried struct {
	settings []settings
	rowsMade int
}

func (t *tried) droppable() int { return t.rowsMade }

func (t *tried) runWith(all ...settings) { t.settings = all }

// try runs a case whose files go in dir, and returns its statements.
func try(ctx context.Context, c checker, dir string) ([]string, error) {
	texts, err := c.store(dir)
	if err != nil {
		return nil, err
	}
	statements, err := parse(scriptOf(texts))
	if err != nil {
		return texts, err
	}
	return texts, c.check(ctx, statements)
}

func scriptOf(statements []string) string { return strings.Join(statements, ";\n") + ";\n" }

func forSeeds(t *testing.T, usual uint64, generate func(seed uint64) checker) {
	first, last := seedRange(usual)
	for seed := first; seed <= last; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			dir := t.ArtifactDir()
			texts, err := try(t.Context(), generate(seed), dir)
			script := scriptOf(texts)
			if err := errors.Join(err, os.WriteFile(filepath.Join(dir, "script.sql"), []byte(script), 0o600)); err != nil {
				t.Fatalf("seed %d: %v\n\n%s\nto keep the whole script and its files: go test ./tests/oracle -seed %[1]d -artifacts",
					seed, err, abridge(script))
			}
		})
	}
}

func (c *testCase) store(dir string) ([]string, error) {
	p := &printer{}
	sql := p.statement(c.query)
	var statements []string
	for _, s := range p.streams {
		setup, err := s.store(dir)
		if err != nil {
			return nil, err
		}
		statements = append(statements, setup...)
	}
	statements = slices.Concat(statements, p.views, []string{sql})
	if c.limit > 0 {
		statements = append(statements, fmt.Sprintf("%s\nLIMIT %d", sql, c.limit))
	}
	return statements, nil
}

// abridge leaves out the rows of INSERT where there are too many to read.
func abridge(script string) string {
	all := strings.Split(script, "\n")
	if len(all) <= 80 {
		return script
	}
	return strings.Join(keep(all, func(line string) bool {
		return !strings.HasPrefix(line, "INSERT") && !strings.HasPrefix(line, "  (")
	}), "\n") + "(INSERT statements left out)"
}

func (c *testCase) check(ctx context.Context, statements []ast.Statement) error {
	want := c.lines(each(c.rows, row.texts))
	var first []*output
	for _, s := range c.settings {
		results, err := run(ctx, s, statements)
		if first == nil {
			first = results
		}
		if err == nil {
			err = c.checkResults(results, first, want)
		}
		if err != nil {
			return fmt.Errorf("with %v: %w", s, err)
		}
	}
	return nil
}

func (c *testCase) answers() [][]string { return [][]string{asExpected(each(c.rows, row.texts)), nil} }

func (c *testCase) lines(rows [][]string) []string { return lines(rows, c.query.fields()) }

// checkResults compares a run with the oracle's rows and, where they leave a choice, with the first run.
func (c *testCase) checkResults(results, first []*output, want []string) error {
	if queries := 1 + min(c.limit, 1); len(results) != queries {
		return fmt.Errorf("got %d results, want %d", len(results), queries)
	}
	if err := c.checkRows(c.lines(results[0].rows), want); err != nil {
		return err
	}
	if err := c.checkWarnings(results[0].warnings, first[0].warnings); err != nil {
		return err
	}
	if c.limit == 0 {
		return nil
	}
	return c.checkLimited(c.lines(results[1].rows), c.lines(first[1].rows), want)
}

func (c *testCase) checkRows(got, want []string) error {
	if err := c.sameRowsByKey(got, want); err != nil || !c.ordered {
		return err
	}
	return sameOrder(got, want)
}

// sameRowsByKey also compares each key's order, if that is promised.
func (c *testCase) sameRowsByKey(got, want []string) error {
	if err := sameRows(got, want); err != nil || !c.inKeyOrder {
		return err
	}
	key := func(line string) []string { return strings.Split(line, " | ")[:c.orderedKeys] }
	keyByKey := func(lines []string) []string {
		return slices.SortedStableFunc(slices.Values(lines), func(a, b string) int { return slices.Compare(key(a), key(b)) })
	}
	return sameOrder(keyByKey(got), keyByKey(want))
}

func (c *testCase) checkWarnings(got, first []string) error {
	if !slices.Equal(got, first) {
		return fmt.Errorf("the warnings differ from those with %v:\n  got   %q\n  first %q", c.settings[0], got, first)
	}
	if late := countIn(got, lateWarning); !c.looseLate && late != c.tally.late() {
		return fmt.Errorf("got %d late rows, want %+v; warnings: %q", late, c.tally, got)
	}
	if dropped := countIn(got, duplicatesWarning); c.countsDuplicates && dropped != c.tally.duplicates {
		return fmt.Errorf("got %d duplicates, want %d; warnings: %q", dropped, c.tally.duplicates, got)
	}
	return nil
}

func (c *testCase) checkLimited(got, first, whole []string) error {
	if want := min(c.limit, len(whole)); len(got) != want {
		return fmt.Errorf("LIMIT %d gave %d rows, want %d", c.limit, len(got), want)
	}
	if extra := without(got, whole); len(extra) > 0 {
		return fmt.Errorf("LIMIT %d gave rows that are not in the whole answer%s", c.limit, sample("extra", extra))
	}
	if err := sameRows(got, first); err != nil {
		return fmt.Errorf("LIMIT %d gave other rows than with %v: %w", c.limit, c.settings[0], err)
	}
	return nil
}
