package calendar

import (
	"strings"
	"testing"
)

func TestJavaLayouts(t *testing.T) {
	instant := Date(2026, 3, 5)*Day + 4*Hour + 7*Minute + 9*Second + 20*Millisecond
	for _, x := range []struct{ zone, pattern, want string }{
		{"UTC", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "2026-03-05T04:07:09.020Z"},
		{"UTC", "yyyyMMddHHmmssSS Z", "2026030504070902 +0000"},
		{"Asia/Kolkata", "d/M/yy h:m:s.SSSSSS a X", "5/3/26 9:37:9.020000 AM +0530"},
		{"Asia/Shanghai", "EEE, dd MMM uuuu HH:mm:ss.SS X XX xxx", "Thu, 05 Mar 2026 12:07:09.02 +08 +0800 +08:00"},
		{"America/Lima", "yyyy DDD H 'o''clock' m''s.SS VV 100%", "2026 063 23 o'clock 7'9.02 America/Lima 100%"},
	} {
		zone, err := LoadZone(x.zone)
		if err != nil {
			t.Fatal(err)
		}
		layout, err := ParseJavaLayout(x.pattern)
		if err != nil {
			t.Fatal(err)
		}
		if got := string(layout.Append(nil, instant, zone)); got != x.want {
			t.Errorf("%s: wrote %q, want %q", x.pattern, got, x.want)
		}
		if got, ok := layout.Parse([]byte(x.want), zone); !ok || got != instant {
			t.Errorf("%s: read %d, %v, want %d", x.pattern, got, ok, instant)
		}
	}
}

func TestWrongJavaLayouts(t *testing.T) {
	for pattern, want := range map[string]string{
		"yyyy-MM-ddTHH": "unknown field T", "SSSSSSSSSS": "unknown field S", "HH 'h": "never closed", "%Y-%m": "not a Java pattern",
	} {
		if _, err := ParseJavaLayout(pattern); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", pattern, err, want)
		}
	}
}
