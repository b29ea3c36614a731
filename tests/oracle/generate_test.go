package oracle

import (
	"math/rand/v2"
	"strconv"
)

// testCase is a query with the oracle's answer.
type testCase struct {
	query   query
	rows    []row
	tally   tally
	ordered bool
	// limit, unless it is 0, is for a second run of the query with LIMIT and no ORDER BY.
	limit int
	// looseLate says that a filter may move below a join, which changes how many rows are late there.
	looseLate bool
	features  map[string]bool
}

type generator struct {
	*testCase
	random   *rand.Rand
	timeline timeline
	streams  []*stream
	names    int
	joins    int

	// live says that the query is for jobs, which may read tables too.
	live   bool
	tables []*keyedTable
	// onlyQuery, if set, makes the query in place of topQuery.
	onlyQuery func() query
}

func newGenerator(random *rand.Rand, live bool) *generator {
	g := &generator{testCase: &testCase{features: map[string]bool{}}, random: random, live: live}
	g.makeStreams()
	g.ordered = g.chance(20)
	return g
}

func generate(seed uint64) *testCase {
	random := rand.New(rand.NewPCG(seed, 0))
	for {
		g := newGenerator(random, false)
		g.query = g.topQuery()
		if g.ordered {
			g.query = g.orderBy(g.query)
		} else if g.sometimes(25, "LIMIT alone") {
			g.limit = g.number(1, 20)
		}
		g.rows = g.query.eval(&g.tally)
		if !g.tally.tooLarge && len(g.rows) <= maxRows {
			return g.testCase
		}
	}
}

// number includes both bounds.
func (g *generator) number(low, high int) int { return low + g.random.IntN(high-low+1) }

func (g *generator) chance(percent int) bool { return g.random.IntN(100) < percent }

func pick[T any](g *generator, options ...T) T { return options[g.random.IntN(len(options))] }

// note records that the case uses a feature.
func (g *generator) note(feature string) { g.features[feature] = true }

func (g *generator) noteIf(used bool, feature string) bool {
	if used {
		g.note(feature)
	}
	return used
}

func (g *generator) sometimes(percent int, feature string) bool {
	return g.noteIf(g.chance(percent), feature)
}

// name never repeats, so no alias can hide a column.
func (g *generator) name(prefix string) string {
	g.names++
	return prefix + strconv.Itoa(g.names)
}
