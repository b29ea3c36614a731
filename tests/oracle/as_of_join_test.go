package oracle

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestAsOfJoinsAgreeWithOracle(t *testing.T) {
	forSeeds(t, 6, func(seed uint64) checker { return generateAsOfJoin(seed) })
}

// versionedTable makes the changes of the table b, and remembers those that are not late.
type versionedTable struct {
	versions            []tableVersion
	hasRow              [4]bool
	now, greatest, late int
}

// tableVersion starts at a time in half seconds, so that a deletion can be just after a row.
type tableVersion struct {
	tick
	from    int
	deletes bool
}

func (b *versionedTable) change(random *rand.Rand) string {
	if key := 1 + random.IntN(3); random.IntN(3) == 0 && b.hasRow[key] {
		b.hasRow[key] = false
		b.versions = append(b.versions, tableVersion{tick{id: len(b.versions), key: key}, 2*b.greatest + 1, true})
		return fmt.Sprintf("DELETE FROM b WHERE k = %d", key)
	}
	var values []string
	for range 1 + random.IntN(5) {
		b.now += random.IntN(5)
		t := tick{id: len(b.versions), key: 1 + random.IntN(3), value: random.IntN(5), time: 10 + b.now - random.IntN(8)}
		if t.time < b.greatest-tickLag {
			b.late++
		} else {
			b.versions = append(b.versions, tableVersion{t, 2 * t.time, false})
		}
		b.hasRow[t.key], b.greatest, values = true, max(b.greatest, t.time), append(values, "("+t.sql()+")")
	}
	return "INSERT INTO b VALUES " + strings.Join(values, ", ")
}

// at plays the versions of a row's key up to its time. A deletion ends only a version that was written before it.
func (b *versionedTable) at(a tick) (current []tick) {
	versions := keep(b.versions, func(v tableVersion) bool { return v.key == a.key && v.from <= 2*a.time })
	slices.SortFunc(versions, func(x, y tableVersion) int { return cmp.Or(x.from-y.from, x.id-y.id) })
	for _, v := range versions {
		if !v.deletes {
			current = []tick{v.tick}
		} else if len(current) > 0 && current[0].id < v.id {
			current = nil
		}
	}
	return current
}

func generateAsOfJoin(seed uint64) *pickCase {
	random := rand.New(rand.NewPCG(seed, 1))
	left, right := &ticker{name: "a"}, &versionedTable{}
	c := &pickCase{tried: tried{settings: slices.Concat(allSettings, durableSettings)}, setup: []string{
		left.create(), fmt.Sprintf("CREATE TABLE b (%s, PRIMARY KEY (k), WATERMARK FOR ts LAG %d SECONDS)", tickColumns, tickLag),
	}}
	for range 18 {
		if random.IntN(3) == 0 {
			c.changes = append(c.changes, left.insert(random))
		} else {
			c.changes = append(c.changes, right.change(random))
		}
	}
	conditions := []struct {
		sql   string
		holds func(a, b tick) bool
	}{
		{"TRUE", func(_, _ tick) bool { return true }},
		{"b.v > 1", func(_, b tick) bool { return b.value > 1 }},
		{"a.v % 2 = b.v % 2", func(a, b tick) bool { return a.value%2 == b.value%2 }},
	}
	on, isOuter := conditions[seed%uint64(len(conditions))], random.IntN(2) == 0
	c.query = fmt.Sprintf("SELECT a.id AS x, COALESCE(b.id, -1) AS y FROM a %s JOIN b FOR SYSTEM_TIME AS OF a.ts ON a.k = b.k AND %s", joinWord(isOuter), on.sql)
	c.late = right.late
	c.expect(left.rows, isOuter, func(a tick) []int {
		return each(keep(right.at(a), func(b tick) bool { return on.holds(a, b) }), func(b tick) int { return b.id })
	})
	return c
}
