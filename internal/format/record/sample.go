package record

import (
	"bytes"
	"strconv"
	"strings"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/decimal"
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

	fields []column.Field
	index  map[string]int // by folded name
	folded []byte
	times  calendar.Parser
	layout func(text []byte) bool
}

// NewSample returns an empty sample. If isTime is not nil, it tells more spellings of a TIMESTAMP.
func NewSample(zone *time.Location, isTime func(text []byte) bool) *Sample {
	if isTime == nil {
		isTime = func([]byte) bool { return false }
	}
	return &Sample{index: map[string]int{}, times: calendar.Parser{Zone: zone}, layout: isTime}
}

// Observe notes that the named column held a value of type t, which may be column.Null.
func (s *Sample) Observe(name []byte, t column.Type) {
	s.folded = AppendFolded(s.folded[:0], name)
	switch i, known := s.index[string(s.folded)]; {
	case known:
		s.fields[i].Type = widen(s.fields[i].Type, t)
	case len(s.fields) == MaxColumns:
		s.TooWide = true
	default:
		s.index[string(s.folded)] = len(s.fields)
		s.fields = append(s.fields, column.Field{Name: strings.ToValidUTF8(string(name), "\uFFFD"), Type: t})
	}
}

// Reject notes a malformed record.
func (s *Sample) Reject(line int64, err error) {
	if s.Malformed++; s.FirstError == nil {
		s.FirstError, s.FirstErrorLine = err, line
	}
}

// Fields returns the columns in the order in which they were first seen.
func (s *Sample) Fields() []column.Field {
	fields := make([]column.Field, len(s.fields))
	for i, field := range s.fields {
		if fields[i] = field; field.Type == column.Null {
			fields[i].Type = column.Varchar
		}
	}
	return fields
}

// widen returns the narrowest type that reads the text of both a and b.
func widen(a, b column.Type) column.Type {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	if a == b || a == column.Null || a.IsNumber() && b.IsNumber() || a.IsTime() && b.IsTime() {
		return b
	}
	return column.Varchar
}

// StringType returns the type of a value that its format marks as a string: a time or VARCHAR.
func (s *Sample) StringType(text []byte) column.Type {
	if s.layout(text) {
		return column.Timestamp
	}
	if _, ok := s.times.Date(text); ok {
		return column.Date
	}
	if _, ok := s.times.Instant(text); ok {
		return column.Timestamp
	}
	return column.Varchar
}

// TextType returns the type of a value of which only the text is known.
func (s *Sample) TextType(text []byte) column.Type {
	text = bytes.Trim(text, " \t")
	if t := s.StringType(text); t != column.Varchar {
		return t
	}
	switch string(text) {
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return column.Boolean
	case "NaN", "Infinity", "-Infinity":
		return column.Double
	}
	return numberType(text)
}

func numberType(text []byte) column.Type {
	number, ok := decimal.Scan(text)
	// Postal codes and telephone numbers would lose a leading zero or plus.
	if !ok || text[0] == '+' || len(number.Whole) > 1 && number.Whole[0] == '0' {
		return column.Varchar
	}
	if value, _, fits := number.Scaled(0); fits && !bytes.ContainsAny(text, ".eE") {
		if column.BigInt.Holds(value) {
			return column.BigInt
		}
		return column.Decimal(decimal.MaxDigits, 0)
	}
	if _, err := strconv.ParseFloat(string(text), 64); err != nil {
		return column.Varchar
	}
	return column.Double
}
