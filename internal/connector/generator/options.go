package generator

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/diag"
)

// The limits keep ids and times far from overflow.
const (
	minRate       = 0.001
	maxRate       = 10_000_000
	maxRows       = 1_000_000_000_000
	maxPartitions = 1024
	unlimited     = math.MaxInt64
)

var (
	earliestStart = time.Date(1971, time.January, 1, 0, 0, 0, 0, time.UTC)
	latestStart   = time.Date(9000, time.January, 1, 0, 0, 0, 0, time.UTC)
	// fixedStart is where rows start that are not paced, so that results repeat.
	fixedStart = time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)
)

// options are a source's WITH options, checked.
type options struct {
	dataset    *dataset
	rate       float64 // orders, or events of the market, a second
	rows       int64
	seed       int64
	start      *string // as written, since its zone is that of each scan
	partitions int64
	// paced says that a row is there only once the clock has reached its time of arrival.
	paced bool
}

var optionNames = []string{"dataset", "rate", "rows", "seed", "start", "partitions", "connector", "on_error"}

func parseOptions(given map[string]string) (options, error) {
	o := options{rows: unlimited, partitions: 1}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if err := o.set(strings.ToLower(name), given[name]); err != nil {
			return o, err
		}
	}
	if o.dataset == nil {
		return o, diag.Errorf("the connector generator needs the option dataset").Hintf("add dataset = 'orders', 'payments' or 'deliveries', or Nexmark's 'persons', 'auctions' or 'bids'")
	}
	if o.rate == 0 {
		_, o.rate = o.dataset.pace()
	}
	o.paced = o.paced || o.rows == unlimited
	return o, nil
}

func (o *options) set(name, value string) (err error) {
	switch name {
	case "connector", "on_error":
	case "dataset":
		o.dataset, err = findDataset(strings.ToLower(value))
	case "rate":
		o.paced = true
		if o.rate, err = strconv.ParseFloat(value, 64); err != nil || math.IsNaN(o.rate) || o.rate < minRate || o.rate > maxRate {
			return diag.Errorf("the option rate is a number of orders or events a second from %v to %d, not %s", minRate, maxRate, diag.Quote(value)).
				Hintf("to have all rows at once, give rows and no rate")
		}
	case "rows":
		o.rows, err = parseWhole(name, value, 0, maxRows)
	case "seed":
		o.seed, err = parseWhole(name, value, 0, math.MaxInt64)
	case "start":
		o.start = &value
	case "partitions":
		o.partitions, err = parseWhole(name, value, 1, maxPartitions)
	default:
		return diag.Errorf("unknown option %s", name).Hintf("the options are %s", diag.List(optionNames)).Suggest(name, optionNames)
	}
	return err
}

func parseWhole(name, value string, least, most int64) (int64, error) {
	n, err := strconv.ParseInt(value, 10, 64)
	if err != nil || n < least || n > most {
		return 0, diag.Errorf("the option %s is a whole number from %d to %d, not %s", name, least, most, diag.Quote(value))
	}
	return n, nil
}

// startTime returns the instant from which rows arrive, for a source that was made at created.
func (o *options) startTime(created time.Time, zone *time.Location) (int64, error) {
	switch {
	case o.start == nil && o.paced:
		return created.UnixMicro(), nil
	case o.start == nil:
		return fixedStart.UnixMicro(), nil
	}
	times := calendar.Parser{Zone: zone}
	start, ok := times.Instant([]byte(*o.start))
	if !ok {
		back, err := calendar.ParseDuration(*o.start)
		if err != nil || back.Longest() < 0 {
			return 0, diag.Errorf("the option start is a timestamp or a duration back from now, not %s", diag.Quote(*o.start)).
				Hintf("write it like '2026-01-31 10:00:00' or '5 minutes'")
		}
		start = calendar.Add(created.UnixMicro(), back.Negate(), time.UTC)
	}
	if start < earliestStart.UnixMicro() || start >= latestStart.UnixMicro() {
		return 0, diag.Errorf("the option start must lie in the years %d to %d, and %s does not", earliestStart.Year(), latestStart.Year()-1, diag.Quote(*o.start))
	}
	return start, nil
}
