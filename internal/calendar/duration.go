package calendar

import (
	"math/big"
	"regexp"
	"strings"
	"time"

	"stsql/internal/diag"
)

// Duration is a length of time. Months and days follow the calendar, so they are kept apart.
type Duration struct {
	Months int64
	Days   int64
	Micros int64
	// Weeks says that Days was written in weeks: such windows start on a Monday.
	Weeks bool
}

// MaxSpan is the longest duration. It keeps sums of a few times and durations far from overflow.
const MaxSpan = 10_000 * 12 * 31 * Day

type unit struct {
	name    string
	aliases []string
	length  Duration
}

var units = []unit{
	{"YEAR", []string{"Y", "YR"}, Duration{Months: 12}},
	{"QUARTER", nil, Duration{Months: 3}},
	{"MONTH", []string{"MON"}, Duration{Months: 1}},
	{"WEEK", []string{"W"}, Duration{Days: 7, Weeks: true}},
	{"DAY", []string{"D"}, Duration{Days: 1}},
	{"HOUR", []string{"H", "HR"}, Duration{Micros: Hour}},
	{"MINUTE", []string{"M", "MIN"}, Duration{Micros: Minute}},
	{"SECOND", []string{"S", "SEC"}, Duration{Micros: Second}},
	{"MILLISECOND", []string{"MS"}, Duration{Micros: Millisecond}},
	{"MICROSECOND", []string{"US"}, Duration{Micros: 1}},
}

// Unit returns the length of the unit that word names in full, in the singular or the plural.
func Unit(word string) (Duration, bool) {
	word = strings.TrimSuffix(strings.ToUpper(word), "S")
	for _, u := range units {
		if word == u.name {
			return u.length, true
		}
	}
	return Duration{}, false
}

// UnitNames lists the units from the longest to the shortest.
func UnitNames() []string {
	names := make([]string, len(units))
	for i, u := range units {
		names[i] = u.name
	}
	return names
}

func unitOrAbbreviation(word string) (Duration, bool) {
	word = strings.ToUpper(word)
	for _, u := range units {
		for _, alias := range u.aliases {
			if word == alias || len(alias) > 1 && word == alias+"S" {
				return u.length, true
			}
		}
	}
	return Unit(word)
}

var durationTerm = regexp.MustCompile(`^\s*([+-]?(?:\d{1,30}(?:\.\d{0,30})?|\.\d{1,30}))\s*([A-Za-z]+)\s*`)

// ParseDuration reads text such as "5 seconds", "1.5h" or "1 hour 30 minutes".
func ParseDuration(text string) (Duration, error) {
	var total Duration
	for rest, first := text, true; first || rest != ""; first = false {
		term := durationTerm.FindStringSubmatch(rest)
		if term == nil {
			return Duration{}, diag.Errorf("%s is not a duration", diag.Quote(text)).Hintf("write a number and a unit, such as 5 seconds")
		}
		length, ok := unitOrAbbreviation(term[2])
		if !ok {
			return Duration{}, diag.Errorf("unknown unit of time %s", diag.Quote(term[2])).
				Hintf("the units are %s", diag.List(UnitNames())).Suggest(term[2], UnitNames())
		}
		part, err := length.timesText(term[1])
		if err != nil {
			return Duration{}, err
		}
		total = Duration{total.Months + part.Months, total.Days + part.Days, total.Micros + part.Micros, first && part.Weeks}
		if span := total.Longest(); span > MaxSpan || span < -MaxSpan {
			return Duration{}, errTooLong()
		}
		rest = rest[len(term[0]):]
	}
	return total, nil
}

func errTooLong() error { return diag.Errorf("a duration cannot be longer than 10000 years") }

// timesText multiplies a unit by a decimal number.
func (d Duration) timesText(number string) (Duration, error) {
	factor, _ := new(big.Rat).SetString(number)
	scaled := func(n int64) *big.Rat { return new(big.Rat).Mul(factor, big.NewRat(n, 1)) }
	span, months, days := scaled(d.Longest()), scaled(d.Months), scaled(d.Days)
	switch {
	case new(big.Rat).Abs(span).Cmp(big.NewRat(MaxSpan, 1)) > 0:
		return Duration{}, errTooLong()
	case !months.IsInt():
		return Duration{}, diag.Errorf("a duration cannot hold part of a month").Hintf("write it in days")
	case !span.IsInt():
		return Duration{}, diag.Errorf("a duration cannot hold part of a microsecond")
	case d.Micros != 0 || !days.IsInt():
		return Duration{Micros: span.Num().Int64()}, nil
	}
	return Duration{Months: months.Num().Int64(), Days: days.Num().Int64(), Weeks: d.Weeks}, nil
}

// Times returns n times d, and reports whether that is within MaxSpan.
func (d Duration) Times(n int64) (Duration, bool) {
	length := max(d.Months, -d.Months)*31*Day + max(d.Days, -d.Days)*Day + max(d.Micros, -d.Micros)
	if length > 0 && (n > MaxSpan/length || n < -MaxSpan/length) {
		return Duration{}, false
	}
	return Duration{d.Months * n, d.Days * n, d.Micros * n, d.Weeks}, true
}

// Negate returns -d.
func (d Duration) Negate() Duration { return Duration{-d.Months, -d.Days, -d.Micros, d.Weeks} }

// Fixed returns d in microseconds, with days of 24 hours. It reports false if d has months.
func (d Duration) Fixed() (int64, bool) { return d.Days*Day + d.Micros, d.Months == 0 }

// Longest returns d in microseconds, with days of 24 hours and months of 31 days.
func (d Duration) Longest() int64 { return (d.Months*31+d.Days)*Day + d.Micros }

// Range bounds how many microseconds adding d moves an instant in zone.
func (d Duration) Range(zone *time.Location) (least, most int64) {
	shortest := d.Longest() - d.Months*3*Day
	least, most = min(shortest, d.Longest()), max(shortest, d.Longest())
	if zone != time.UTC && (d.Months != 0 || d.Days != 0) {
		return least - Day, most + Day // clocks have been changed by as much as a day
	}
	return least, most
}

// String writes d as SQL does, in the largest unit that divides each of its parts.
func (d Duration) String() string {
	var parts []string
	add := func(amount int64, size func(Duration) int64) {
		for _, u := range units {
			n := size(u.length)
			if amount != 0 && n != 0 && amount%n == 0 && u.name != "QUARTER" && (d.Weeks || !u.length.Weeks) {
				sign := ""
				if amount < 0 {
					sign, amount = "-", -amount
				}
				parts = append(parts, sign+strings.ToUpper(diag.Count(amount/n, u.name)))
				return
			}
		}
	}
	add(d.Months, func(u Duration) int64 { return u.Months })
	add(d.Days, func(u Duration) int64 { return u.Days })
	add(d.Micros, func(u Duration) int64 { return u.Micros })
	if len(parts) == 0 {
		return "0 SECONDS"
	}
	return strings.Join(parts, " ")
}

// Span writes a number of microseconds as a duration.
func Span(micros int64) string { return Duration{Micros: micros}.String() }
