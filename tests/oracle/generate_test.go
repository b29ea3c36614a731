package oracle

import (
	"math/rand/v2"
	"strconv"
)

// testCase is a query with the oracle's answer.
type testCase struct {
	tried
	query   query
	rows    []row
	tally   tally
	ordered bool
	// limit, unless it is 0, is for a second run of the query with LIMIT and no ORDER BY.
	limit int
	// looseLate says that a filter may move below a join, which changes how many rows are late there.
	looseLate bool
	// inKeyOrder says that rows which are equal in their first orderedKeys columns must come in the oracle's order.
	inKeyOrder  bool
	orderedKeys int
	// countsDuplicates says that no filter can move below DEDUP or RESEQUENCE, and that each runs once.
	countsDuplicates bool
	ttl              int64
	features         map[string]bool
}

// recipe decides a case.
type recipe struct {
	seed uint64
	// small gives the streams few rows, and allLocal keeps them out of files.
	small, allLocal bool
	// dropped has the rows that are left out, numbered as they are made. The rest of the case stays as it would be.
	dropped map[int]bool
	// onlyQuery, if set, makes the query in place of topQuery.
	onlyQuery func(*generator) query
}

type generator struct {
	*testCase
	recipe
	random   *rand.Rand
	timeline timeline
	streams  []*stream
	names    int
	joins    int

	// live says that the query is for jobs, which may read tables too.
	live   bool
	tables []*keyedTable
	// prompt rules out the operators that make rows wait for the watermark.
	prompt bool
	// keepsWatermark rules out those that leave their rows with none.
	keepsWatermark bool
}

func newGenerator(r recipe, random *rand.Rand, live bool) *generator {
	g := &generator{testCase: &testCase{tried: tried{settings: allSettings}, features: map[string]bool{}}, recipe: r, random: random, live: live}
	g.makeStreams()
	g.ordered = r.onlyQuery == nil && g.chance(20)
	return g
}

func generate(r recipe) *testCase {
	random := rand.New(rand.NewPCG(r.seed, 0))
	for {
		g := newGenerator(r, random, false)
		g.query = g.topQuery()
		if g.ordered {
			g.query = g.orderBy(g.query)
		} else if _, isSorted := g.query.(sorted); !isSorted && g.sometimes(25, "LIMIT alone") {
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
