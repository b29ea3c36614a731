package source

import (
	"cmp"
	"slices"
	"strings"

	"stsql/internal/diag"
	"stsql/internal/stats"
)

// CheckBadRun returns an error if a step's chunks have brought a split to limit bad rows in a row.
// Later has the rows of those chunks that the operators after the scan found bad.
func CheckBadRun(chunks []*Chunk, later []stats.RowError, limit int) error {
	slices.SortFunc(later, byPlace)
	for _, c := range chunks {
		s, previous := c.from, -1
		for _, bad := range c.allBad(later) {
			if bad.row > previous+1 {
				s.badRun = 0
			}
			if previous, s.badRun = bad.row, s.badRun+1; s.badRun >= limit {
				return diag.Errorf("%d rows in a row are bad, up to %s", limit, bad.Message()).Hintf("the data may have changed its form")
			}
		}
		if previous != c.rows-1 {
			s.badRun = 0
		}
	}
	return nil
}

func byPlace(a, b stats.RowError) int {
	return cmp.Or(strings.Compare(a.Split, b.Split), cmp.Compare(a.Line, b.Line))
}

// allBad returns, in their order, the chunk's own bad rows and those among the sorted later ones.
func (c *Chunk) allBad(later []stats.RowError) []badRow {
	if len(later) == 0 {
		return c.bad
	}
	all := slices.Clone(c.bad)
	for i, line := range c.all.Origin.Lines {
		if at, found := slices.BinarySearchFunc(later, stats.RowError{Split: c.all.Origin.Split, Line: line}, byPlace); found {
			row := i
			if len(c.kept) > 0 {
				row = int(c.kept[i])
			}
			all = append(all, badRow{row, later[at]})
		}
	}
	slices.SortFunc(all, func(a, b badRow) int { return cmp.Compare(a.row, b.row) })
	return all
}
