package convert

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/column"
)

func readOne(p *Parser, text string, t column.Type) (*column.Vector, bool) {
	v := column.NewVector(t)
	faults := p.Column(v, []byte(text), []Span{{End: int32(len(text))}}, nil)
	return v, len(faults) == 0
}

var pointNumber = regexp.MustCompile(`^-?(\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?$`)

// FuzzSpelling compares the fast paths with the general one, and both with the standard library.
func FuzzSpelling(f *testing.F) {
	for _, seed := range []string{"-1,234.50", "(1.234,5)", "1e5", "007", "$ 5", "2026-01-31T10:00:00.5+01:00", "Sat, 31 Jan 2026 10:00:00 +0100", "1/31/2026 1:05 PM"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, spelling := range []Spelling{{}, {Loose: true}, {true, '.', calendar.MonthFirst}, {true, ',', calendar.DayFirst}, {true, EitherMark, calendar.AnyOrder}} {
			for _, typ := range []column.Type{column.Int, column.BigInt, column.Double, column.Decimal(10, 2), column.Date, column.Timestamp} {
				p := NewParser(time.UTC)
				p.Spelling, p.Inferred = spelling, len(text)%2 == 0
				fast, ok := readOne(p, text, typ)
				general := column.NewVector(typ)
				general.Resize(1)
				if p.set(general, 0, []byte(text)) != ok || ok && !column.Same(fast, 0, general, 0) {
					t.Fatalf("%q as %s with %v: got %s (%t) and %s", text, typ, spelling, String(fast, 0, time.UTC), ok, String(general, 0, time.UTC))
				}
			}
		}
		p := NewParser(time.UTC)
		p.Spelling = Spelling{true, '.', calendar.MonthFirst}
		if want, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64); pointNumber.MatchString(text) && err == nil && !math.IsInf(want, 0) {
			swapped := *p
			swapped.Decimal = ','
			got, ok := readOne(p, text, column.Double)
			other, otherOK := readOne(&swapped, strings.NewReplacer(",", ".", ".", ",").Replace(text), column.Double)
			if !ok || !otherOK || got.Floats[0] != want || other.Floats[0] != want {
				t.Errorf("%q: got %v and %v, want %v", text, got.Floats, other.Floats, want)
			}
		}
		for _, layout := range []string{time.RFC3339Nano, time.RFC1123Z, "1/2/2006 3:04 PM", "January 2, 2006", "02/Jan/2006:15:04:05 -0700"} {
			// Go reads more than it writes, and has a year 0 and offsets of a whole day.
			want, err := time.Parse(layout, text)
			if _, offset := want.Zone(); err != nil || want.Format(layout) != text || want.Year() < 2 || want.Year() > 9998 || max(offset, -offset) >= 24*3600 {
				continue
			}
			if got, ok := readOne(p, text, column.Timestamp); !ok || got.Ints[0] != want.UnixMicro() {
				t.Errorf("%q: got %s, want %s", text, String(got, 0, time.UTC), want)
			}
		}
	})
}
