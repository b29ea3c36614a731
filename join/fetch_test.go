package join

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"stsql/internal/column"
	"stsql/internal/operator/operatortest"
)

// clockTable has a row for each key that 3 does not divide. Its value is the time at which it is asked for.
type clockTable struct {
	now   int64
	asked []int64
}

func (c *clockTable) fetch(keys *column.Batch) (*column.Batch, error) {
	c.asked = append(c.asked, keys.Columns[0].Ints...)
	ids, values := []int64{-1}, []int64{-1} // a row that nobody has asked for
	for _, id := range slices.Backward(keys.Columns[0].Ints) {
		if id%3 != 0 {
			ids, values = append(ids, id), append(values, c.now)
		}
	}
	return operatortest.Ints(values, ids), nil
}

func (c *clockTable) operator(out *operatortest.Recorder, cacheRows int, ttl int64) *Fetch {
	emitter := out.Emitter(4096)
	emitter.Now = func() int64 { return c.now }
	return NewFetch(emitter, FetchSpec{
		Keys: []int{0}, Types: []column.Type{column.BigInt, column.BigInt}, Key: []int{1}, Fetch: c.fetch, CacheRows: cacheRows, TTL: ttl,
	})
}

func TestFetchAgainstAMap(t *testing.T) {
	const keys = 60
	for seed := range uint64(40) {
		random, table, out := rand.New(rand.NewPCG(seed, 1)), new(clockTable), new(operatortest.Recorder)
		limit, ttl := []int{0, 1, 20, keys}[seed%4], []int64{0, 5, 1000}[seed%3]
		f := table.operator(out, limit, ttl)
		fetchedAt := map[int64]int64{}
		var byUse []int64 // the latest last
		for range 200 {
			ids := make([]int64, 1+random.IntN(12))
			for i := range ids {
				ids[i] = random.Int64N(keys)
			}
			table.now, table.asked, out.Rows = table.now+random.Int64N(2), nil, nil
			if err := f.Push(operatortest.Ints(ids)); err != nil {
				t.Fatal(err)
			}
			kept := byUse[max(len(byUse)-(limit-limit/4), 0):]
			for i, id := range table.asked {
				if slices.Contains(table.asked[:i], id) || slices.Contains(kept, id) && table.now < fetchedAt[id]+ttl {
					t.Fatalf("seed %d: key %d was fetched needlessly", seed, id)
				}
				fetchedAt[id] = table.now
			}
			for row, id := range ids {
				want := fmt.Sprintf("%d|%d|%[1]d", id, fetchedAt[id])
				if id%3 == 0 {
					want = fmt.Sprint(id, "|NULL|NULL")
				}
				if out.Rows[row] != want || !slices.Contains(table.asked, id) && table.now >= fetchedAt[id]+ttl {
					t.Fatalf("seed %d: got %s at %d, want %s and no expired key", seed, out.Rows[row], table.now, want)
				}
				byUse = append(slices.DeleteFunc(byUse, func(other int64) bool { return other == id }), id)
			}
			if f.Size().Rows > limit || f.cache.rows.Rows > 2*limit+1 {
				t.Fatalf("seed %d: a cache of %d has %d keys and %d rows", seed, limit, f.Size().Rows, f.cache.rows.Rows)
			}
		}
	}
}

// BenchmarkFetch looks up n rows with n/5 keys through a cache of half as many.
func BenchmarkFetch(b *testing.B) {
	for _, n := range []int{200_000, 2_000_000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			random, ids := rand.New(rand.NewPCG(1, 2)), make([]int64, n)
			for i := range ids {
				ids[i] = random.Int64N(int64(n / 5))
			}
			for b.Loop() {
				table := new(clockTable)
				f := table.operator(&operatortest.Recorder{CountOnly: true}, n/10, 1)
				for batch := range slices.Chunk(ids, 4096) {
					table.asked = table.asked[:0]
					if err := f.Push(operatortest.Ints(batch)); err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/row")
		})
	}
}
