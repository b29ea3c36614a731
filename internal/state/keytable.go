package state

import (
	"math/bits"

	"stsql/internal/column"
)

// KeyTable numbers distinct keys from 0, in an open-addressed table. NULL equals NULL.
type KeyTable struct {
	// Keys has the key with number i in row i.
	Keys  *column.Batch
	slots []slot

	hashes    []uint64
	ids       []int32
	fresh     []int32
	all, rest []int32
	different []bool
}

type slot struct {
	tag uint32
	id  int32 // the key's number plus one; 0 in an empty slot
}

const minSlots = 16

// NewKeyTable returns an empty table for keys of these types. There may be none.
func NewKeyTable(types []column.Type) *KeyTable {
	return &KeyTable{Keys: column.NewBatch(types), slots: make([]slot, minSlots)}
}

// Len returns the number of keys.
func (t *KeyTable) Len() int { return t.Keys.Rows }

// Bytes returns about how much memory the keys take.
func (t *KeyTable) Bytes() int { return t.Keys.Bytes() + 8*len(t.slots) }

// Reset forgets all keys, at a cost in proportion to their number.
func (t *KeyTable) Reset() {
	if t.Len() == 0 {
		return
	}
	if needed := slotsFor(t.Len()); needed*8 < len(t.slots) {
		t.slots = make([]slot, needed)
	}
	clear(t.slots)
	t.Keys.Reset()
}

// Keep forgets all but the selected keys. Key ids[i] gets the number i.
func (t *KeyTable) Keep(ids []int32) {
	kept := column.NewBatch(t.Keys.Types())
	kept.AppendRows(t.Keys, ids)
	t.Reset()
	t.Insert(kept.Columns, kept.Rows)
}

func slotsFor(keys int) int { return max(minSlots, 1<<bits.Len(uint(2*keys))) }

// Insert returns the number of each row's key, adding those that are new. The result is
// borrowed until the next call.
//
// It works in passes: first it trusts the tags, then it checks the keys a column at a time,
// and last it redoes the rare rows whose tag belonged to another key.
func (t *KeyTable) Insert(keys []*column.Vector, rows int) []int32 {
	t.hashes = Hash(t.hashes, keys, rows)
	t.ids = column.Resize(t.ids, rows)
	t.matchTags()
	t.Keys.AppendRows(&column.Batch{Columns: keys}, t.fresh)
	if len(t.fresh) == rows {
		return t.ids
	}
	if len(t.all) < rows {
		t.all = column.Sequence(t.all, 0, rows)
	}
	t.different = column.Extend(t.different[:0], rows)
	for i, v := range keys {
		column.MarkDifferent(t.different, v, t.all[:rows], t.Keys.Columns[i], t.ids)
	}
	for row, different := range t.different {
		if different {
			t.ids[row] = t.insertRow(keys, row)
		}
	}
	return t.ids
}

// matchTags gives each row the first key that has its tag, or a new number.
func (t *KeyTable) matchTags() {
	t.fresh = t.fresh[:0]
	slots, count := t.slots, int32(t.Len())
	for _, row := range t.matchAtHome() {
		tag, mask := Tag(t.hashes[row]), uint32(len(slots)-1)
		i := tag & mask
		for slots[i].id != 0 && slots[i].tag != tag {
			i = (i + 1) & mask
		}
		if slots[i].id != 0 {
			t.ids[row] = slots[i].id - 1
			continue
		}
		t.ids[row], t.fresh = count, append(t.fresh, row)
		count++
		slots[i] = slot{tag, count}
		if int(count)*2 > len(slots) {
			slots = t.grow()
		}
	}
}

// matchAtHome settles the rows whose tag is in the first slot that it can have, and selects the others. Its first loop does not branch
// on what it reads, so the processor fetches many slots at once, and those of the other rows are then in its cache.
func (t *KeyTable) matchAtHome() (rest []int32) {
	t.rest = column.Resize(t.rest, len(t.hashes))
	slots, ids, rest, count := t.slots, t.ids[:len(t.hashes)], t.rest, 0
	for row, hash := range t.hashes {
		s := slots[Tag(hash)&uint32(len(slots)-1)]
		isOther := int32(-int64(s.tag^Tag(hash)) >> 63) // all ones or none
		ids[row] = (s.id - 1) | isOther
	}
	for row, id := range ids {
		rest[count] = int32(row)
		count += int(uint32(id) >> 31)
	}
	return rest[:count]
}

func (t *KeyTable) insertRow(keys []*column.Vector, row int) int32 {
	tag, mask := Tag(t.hashes[row]), uint32(len(t.slots)-1)
	i := tag & mask
	for ; t.slots[i].id != 0; i = (i + 1) & mask {
		if id := t.slots[i].id - 1; t.slots[i].tag == tag && t.holds(id, keys, row) {
			return id
		}
	}
	t.Keys.AppendRows(&column.Batch{Columns: keys}, []int32{int32(row)})
	t.slots[i] = slot{tag, int32(t.Len())}
	if t.Len()*2 > len(t.slots) {
		t.grow()
	}
	return int32(t.Len() - 1)
}

func (t *KeyTable) holds(id int32, keys []*column.Vector, row int) bool {
	for i, v := range keys {
		if !column.Same(v, row, t.Keys.Columns[i], int(id)) {
			return false
		}
	}
	return true
}

func (t *KeyTable) grow() []slot {
	slots := column.Make[slot](2 * len(t.slots))
	mask := uint32(len(slots) - 1)
	for _, s := range t.slots {
		if s.id != 0 {
			i := s.tag & mask
			for slots[i].id != 0 {
				i = (i + 1) & mask
			}
			slots[i] = s
		}
	}
	t.slots = slots
	return slots
}
