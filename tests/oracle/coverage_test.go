package oracle

import "testing"

var features = []string{
	"stored as local", "stored as jsonl", "stored as csv", "several splits", "no watermark",
	"empty stream", "large stream", "before 1970", "long gap",

	"WHERE", "CASE", "IN", "BETWEEN", "COALESCE", "IS NULL", "AND, OR, NOT", "arithmetic", "division",
	"SELECT DISTINCT", "BEHIND", "UNION ALL", "subquery", "WITH", "view",
	"ORDER BY", "ORDER BY with LIMIT", "LIMIT alone", "OFFSET", "ORDER BY event time", "UNNEST",

	"COUNT(*)", "COUNT", "SUM", "AVG", "MIN", "MAX", "DISTINCT aggregate", "FILTER", "HAVING",
	"no GROUP BY", "GROUP BY without a window",

	"TUMBLE", "HOP", "HOP with gaps", "HOP with many windows", "HOP of uneven size", "window offset",
	"window with 0 keys", "window with 1 keys", "window with 2 keys", "WATERMARK LAG",
	"window over UNION ALL", "window over a window",
	"SESSION", "CUMULATE", "table function", "SESSION in FROM", "GROUP BY over a table function", "join inside a window",

	"INNER JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN", "symmetric join", "asymmetric join", "join by BETWEEN",
	"join on 0 keys", "join on 1 keys", "join on 2 keys", "ON condition on one side", "ON condition on both sides",
	"join of 2", "join of 3", "join of 4", "self-join", "aggregate after a join",
	"window after a join", "window after a RIGHT or FULL join", "window on another side's time",
	"window over a join in a subquery", "ALLOWED LATENESS", "GROUP BY a bound of a window",

	"DEDUP", "RESEQUENCE", "TUMBLE of rows", "HOP of rows", "chain of calls", "ties after UNION ALL", "ties after a join", "LAST", "LAST within a bound", "AS OF",
	string(inTime), string(byValue), string(inWindow), "top-N", "LAG or LEAD", "ordered aggregate over a frame",
}

var liveFeatures = []string{
	string(prompt), string(final), string(early), string(paced), "EMIT CHANGES in the foreground",
	string(materialized), string(throughStream), string(throughTable), "stored as local", "stored as csv",
	"created midway", "PAUSE", "ADVANCE WATERMARK midway", "exact midway", "append-only midway", "closed windows midway",

	"ALLOWED LATENESS", "GROUP BY a bound of a window", "query over an aggregate", "window over a window",
	"SESSION", "CUMULATE", "table function", "join inside a window",
	"MIN", "MAX", "DISTINCT aggregate", "SELECT DISTINCT", "HAVING", "ORDER BY with LIMIT", "LIMIT in a subquery", "OFFSET", "ORDER BY event time", "UNNEST",
	"window after a RIGHT or FULL join", "WITHIN over windows", "join with no time bound", "join of updating inputs",
	"table", "DELETE", "lookup", "window after a lookup", "state_ttl in a join", "state_ttl in an aggregate",
	"DEDUP", "RESEQUENCE", "TUMBLE of rows", "HOP of rows", "LAST", "AS OF", "state_ttl in turns", "lookup after turns", "ties after a job", "turns cut into jobs",
	string(inTime), string(byValue), string(inWindow), string(keepFirst), "top-N", "state_ttl in a top-N",
}

// A generator that drifts towards empty results or plain queries would pass while testing nothing.
func TestGeneratorReachesEveryFeature(t *testing.T) {
	checkReach(t, 800, features, func(seed uint64) *testCase { return generate(recipe{seed: seed}) })
}

func TestLiveGeneratorReachesEveryFeature(t *testing.T) {
	checkReach(t, 900, liveFeatures, func(seed uint64) *testCase { return generateLive(recipe{seed: seed}).testCase })
}

func checkReach(t *testing.T, seeds int, features []string, generate func(seed uint64) *testCase) {
	if testing.Short() {
		t.Skip("it runs no engine")
	}
	reached := map[string]int{}
	var withRows, lateInWindows, lateInJoins int
	for seed := range uint64(seeds) {
		c := generate(seed + 1)
		if len(c.rows) == 0 {
			continue
		}
		withRows++
		for feature := range c.features {
			reached[feature]++
		}
		if !c.looseLate {
			lateInWindows += min(c.tally.lateInWindows, 1)
			lateInJoins += min(c.tally.lateInJoins, 1)
		}
	}
	atLeast := func(what string, got, want int) {
		t.Logf("%s: %d", what, got)
		if got < want {
			t.Errorf("%s: %d of %d cases, want at least %d", what, got, seeds, want)
		}
	}
	for _, feature := range features {
		atLeast(feature, reached[feature], 3)
	}
	atLeast("some rows", withRows, seeds*2/3)
	atLeast("late rows counted in a window", lateInWindows, seeds/20)
	atLeast("late rows counted in a join", lateInJoins, seeds/25)
}
