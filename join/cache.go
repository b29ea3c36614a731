package join

import (
	"slices"

	"stsql/internal/column"
	"stsql/internal/operator"
	"stsql/internal/state"
)

// noRow is the first of a cache's rows, which is all NULL.
const noRow = 0

// cache remembers, for the keys that were used last, a table's row or that it has none.
type cache struct {
	keys    *state.KeyTable
	entries []cacheEntry // by the number of the key
	// rows also has those that were replaced since the last trim.
	rows *column.Batch
	uses int64
}

type cacheEntry struct {
	row int32
	// used is the cache's count of uses at the key's last one.
	used, expires int64
}

func newCache(keyTypes, types []column.Type) *cache {
	return &cache{keys: state.NewKeyTable(keyTypes), rows: column.NullRow(types)}
}

// use returns the number of each row's key, borrowed until the next call of use or trim. It appends
// those that are new or have expired to missing, each once.
func (c *cache) use(keys []*column.Vector, rows int, now int64, missing []int32) (ids, _ []int32) {
	ids, before := c.keys.Insert(keys, rows), c.uses
	for len(c.entries) < c.keys.Len() {
		c.entries = append(c.entries, cacheEntry{expires: operator.Start})
	}
	for _, id := range ids {
		entry := &c.entries[id]
		if entry.expires <= now && entry.used <= before {
			missing = append(missing, id)
		}
		c.uses++
		entry.used = c.uses
	}
	return ids, missing
}

// trim leaves at most limit keys. It frees a quarter of that at once, so that its cost for each key is constant.
func (c *cache) trim(limit int) {
	switch keys := len(c.entries); {
	case keys > limit:
		c.keepLatest(limit - limit/4)
	case c.rows.Rows > 2*keys+1:
		c.keepLatest(keys)
	}
}

func (c *cache) keepLatest(n int) {
	var tooOld int64
	if drop := len(c.entries) - n; drop > 0 {
		uses := make([]int64, len(c.entries))
		for id, entry := range c.entries {
			uses[id] = entry.used
		}
		slices.Sort(uses)
		tooOld = uses[drop-1]
	}
	ids, rows, entries := make([]int32, 0, n), append(make([]int32, 0, n+1), noRow), c.entries[:0]
	for id, entry := range c.entries {
		if entry.used <= tooOld {
			continue
		}
		if entry.row != noRow {
			rows, entry.row = append(rows, entry.row), int32(len(rows))
		}
		ids, entries = append(ids, int32(id)), append(entries, entry)
	}
	kept := column.NewBatch(c.rows.Types())
	kept.AppendRows(c.rows, rows)
	c.keys.Keep(ids)
	c.entries, c.rows = entries, kept
}

func (c *cache) bytes() int {
	const entryBytes = 24
	return c.keys.Bytes() + c.rows.Bytes() + entryBytes*len(c.entries)
}
