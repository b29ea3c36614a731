package external

import (
	"time"

	"stsql/internal/calendar"
	"stsql/internal/diag"
)

// Options say how a table is read, whatever its connector.
type Options struct {
	// Refresh is how long rows are used before they are read again.
	Refresh time.Duration
}

// TakeOptions reads the Options and removes them from given, which leaves the connector's own.
func TakeOptions(given map[string]string) (Options, error) {
	o := Options{Refresh: time.Minute}
	if text, ok := take(given, "refresh"); ok {
		d, err := calendar.ParseDuration(text)
		if err != nil {
			return o, diag.Errorf("the option refresh is a duration, not %s", diag.Quote(text)).Hintf("write it as in refresh = '30 seconds'")
		}
		const longest = 100 * 365 * calendar.Day
		if o.Refresh = time.Duration(min(d.Longest(), longest)) * time.Microsecond; d.Longest() <= 0 {
			return o, diag.Errorf("refresh must be longer than 0")
		}
	}
	return o, nil
}

func take(options map[string]string, name string) (value string, ok bool) {
	value, ok = options[name]
	delete(options, name)
	return value, ok
}
