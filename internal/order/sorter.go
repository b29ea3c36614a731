package order

import (
	"cmp"
	"iter"
	"slices"

	"stsql/internal/column"
)

// sorter sorts rows a key at a time, by a word that stands for the key's value. Only rows that
// tie on that word look at their columns again.
type sorter struct {
	entries, spare []entry
}

type entry struct {
	prefix uint64
	row    int32
}

// sort puts ascending rows of b in the order of keys. Rows that tie stay as they were.
func (s *sorter) sort(b *column.Batch, keys []Key, rows []int32) {
	s.entries, s.spare = column.Resize(s.entries, len(rows)), column.Resize(s.spare, len(rows))
	for i, row := range rows {
		s.entries[i].row = row
	}
	s.sortEntries(b, keys, s.entries)
	for i, e := range s.entries {
		rows[i] = e.row
	}
}

func (s *sorter) sortEntries(b *column.Batch, keys []Key, entries []entry) {
	if len(keys) == 0 || len(entries) < 2 {
		return
	}
	key, v := keys[0], b.Columns[keys[0].Column]
	layout, hasNulls := v.Type.Layout(), len(v.Nulls) > 0
	if layout == column.Texts && !hasNulls {
		s.sortTexts(b, keys, entries, 0)
		return
	}
	for i, e := range entries {
		entries[i].prefix = key.Prefix(v, int(e.row))
	}
	s.sortByPrefix(entries)
	for ties := range tiesOf(entries) {
		if hasNulls || layout == column.Wides {
			sortByComparing(b, keys, ties)
		} else {
			s.sortEntries(b, keys[1:], ties)
		}
	}
}

// sortTexts sorts entries whose first key is a text, not NULL, and the same in all of them up to depth. Texts such as
// paths and ids often start alike, so it goes on a word at a time for as long as that pays.
func (s *sorter) sortTexts(b *column.Batch, keys []Key, entries []entry, depth int) {
	const word, deepest = 8, 64
	v, longest := b.Columns[keys[0].Column], 0
	for i, e := range entries {
		text := v.Text(int(e.row))
		entries[i].prefix, longest = column.TextPrefix(text[min(depth, len(text)):]), max(longest, len(text))
	}
	if depth >= deepest && longest > depth {
		sortByComparing(b, keys, entries)
		return
	}
	for i, e := range entries {
		if longest <= depth { // they can differ only in how many zero bytes they end with
			e.prefix = uint64(len(v.Text(int(e.row))))
		}
		if entries[i] = e; keys[0].Descending {
			entries[i].prefix = ^e.prefix
		}
	}
	s.sortByPrefix(entries)
	for ties := range tiesOf(entries) {
		if longest <= depth {
			s.sortEntries(b, keys[1:], ties)
		} else {
			s.sortTexts(b, keys, ties, depth+word)
		}
	}
}

func sortByComparing(b *column.Batch, keys []Key, entries []entry) {
	slices.SortFunc(entries, func(x, y entry) int {
		return cmp.Or(CompareRows(keys, b, int(x.row), b, int(y.row)), cmp.Compare(x.row, y.row))
	})
}

// tiesOf yields each run of several sorted entries that have one prefix. Their prefixes may then be changed.
func tiesOf(entries []entry) iter.Seq[[]entry] {
	return func(yield func([]entry) bool) {
		for len(entries) > 0 {
			n := 1
			for n < len(entries) && entries[n].prefix == entries[0].prefix {
				n++
			}
			if n > 1 && !yield(entries[:n]) {
				return
			}
			entries = entries[n:]
		}
	}
}

// sortByPrefix is a stable radix sort that passes over the bytes in which all prefixes agree.
func (s *sorter) sortByPrefix(entries []entry) {
	const fewEntries = 64
	if len(entries) <= fewEntries {
		for i, e := range entries {
			for ; i > 0 && entries[i-1].prefix > e.prefix; i-- {
				entries[i] = entries[i-1]
			}
			entries[i] = e
		}
		return
	}
	var varying uint64
	for _, e := range entries {
		varying |= e.prefix ^ entries[0].prefix
	}
	from, to := entries, s.spare[:len(entries)]
	for shift := 0; shift < 64; shift += 8 {
		if byte(varying>>shift) == 0 {
			continue
		}
		var places [256]int
		for _, e := range from {
			places[byte(e.prefix>>shift)]++
		}
		start := 0
		for digit, count := range places {
			places[digit], start = start, start+count
		}
		for _, e := range from {
			to[places[byte(e.prefix>>shift)]] = e
			places[byte(e.prefix>>shift)]++
		}
		from, to = to, from
	}
	copy(entries, from)
}
