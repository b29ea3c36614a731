package csv

import (
	"slices"
	"strings"
	"unicode"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/format/record"
)

// Plan says where the wanted columns are in the records of one input. It never changes once it is in use.
type Plan struct {
	Header
	// Missing has the wanted columns that the header lacks.
	Missing []string

	width   int
	columns []plannedColumn
	unknown []int
}

type plannedColumn struct {
	field  int // or absent
	isText bool
}

const absent = -1

// Plan matches the wanted fields with the header's names. Columns are all those of the stream.
func (h Header) Plan(wanted []column.Field, columns []string) (*Plan, error) {
	plan, names := &Plan{Header: h, width: len(h.Names)}, newMatcher(h.Names, columns)
	for _, field := range wanted {
		place := names.find(field.Name)
		if place == absent {
			plan.Missing = append(plan.Missing, field.Name)
		} else if twin, isRepeated := h.twins[place]; isRepeated && !slices.ContainsFunc(columns, func(c string) bool { return strings.EqualFold(c, twin) }) {
			return nil, diag.Errorf("the header names the column %s more than once", field.Name).
				Hintf("declare %s too, which is the second; or rename one in the file", twin)
		}
		plan.columns = append(plan.columns, plannedColumn{place, field.Type == column.Varchar || field.Type == column.Bytes})
	}
	return plan, nil
}

// WatchUnknown has a decoder report the fields that are not wanted, and have values.
func (p *Plan) WatchUnknown() {
	isWanted := make([]bool, p.width)
	for _, c := range p.columns {
		if c.field != absent {
			isWanted[c.field] = true
		}
	}
	for i := range isWanted {
		if !isWanted[i] {
			p.unknown = append(p.unknown, i)
		}
	}
}

// CheckAgainst refuses a header that has none of a stream's columns, since every row would be all NULL.
func (h Header) CheckAgainst(columns []string) error {
	if len(h.Names) == 0 || len(columns) == 0 || newMatcher(h.Names, columns).count(columns) > 0 {
		return nil
	}
	return diag.Errorf("the header (%s) names none of the stream's columns (%s)", diag.Shorten(diag.List(h.Names), 200), diag.List(columns)).
		Hintf("if the first line is data, add header = false; else check the names, and the options delimiter and format")
}

// matcher finds a column among names: ignoring case or, failing that, also what is between words, as in Order ID and order_id.
type matcher struct{ exact, loose map[string]int }

// newMatcher leaves a name that is exactly one of columns to that one.
func newMatcher(names, columns []string) matcher {
	m, taken := matcher{map[string]int{}, map[string]int{}}, map[string]bool{}
	for _, name := range columns {
		taken[record.Fold(name)] = true
	}
	for i, name := range slices.Backward(names) {
		m.exact[record.Fold(name)] = i
		if _, isRepeated := m.loose[joinWords(name)]; isRepeated {
			m.loose[joinWords(name)] = absent
		} else if !taken[record.Fold(name)] {
			m.loose[joinWords(name)] = i
		}
	}
	return m
}

func joinWords(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' {
			return -1
		}
		return r
	}, record.Fold(name))
}

func (m matcher) find(name string) int {
	if place, found := m.exact[record.Fold(name)]; found {
		return place
	} else if place, found = m.loose[joinWords(name)]; found {
		return place
	}
	return absent
}

func (m matcher) count(columns []string) (n int) {
	for _, name := range columns {
		if m.find(name) != absent {
			n++
		}
	}
	return n
}
