package record

import (
	"fmt"
	"strings"

	"stsql/internal/column"
	"stsql/internal/convert"
)

// MaxColumns is the most columns that a sample can have.
const MaxColumns = 10_000

// Sample infers columns from the records that a format shows it.
type Sample struct {
	// Records counts the well-formed records, and Malformed the others.
	Records, Malformed int
	// FirstError is what was wrong with the first malformed record, which began on FirstErrorLine.
	FirstError     error
	FirstErrorLine int64
	// TooWide says that columns were left out, since there were more than MaxColumns.
	TooWide bool
	// Parser tells the types of texts. Its spelling may change between records.
	Parser convert.Parser

	top     Guess
	scratch []byte
}

// NewSample returns an empty sample.
func NewSample(parser convert.Parser) *Sample {
	s := &Sample{Parser: parser}
	s.top.sample = s
	return s
}

// Column returns the guess for the named column, which it adds if that is new.
func (s *Sample) Column(name []byte) *Guess {
	if g := s.top.field(name, MaxColumns); g != nil {
		return g
	}
	s.TooWide = true
	return &Guess{sample: s}
}

// Has reports whether there is a column of that name.
func (s *Sample) Has(name string) bool { return s.top.index[Fold(name)] != nil }

// Reject notes a malformed record.
func (s *Sample) Reject(line int64, err error) {
	if s.Malformed++; s.FirstError == nil {
		s.FirstError, s.FirstErrorLine = err, line
	}
}

// Fields returns the columns in the order in which they were first seen.
func (s *Sample) Fields() []column.Field { return s.top.rowFields() }

// Doubts returns, by column, why its type may not be the one that is wanted.
func (s *Sample) Doubts() map[string]string {
	doubts := map[string]string{}
	for _, g := range s.top.fields {
		if doubt := g.doubt(); doubt != "" {
			doubts[g.name] = fmt.Sprintf("the column %s %s", g.name, doubt)
		}
	}
	return doubts
}

// field returns the guess for a key, or nil if that would be one more than limit.
func (g *Guess) field(name []byte, limit int) *Guess {
	s := g.sample
	s.scratch = AppendFolded(s.scratch[:0], name)
	known := g.index[string(s.scratch)]
	if known != nil || len(g.fields) == limit {
		return known
	}
	if g.index == nil {
		g.index = map[string]*Guess{}
	}
	added := &Guess{sample: s, name: strings.ToValidUTF8(string(name), "\uFFFD"), depth: g.depth + 1}
	g.index[string(s.scratch)], g.fields = added, append(g.fields, added)
	return added
}

func (g *Guess) rowFields() []column.Field {
	fields := make([]column.Field, len(g.fields))
	for i, field := range g.fields {
		fields[i] = column.Field{Name: field.name, Type: field.Type()}
	}
	return fields
}
