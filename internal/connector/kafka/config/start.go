package config

import (
	"strings"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/diag"
)

// Start is where a new scan begins. The zero Start is the earliest record.
type Start struct {
	Latest bool
	// instant is kept as text, because its zone may be the scan's.
	instant string
	back    *calendar.Duration
}

func parseStart(value string) (Start, error) {
	switch strings.ToLower(value) {
	case "earliest":
		return Start{}, nil
	case "latest":
		return Start{Latest: true}, nil
	}
	if _, ok := (&calendar.Parser{Zone: time.UTC}).Instant([]byte(value)); ok {
		return Start{instant: value}, nil
	}
	if back, err := calendar.ParseDuration(strings.TrimSuffix(strings.TrimPrefix(value, "-"), " ago")); err == nil && back.Longest() >= 0 {
		return Start{back: &back}, nil
	}
	return Start{}, diag.Errorf("cannot start at %s", diag.Quote(value)).
		Hintf("the option start is 'earliest', 'latest', a time such as '2026-01-01 10:00:00', or a duration back such as '2 hours'").
		Suggest(value, []string{"earliest", "latest"})
}

// Instant returns the time of the first record to read, if s gives one.
func (s Start) Instant(now time.Time, zone *time.Location) (instant int64, ok bool) {
	if s.back != nil {
		return calendar.Add(now.UnixMicro(), s.back.Negate(), zone), true
	}
	if s.instant == "" {
		return 0, false
	}
	return (&calendar.Parser{Zone: zone}).Instant([]byte(s.instant))
}
