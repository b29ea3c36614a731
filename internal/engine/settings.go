package engine

import (
	"runtime"
	"strconv"
	"strings"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/diag"
	"stsql/internal/state"
)

type settings struct {
	zone        *time.Location
	onError     string
	parallelism int
	batchSize   int
}

const maxBatchSize = 1 << 16

func defaultSettings() settings {
	return settings{zone: time.UTC, onError: "fail", parallelism: min(runtime.GOMAXPROCS(0), state.KeyGroups), batchSize: 4096}
}

type setting struct {
	name, summary string
	get           func(s *settings) string
	set           func(s *settings, value string) error
}

var allSettings = []setting{
	{
		"batch_size", "The most rows that are processed at once.",
		func(s *settings) string { return strconv.Itoa(s.batchSize) },
		func(s *settings, value string) (err error) {
			s.batchSize, err = parseCount("batch_size", value, maxBatchSize)
			return err
		},
	},
	{
		"on_error", "What a bad row does: fail the statement, or be skipped and counted.",
		func(s *settings) string { return s.onError },
		func(s *settings, value string) (err error) {
			s.onError, err = parseOnError(value)
			return err
		},
	},
	{
		"parallelism", "The number of partitions of each stage.",
		func(s *settings) string { return strconv.Itoa(s.parallelism) },
		func(s *settings, value string) (err error) {
			s.parallelism, err = parseCount("parallelism", value, state.KeyGroups)
			return err
		},
	},
	{
		"time_zone", "The zone in which times are read and shown, and days begin.",
		func(s *settings) string { return s.zone.String() },
		func(s *settings, value string) (err error) {
			s.zone, err = calendar.LoadZone(value)
			return err
		},
	},
}

// Set changes a setting for the statements that follow.
func (s *Session) Set(name, value string) error {
	var names []string
	for _, each := range allSettings {
		if strings.EqualFold(each.name, name) {
			changed := s.settings
			err := each.set(&changed, value)
			if err == nil {
				s.settings = changed
			}
			return err
		}
		names = append(names, each.name)
	}
	if name == "connectors" || name == "memory_limit" || name == "state_ttl" || name == "checkpoint_interval" {
		return diag.Errorf("the setting %s is not supported yet", name)
	}
	return diag.Errorf("unknown setting %s", name).Hintf("the settings are %s", diag.List(names)).Suggest(name, names)
}

func parseCount(name, value string, most int) (int, error) {
	n, err := strconv.Atoi(value)
	if err != nil || n < 1 || n > most {
		return 0, diag.Errorf("%s must be a whole number from 1 to %d, not %s", name, most, diag.Quote(value))
	}
	return n, nil
}

func parseOnError(value string) (string, error) {
	if policy := strings.ToLower(value); policy == "fail" || policy == "skip" {
		return policy, nil
	}
	return "", diag.Errorf("on_error must be 'fail' or 'skip', not %s", diag.Quote(value))
}
