package calendar

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func mustZone(t *testing.T, name string) *time.Location {
	t.Helper()
	zone, err := LoadZone(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func at(t *testing.T, text string) int64 {
	t.Helper()
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed.UnixMicro()
}

// eachSample visits times in zones with odd offsets and changes: random ones, and ones near a change.
func eachSample(t *testing.T, visit func(random *rand.Rand, moment time.Time)) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 1))
	for _, name := range []string{"UTC", "-03:30", "Europe/Berlin", "America/Sao_Paulo", "Australia/Lord_Howe", "Asia/Kathmandu", "Pacific/Apia"} {
		zone := mustZone(t, name)
		for range 1000 {
			visit(random, time.UnixMicro(MinInstant+2*Day+random.Int64N(MaxInstant-MinInstant-4*Day)).In(zone))
			if _, change := time.UnixMicro(random.Int64N(60 * 365 * Day)).In(zone).ZoneBounds(); !change.IsZero() {
				visit(random, change.Add(time.Duration(random.IntN(25)-12)*10*time.Minute))
			}
		}
	}
}

func wallOf(moment time.Time) int64 {
	_, offset := moment.Zone()
	return moment.UnixMicro() + int64(offset)*Second
}

func TestDatesAgreeWithTime(t *testing.T) {
	for month := time.Date(1, 1, 1, 0, 0, 0, 0, time.UTC); month.Year() <= 9999; month = month.AddDate(0, 1, 0) {
		y, m, date := int64(month.Year()), int64(month.Month()), month.UnixMicro()/Day
		days := int64(month.AddDate(0, 1, -1).Day())
		if Date(y, m, 1) != date || MonthStart(MonthNumber(y, m)) != date || DaysInMonth(y, m) != days || Weekday(date) != int64(month.Weekday()) {
			t.Fatalf("%v: date %d, %d days, weekday %d", month, Date(y, m, 1), DaysInMonth(y, m), Weekday(date))
		}
		if year, month, day := Civil(date + days - 1); year != y || month != m || day != days {
			t.Fatalf("the end of %d-%d is %d-%d-%d", y, m, year, month, day)
		}
	}
	if MinInstant != at(t, "0001-01-01T00:00:00Z") || MaxInstant != at(t, "9999-12-31T23:59:59.999999Z") {
		t.Error("the range of instants is not the years 1 to 9999")
	}
}

func TestWallTimesAgreeWithTime(t *testing.T) {
	eachSample(t, func(_ *rand.Rand, moment time.Time) {
		wall, zone := wallOf(moment), moment.Location()
		back := time.UnixMicro(FromWall(wall, zone)).In(zone)
		if ToWall(moment.UnixMicro(), zone) != wall || wallOf(back) != wall || back.After(moment) {
			t.Fatalf("%v comes back as %v", moment, back)
		}
	})
}

func TestAddAgreesWithTime(t *testing.T) {
	eachSample(t, func(random *rand.Rand, target time.Time) {
		// Starting some way before the sample makes the results land around changes of the clock.
		months, days := random.IntN(3)*(random.IntN(25)-12), 1+random.IntN(40)
		start := target.AddDate(0, -months, -days)
		if start.Day() > 28 || start.Year() < 1 {
			return
		}
		got := Add(start.UnixMicro(), Duration{Months: int64(months), Days: int64(days)}, start.Location())
		wall := time.UnixMicro(wallOf(start)).UTC().AddDate(0, months, days).UnixMicro()
		exists := wallOf(start.AddDate(0, months, days)) == wall
		if gotWall := wallOf(time.UnixMicro(got).In(start.Location())); exists && gotWall != wall || !exists && gotWall <= wall {
			t.Fatalf("%v + %d months %d days = %v", start, months, days, time.UnixMicro(got).In(start.Location()))
		}
	})
}

func TestAddAtTheEdges(t *testing.T) {
	for _, c := range []struct {
		start string
		d     Duration
		want  string
	}{
		{"2024-01-31T10:00:00+01:00", Duration{Months: 1}, "2024-02-29T10:00:00+01:00"},
		{"2024-02-29T10:00:00+01:00", Duration{Months: -12}, "2023-02-28T10:00:00+01:00"},
		{"2026-01-31T10:00:00+01:00", Duration{Months: 1, Days: 1}, "2026-03-01T10:00:00+01:00"},
		{"2026-03-28T12:00:00+01:00", Duration{Micros: Day}, "2026-03-29T13:00:00+02:00"},
		{"2026-03-28T02:30:00+01:00", Duration{Days: 1}, "2026-03-29T03:30:00+02:00"},
		{"2026-10-26T02:30:00+01:00", Duration{Days: -1}, "2026-10-25T02:30:00+02:00"},
		{"2026-10-25T02:30:00+01:00", Duration{}, "2026-10-25T02:30:00+01:00"},
	} {
		if got := Add(at(t, c.start), c.d, mustZone(t, "Europe/Berlin")); got != at(t, c.want) {
			t.Errorf("%s + %s = %v, want %s", c.start, c.d, time.UnixMicro(got).UTC(), c.want)
		}
	}
}

func TestTextAgreesWithTime(t *testing.T) {
	var p Parser
	eachSample(t, func(random *rand.Rand, moment time.Time) {
		moment = moment.Truncate([]time.Duration{time.Microsecond, time.Millisecond, time.Second}[random.IntN(3)])
		p.Zone = moment.Location()
		text := AppendInstant(nil, moment.UnixMicro(), p.Zone)
		want := strings.TrimSuffix(strings.TrimSuffix(moment.Format("2006-01-02 15:04:05.000000"), "000"), ".000")
		if back, ok := p.Instant(text); string(text) != want || !ok || ToWall(back, p.Zone) != wallOf(moment) {
			t.Fatalf("%v is written %s and read as %d, %v", moment, text, back, ok)
		}
		if _, offset := moment.Zone(); offset%60 != 0 {
			return
		}
		for _, format := range []string{time.RFC3339Nano, "2006/1/2 15:04:05,000000000 -0700"} {
			if got, ok := p.Instant([]byte(moment.Format(format))); !ok || got != moment.UnixMicro() {
				t.Fatalf("%s is read as %d, %v", moment.Format(format), got, ok)
			}
		}
	})
}

func TestParserRefusesWhatIsNoTime(t *testing.T) {
	p := Parser{Zone: time.UTC}
	for _, text := range []string{
		"", "2026", "2026-02-29", "2026-13-01", "0000-01-01", "2026-01/01", "2026-01-011", "2026-01-01T", "2026-01-01 10",
		"2026-01-01 24:00", "2026-01-01 10:60", "2026-01-01 10:00:60", "2026-01-01 10:00:00.", "2026-01-01 10:00:00.Z",
		"2026-01-01 10:00+1", "2026-01-01 10:00+24", "2026-01-01 10:00+01:", "2026-01-01 10:00Zx", "9999-12-31 23:00-02",
		strings.Repeat("\x00", dateLength),
	} {
		for range 2 { // the second time with its date remembered
			if _, ok := p.Instant([]byte(text)); ok {
				t.Errorf("%q is accepted", text)
			}
		}
	}
}

func TestLoadZoneRefusesWhatIsNoZone(t *testing.T) {
	for _, name := range []string{"", "Mars/Olympus", "+25:00", "../UTC", "Local"} {
		if _, err := LoadZone(name); err == nil {
			t.Errorf("%q is accepted", name)
		}
	}
}

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]string{
		"5 seconds": "5 SECONDS", "1.5h": "90 MINUTES", "1 hour 30 mins": "90 MINUTES", "1m": "1 MINUTE", "250ms": "250 MILLISECONDS",
		"2 weeks": "2 WEEKS", "14 days": "14 DAYS", "1.5 days": "36 HOURS", "1 quarter": "3 MONTHS", "0.5 years": "6 MONTHS",
		"1 year 2 days 3 us": "1 YEAR 2 DAYS 3 MICROSECONDS", "-2 s": "-2 SECONDS", "0 days": "0 SECONDS",
	} {
		if got, err := ParseDuration(text); err != nil || got.String() != want {
			t.Errorf("%q = %s, %v; want %s", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"": "not a duration", "5": "not a duration", "5 secnods": "did you mean SECOND?", "0.5 months": "part of a month",
		"0.5 us": "part of a microsecond", "99999999999999999999 days": "longer than", "9000 years 9000 years": "longer than",
	} {
		if _, err := ParseDuration(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
