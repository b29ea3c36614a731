package engine

import (
	"cmp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/connector/file"
	"stsql/internal/diag"
	"stsql/internal/state"
)

type settings struct {
	zone *time.Location
	// onError is empty until it is set, since jobs and other statements differ in their default.
	onError            string
	parallelism        int
	batchSize          int
	stateTTL           int64
	memoryLimit        int64
	connectorsOff      bool
	checkpointInterval int64
	// ceiling is nil unless the session is confined.
	ceiling *ceiling
}

// ceiling is the most that a network client may set.
type ceiling struct {
	memoryLimit int64
	parallelism int
}

func (s *settings) checkCeiling() error {
	switch c := s.ceiling; {
	case c == nil:
	case s.memoryLimit == 0 || s.memoryLimit > c.memoryLimit:
		return diag.Errorf("a network client's memory_limit can be at most %s", formatMemoryLimit(c.memoryLimit)).
			Hintf("start the server with a greater --client-memory").OfKind(diag.Forbidden)
	case s.parallelism > c.parallelism:
		return diag.Errorf("a network client's parallelism can be at most the server's, which is %d", c.parallelism).OfKind(diag.Forbidden)
	}
	return nil
}

const maxBatchSize = 1 << 16

func defaultSettings() settings {
	return settings{zone: time.UTC, parallelism: min(runtime.GOMAXPROCS(0), state.KeyGroups), batchSize: 4096, checkpointInterval: calendar.Second}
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
		"checkpoint_interval", "The least time between a job's checkpoints, and so about the longest that its output waits.",
		func(s *settings) string { return calendar.Span(s.checkpointInterval) },
		func(s *settings, value string) (err error) {
			s.checkpointInterval, err = parseSpan("checkpoint_interval", value)
			return err
		},
	},
	{
		"connectors", "If off, the streams and tables that are created from then on are local.",
		func(s *settings) string { return map[bool]string{false: "on", true: "off"}[s.connectorsOff] },
		func(s *settings, value string) error {
			on, err := parseSwitch("connectors", value)
			s.connectorsOff = !on
			return err
		},
	},
	{
		"memory_limit", "How much memory each query or job may use. Beyond it, state goes to disk.",
		func(s *settings) string { return formatMemoryLimit(s.memoryLimit) },
		func(s *settings, value string) (err error) {
			s.memoryLimit, err = parseMemoryLimit(value)
			return err
		},
	},
	{
		"on_error", "What a bad row does: fail the statement, or be skipped and counted. Until it is set, jobs skip.",
		func(s *settings) string { return cmp.Or(s.onError, "fail") },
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
		"state_ttl", "How long a continuous query keeps a quiet key of GROUP BY, or a row of a join with no time bound.",
		func(s *settings) string {
			if s.stateTTL == 0 {
				return "off"
			}
			return calendar.Span(s.stateTTL)
		},
		func(s *settings, value string) (err error) {
			if s.stateTTL = 0; strings.EqualFold(value, "off") {
				return nil
			}
			if s.stateTTL, err = parseSpan("state_ttl", value); err == nil && s.stateTTL == 0 {
				err = diag.Errorf("state_ttl must be longer than 0").Hintf("to keep state for ever, set it to 'off'")
			}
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
func (s *Session) Set(name, value string) error { return s.settings.set(name, value) }

// TakeSettings replaces all settings with those of another session, which must be idle.
func (s *Session) TakeSettings(from *Session) { s.settings = from.settings }

// Zone returns the setting time_zone.
func (s *Session) Zone() *time.Location { return s.settings.zone }

// SettingNames lists what SET can change.
func SettingNames() []string {
	names := make([]string, len(allSettings))
	for i, each := range allSettings {
		names[i] = each.name
	}
	return names
}

func (s *settings) set(name, value string) error {
	for _, each := range allSettings {
		if strings.EqualFold(each.name, name) {
			changed := *s
			err := cmp.Or(diag.Classify(each.set(&changed, value), diag.BadSetting), changed.checkCeiling())
			if err == nil {
				*s = changed
			}
			return err
		}
	}
	err := diag.Errorf("unknown setting %s", name).OfKind(diag.UnknownName)
	if file.IsOption(name) {
		return err.Hintf("it is an option of a stream: CREATE STREAM s WITH (connector = 'file', path = '…', %s = …)", name)
	}
	return err.Hintf("the settings are %s", diag.List(SettingNames())).Suggest(name, SettingNames())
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

// CheckSetting returns the error that SET would give.
func CheckSetting(name, value string) error { return new(defaultSettings()).set(name, value) }

// Setting returns the value of one of the SettingNames.
func (s *Session) Setting(name string) string {
	return allSettings[slices.Index(SettingNames(), name)].get(&s.settings)
}
