package stats

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
)

// KeySample finds the commonest keys in bounded memory. It looks at each of the first rows, and
// then at fewer and fewer. One goroutine may use it at a time.
type KeySample struct {
	rows   int64
	counts map[string]int64
	// skip is how many rows lie before the next one to look at.
	skip   int
	random uint64
	text   []byte
}

const (
	maxSampledKeys = 1024
	maxKeyLength   = 60
	// The gap between sampled rows grows by one in rowsPerGap rows, up to maxGap.
	rowsPerGap = 2048
	maxGap     = 512
)

// Add takes rows whose key is the columns at these places.
func (s *KeySample) Add(b *column.Batch, keys []int, zone *time.Location) {
	if s.counts == nil {
		s.counts = map[string]int64{}
	}
	for ; s.skip < b.Rows; s.skip += s.nextGap() {
		s.text = s.text[:0]
		for i, key := range keys {
			if i > 0 {
				s.text = append(s.text, ", "...)
			}
			if v := b.Columns[key]; v.IsNull(s.skip) {
				s.text = append(s.text, "NULL"...)
			} else {
				s.text = convert.Append(s.text, v, s.skip, zone)
			}
		}
		weight := s.meanGap()
		s.counts[diag.Shorten(string(s.text), maxKeyLength)] += weight
		s.rows += weight
		if len(s.counts) > maxSampledKeys {
			s.forgetRareKeys()
		}
	}
	s.skip -= b.Rows
}

func (s *KeySample) meanGap() int64 { return min(1+s.rows/rowsPerGap, maxGap) }

// nextGap varies, so that keys which come in turn are not mistaken for one hot key.
func (s *KeySample) nextGap() int {
	s.random = s.random*6364136223846793005 + 1442695040888963407
	return 1 + int(s.random>>33)%int(2*s.meanGap()-1)
}

func (s *KeySample) forgetRareKeys() {
	counts := slices.Sorted(maps.Values(s.counts))
	median := counts[len(counts)/2]
	maps.DeleteFunc(s.counts, func(_ string, count int64) bool { return count <= median })
}

// HotKey is a key and its share of all rows, from 0 to 1.
type HotKey struct {
	Key   string
	Share float64
}

// Hottest returns at most n keys of some samples together, the commonest first. Each has at least 1% of the rows.
func Hottest(samples []*KeySample, n int) []HotKey {
	var rows int64
	counts := map[string]int64{}
	for _, s := range samples {
		rows += s.rows
		for key, count := range s.counts {
			counts[key] += count
		}
	}
	var keys []HotKey
	for key, count := range counts {
		if 100*count >= rows {
			keys = append(keys, HotKey{key, float64(count) / float64(rows)})
		}
	}
	slices.SortFunc(keys, func(a, b HotKey) int { return cmp.Or(cmp.Compare(b.Share, a.Share), strings.Compare(a.Key, b.Key)) })
	return keys[:min(n, len(keys))]
}
