package file

import (
	"strings"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/convert"
	"stsql/internal/diag"
)

func parseRollSize(value string) (int64, error) {
	if size, ok := convert.ParseSize(value); ok && size > 0 {
		return size, nil
	}
	return 0, diag.Errorf("the option roll_size is a size such as '64 MB', not %s", diag.Quote(value)).Hintf("the units are B, KB, MB, GB and TB")
}

func parseRollInterval(value string) (time.Duration, error) {
	duration, err := calendar.ParseDuration(value)
	micros, fixed := duration.Fixed()
	if err != nil || !fixed || micros <= 0 || micros > 366*calendar.Day {
		return 0, diag.Errorf("the option roll_interval is a duration such as '1 minute', not %s", diag.Quote(value)).
			Hintf("it is at most 366 days, and not in months or years")
	}
	return time.Duration(micros) * time.Microsecond, nil
}

func parsePartitionBy(value string) ([]string, error) {
	names := strings.Split(value, ",")
	for i, name := range names {
		if names[i] = strings.TrimSpace(name); names[i] == "" {
			return nil, diag.Errorf("the option partition_by is a list of columns such as 'day, city', not %s", diag.Quote(value))
		}
	}
	return names, nil
}
