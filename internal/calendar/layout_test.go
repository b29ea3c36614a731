package calendar

import (
	"math/rand/v2"
	"testing"
	"time"
)

func mustLayout(t *testing.T, format string) *Layout {
	t.Helper()
	layout, err := ParseLayout(format)
	if err != nil {
		t.Fatal(err)
	}
	return layout
}

func TestLayoutWritesAsTimeDoes(t *testing.T) {
	layout := mustLayout(t, "%a %A %b %B %d %-d %m %-m %y %Y %j %H %I %-I %p %M %S.%g %S.%f %S.%n %c %%c")
	const format = "Mon Monday Jan January 02 2 01 1 06 2006 002 15 03 3 PM 04 05.000 05.000000 05.000000000 2006-01-02 15:04:05 %c"
	eachSample(t, func(_ *rand.Rand, moment time.Time) {
		if got := string(layout.Append(nil, moment.UnixMicro(), moment.Location())); got != moment.Format(format) {
			t.Fatalf("got %s, want %s", got, moment.Format(format))
		}
	})
}

func TestLayoutReadsWhatItWrites(t *testing.T) {
	for _, format := range []string{"%Y%m%d%H%M%S%f", "%A, %-d %B %Y %-I:%M:%S.%n %p", "%Y %j %T.%f", "%G-W%V-%u %T.%f", "%Y %U %w %T.%f", "%Y %W %a %T.%f"} {
		layout := mustLayout(t, format)
		eachSample(t, func(_ *rand.Rand, moment time.Time) {
			text := layout.Append(nil, moment.UnixMicro(), moment.Location())
			if got, ok := layout.Parse(text, moment.Location()); !ok || ToWall(got, moment.Location()) != wallOf(moment) {
				t.Fatalf("%s in %s is read as %d, %v", text, format, got, ok)
			}
		})
	}
}

func TestLayoutParse(t *testing.T) {
	for _, c := range []struct{ format, text, want string }{
		{"%H", "7", "1900-01-01T07:00:00+02:00"},
		{"%y", "68", "2068-01-01T00:00:00+02:00"},
		{"%y", "69", "1969-01-01T00:00:00+02:00"},
		{"%Y %b %d %S.%f", " 2026 MAR   5 1.25 ", "2026-03-05T00:00:01.25+02:00"},
		{"%Y %I%p", "2026 12am", "2026-01-01T00:00:00+02:00"},
		{"[%Y %z]", "[2026 -0330]", "2026-01-01T00:00:00-03:30"},
		{"%Y%z %H", "2026+05 10", "2026-01-01T10:00:00+05:00"},
		{"%Y%z", "2026Z", "2026-01-01T00:00:00Z"},
		{"%Z %Y", "Asia/Tokyo 2026", "2026-01-01T00:00:00+09:00"},
		{"%Y %Z", "2026 Mars", ""},
		{"%Y %m", "20261", ""},
		{"%Y", "2026x", ""},
		{"%Y", "", ""},
		{"%x", "2026-02-29", ""},
		{"%Y %j", "2026 366", ""},
		{"%H %p", "13 pm", ""},
		{"%x", "0001-01-01", ""},
	} {
		got, ok := mustLayout(t, c.format).Parse([]byte(c.text), mustZone(t, "+02:00"))
		if ok != (c.want != "") || ok && got != at(t, c.want) {
			t.Errorf("%q in %q = %v, %v; want %s", c.text, c.format, time.UnixMicro(got).UTC(), ok, c.want)
		}
	}
}

func TestParseLayoutRefusesUnknownSpecifiers(t *testing.T) {
	for _, format := range []string{"%", "%Y%", "%-", "%Q", "%-Y", "%-%", "%é", "%\x00"} {
		if _, err := ParseLayout(format); err == nil {
			t.Errorf("%q is accepted", format)
		}
	}
}
