package pgwire

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"stsql/internal/calendar"
	"stsql/internal/diag"
	"stsql/internal/engine"
)

// variable is a setting of PostgreSQL's that clients set or ask for.
type variable struct {
	name, value string
	// isTold says that the client is told of its value unasked.
	isTold bool
	// accepts reports whether the server behaves as a value, in lower case, demands. If it is nil, only the first value does.
	accepts func(value string) bool
}

func anything(string) bool { return true }

func oneOf(values ...string) func(string) bool {
	return func(value string) bool { return slices.Contains(values, value) }
}

// punctuation does not count in the name of an encoding.
var punctuation = regexp.MustCompile(`[^a-z0-9]`)

var variables = []variable{
	{"server_version", "15.0 (stsql)", true, nil},
	{"server_version_num", "150000", false, nil},
	{"server_encoding", "UTF8", true, nil},
	// A client that asks for SQL_ASCII takes the bytes as they are.
	{"client_encoding", "UTF8", true, func(value string) bool {
		return oneOf("utf8", "unicode", "sqlascii")(punctuation.ReplaceAllString(value, ""))
	}},
	{"DateStyle", "ISO, MDY", true, func(value string) bool { return strings.HasPrefix(value, "iso") }},
	{"IntervalStyle", "postgres", true, anything}, // no result has an interval
	{"integer_datetimes", "on", true, nil},
	{"standard_conforming_strings", "on", true, nil},
	{"is_superuser", "off", true, nil},
	{"session_authorization", User, true, nil},
	// Clients with target_session_attrs go by these.
	{"in_hot_standby", "off", true, nil},
	{"default_transaction_read_only", "off", true, nil},
	{"transaction_read_only", "off", false, nil},
	{"application_name", "", true, anything},
	{"TimeZone", "", true, anything}, // it is time_zone
	{"statement_timeout", "0", false, anything},
	{"extra_float_digits", "1", false, oneOf("1", "2", "3")}, // all ask for the shortest text that reads back
	{"bytea_output", "hex", false, nil},
	{"search_path", "public", false, func(value string) bool { return strings.Contains(value, "public") }},
	{"transaction_isolation", "read committed", false, nil},
	{"max_identifier_length", "63", false, nil},
}

func findVariable(name string) *variable {
	if i := slices.IndexFunc(variables, func(v variable) bool { return strings.EqualFold(v.name, name) }); i >= 0 {
		return &variables[i]
	}
	return nil
}

func isVariable(name string) bool { return findVariable(name) != nil }

// canonical returns the name of what SHOW is asked for.
func canonical(words string) string {
	name := strings.ToLower(strings.Join(strings.Fields(words), " "))
	name = cmp.Or(map[string]string{"time zone": "timezone", "transaction isolation level": "transaction_isolation"}[name], name)
	if v := findVariable(name); v != nil {
		return v.name
	}
	return name
}

// show returns the value of a variable or of a setting of the engine's, or nil if there is none of that name.
func (c *conn) show(name string) any {
	switch name = canonical(name); {
	case name == "TimeZone":
		return c.session.Setting("time_zone")
	case name == "transaction_read_only" && c.block.isReadOnly:
		return "on"
	case isVariable(name):
		return cmp.Or(c.variables[name], findVariable(name).value)
	case slices.Contains(engine.SettingNames(), name):
		return c.session.Setting(name)
	}
	return nil
}

// set changes a variable or a setting of the engine's.
func (c *conn) set(name, value string) error {
	switch v := findVariable(name); {
	case v == nil:
		return c.session.Set(name, value)
	case strings.EqualFold(value, "default"):
		return c.reset(false, name)
	case v.name == "TimeZone":
		return c.session.Set("time_zone", zoneName(value))
	case v.name == "statement_timeout":
		if _, err := parseTimeout(value); err != nil {
			return err
		}
		c.variables[v.name] = value
	case !strings.EqualFold(value, v.value) && (v.accepts == nil || !v.accepts(strings.ToLower(value))):
		return diag.Errorf("%s = %s is not supported", v.name, diag.Quote(value)).Hintf("it is %s", diag.Quote(v.value)).OfKind(diag.Unsupported)
	case v.name == "application_name":
		c.variables[v.name] = diag.Shorten(diag.Printable(value), 60)
	}
	return nil
}

// zoneName turns GMT-02:00, in which POSIX counts westwards, into +02:00.
func zoneName(value string) string {
	if offset, ok := strings.CutPrefix(value, "GMT"); ok && strings.Contains(offset, ":") {
		return strings.NewReplacer("+", "-", "-", "+").Replace(offset)
	}
	return value
}

// parseTimeout reads a duration, or a number of milliseconds.
func parseTimeout(value string) (time.Duration, error) {
	if _, err := strconv.Atoi(value); err == nil {
		value += " milliseconds"
	}
	d, err := calendar.ParseDuration(value)
	const longest = 365 * calendar.Day
	return time.Duration(min(max(d.Longest(), 0), longest)) * time.Microsecond, diag.Classify(err, diag.BadSetting)
}

func (c *conn) timeout() time.Duration {
	if value := c.variables["statement_timeout"]; value != "" {
		timeout, _ := parseTimeout(value) // set has checked it
		return timeout
	}
	return 0
}

// reset is RESET, or DISCARD.
func (c *conn) reset(discards bool, name string) error {
	switch name = canonical(name); {
	case name == "all":
		c.session.TakeSettings(c.atLogin)
		if c.variables = maps.Clone(c.variablesAtLogin); discards {
			clear(c.statements)
			c.closePortals()
		}
	case discards:
		return diag.Errorf("DISCARD takes only ALL").OfKind(diag.Unsupported)
	case name == "TimeZone":
		return c.reset(false, "time_zone")
	case isVariable(name):
		c.variables[name] = c.variablesAtLogin[name]
	case slices.Contains(engine.SettingNames(), name):
		return c.session.Set(name, c.atLogin.Setting(name))
	default:
		return engine.CheckSetting(name, "")
	}
	return nil
}

// tellVariables sends those that have changed.
func (c *conn) tellVariables() {
	for _, v := range variables {
		if !v.isTold {
			continue
		}
		value := cmp.Or(c.variables[v.name], v.value)
		if v.name == "TimeZone" {
			value = c.session.Zone().String()
		}
		if before, wasTold := c.told[v.name]; !wasTold || before != value {
			c.told[v.name] = value
			c.backend.Send(&pgproto3.ParameterStatus{Name: v.name, Value: value})
		}
	}
}
