package external

import (
	"strconv"
	"strings"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/diag"
)

// Options say how a table is read, whatever its connector.
type Options struct {
	// Refresh is the time between two reads of the whole table.
	Refresh time.Duration
	// OnDemand says that a lookup fetches the keys that it needs. It remembers up to CacheRows of them, each for CacheTTL.
	OnDemand  bool
	CacheRows int
	CacheTTL  time.Duration
}

// readingOptions are the names of the Options.
var readingOptions = []string{"refresh", "lookup", "cache_rows", "cache_ttl"}

// TakeOptions reads the Options and removes them from given, which leaves the connector's own.
func TakeOptions(given map[string]string) (Options, error) {
	o := Options{Refresh: time.Minute, CacheRows: 100_000, CacheTTL: time.Minute}
	for _, name := range readingOptions {
		if text, ok := given[name]; ok {
			if err := o.set(name, text); err != nil {
				return o, err
			}
			delete(given, name)
		}
	}
	return o, nil
}

func (o *Options) set(name, text string) (err error) {
	const mostCacheRows = 500_000_000
	switch {
	case name == "refresh":
		if o.Refresh, err = parseDuration(name, text); err == nil && o.Refresh == 0 {
			return diag.Errorf("refresh must be longer than 0")
		}
	case name == "lookup":
		if o.OnDemand = strings.EqualFold(text, "on_demand"); !o.OnDemand && !strings.EqualFold(text, "preload") {
			return diag.Errorf("lookup must be 'preload' or 'on_demand', not %s", diag.Quote(text))
		}
	case !o.OnDemand:
		return diag.Errorf("%s has no effect on a table that is preloaded", name).Hintf("add lookup = 'on_demand', or set how often it is read with refresh")
	case name == "cache_ttl":
		o.CacheTTL, err = parseDuration(name, text)
	default:
		if o.CacheRows, err = strconv.Atoi(text); err != nil || o.CacheRows < 0 || o.CacheRows > mostCacheRows {
			return diag.Errorf("cache_rows must be a whole number from 0 to %d, not %s", mostCacheRows, diag.Quote(text))
		}
	}
	return err
}

func parseDuration(name, text string) (time.Duration, error) {
	const longest = 100 * 365 * calendar.Day
	d, err := calendar.ParseDuration(text)
	if err != nil || d.Longest() < 0 {
		return 0, diag.Errorf("the option %s is a duration, not %s", name, diag.Quote(text)).Hintf("write it as in %s = '30 seconds'", name)
	}
	return time.Duration(min(d.Longest(), longest)) * time.Microsecond, nil
}
