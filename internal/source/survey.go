package source

import (
	"slices"
	"sync/atomic"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/operator"
	"stsql/internal/stats"
)

// survey is what a scan has noticed about its rows.
type survey struct {
	// lateness has how far each row was behind the greatest time before it in its split.
	lateness stats.Histogram
	fields   []FieldReport
	names    []string
	// askedNames is set once a block has been asked for its names, which is slow.
	askedNames atomic.Bool
}

// FieldReport is what was noticed about one column.
type FieldReport struct {
	Name     string
	HasValue bool
	// In1970 counts the times in that year, which nearly always stem from a 0 or a wrong unit.
	In1970 Tally
}

// inspect looks at all rows of a chunk, before any is left out.
func (s *Scan) inspect(c *Chunk, block connector.Block) {
	for i, v := range c.all.Columns {
		of := s.layout[i]
		if i >= len(s.Fields) && (s.Watermark == nil || of != s.Watermark.Time) {
			continue
		}
		field := FieldReport{Name: of.Name, HasValue: len(v.Nulls) < c.rows || slices.Contains(v.Nulls, false)}
		if v.Type == column.Timestamp {
			for row, t := range v.Ints {
				if uint64(t) < uint64(365*calendar.Day) && !v.IsNull(row) {
					field.In1970.addTime(c.all, row, of.Name, t)
				}
			}
		}
		if named, ok := block.(connector.Named); ok && c.rows > 0 && !field.HasValue && !s.survey.askedNames.Swap(true) {
			c.names = named.FieldNames()
		}
		c.fields = append(c.fields, field)
	}
}

func (s *survey) add(c *Chunk) {
	if c.names != nil {
		s.names = c.names
	}
	for _, seen := range c.fields {
		i := slices.IndexFunc(s.fields, func(f FieldReport) bool { return f.Name == seen.Name })
		if i < 0 {
			s.fields = append(s.fields, seen)
			continue
		}
		total := &s.fields[i]
		if total.In1970.Rows == 0 {
			total.In1970.Example = seen.In1970.Example
		}
		total.HasValue, total.In1970.Rows = total.HasValue || seen.HasValue, total.In1970.Rows+seen.In1970.Rows
	}
}

func (s *survey) addLateness(times, arrivals []int64, lag int64) {
	inOrder := int64(len(times))
	for row, t := range times {
		if arrival := arrivals[row]; arrival != operator.Start && t < arrival+lag {
			s.lateness.Add(arrival + lag - t)
			inOrder--
		}
	}
	s.lateness.Zeros += inOrder
}
