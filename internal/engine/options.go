package engine

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"stsql/catalog"
	"stsql/internal/calendar"
	"stsql/internal/diag"
	"stsql/parser/ast"
)

const maxPartitions = 1024

// streamOptions are those that a stream takes whatever its connector.
var streamOptions = []string{"on_error", "max_future", "idle_timeout", "advance_when_idle"}

// withoutConnector leaves out the options of a connector, if connectors are off.
func (s *Session) withoutConnector(options []ast.Option) []ast.Option {
	if !s.settings.connectorsOff || !slices.ContainsFunc(options, func(o ast.Option) bool { return o.Name.Text == "connector" }) {
		return options
	}
	return slices.DeleteFunc(slices.Clone(options), func(o ast.Option) bool {
		return !slices.Contains(streamOptions, o.Name.Text) && o.Name.Text != "partitions"
	})
}

// readStreamOptions checks the options that are not a connector's, and returns a local stream's partitions.
func readStreamOptions(stream *catalog.Stream, options []ast.Option) (partitions int, err error) {
	for _, option := range options {
		stream.Options[option.Name.Text] = option.Value
	}
	partitions, isLocal := 1, stream.Options["connector"] == ""
	for _, option := range options {
		switch name, value := option.Name.Text, option.Value; {
		case name == "connector":
			stream.Options[name], err = parseConnector(value)
		case name == "on_error":
			stream.OnError, err = parseOnError(value)
		case name == "max_future":
			stream.MaxFuture, err = parseSpan(name, value)
		case name == "idle_timeout" && strings.EqualFold(value, "off"):
			stream.IdleTimeout = -1
		case name == "idle_timeout":
			stream.IdleTimeout, err = parseSpan(name, value)
		case name == "advance_when_idle":
			stream.AdvancesWhenIdle, err = parseSwitch(name, value)
		case name == "retention":
			err = diag.At(option.Name.Pos, "the option %s is not supported yet", name)
		case isLocal && name == "partitions":
			partitions, err = parseCount(name, value, maxPartitions)
		case isLocal:
			err = diag.At(option.Name.Pos, "a stream with no connector has no option %s", name).
				Hintf("to read files, add connector = 'file'").Suggest(name, append([]string{"connector", "partitions"}, streamOptions...))
		}
		if err != nil {
			return 0, diag.Locate(err, option.ValuePos)
		}
	}
	if stream.AdvancesWhenIdle && stream.IdleTimeout < 0 {
		return 0, diag.Errorf("advance_when_idle has no effect with idle_timeout = 'off'").Hintf("leave one of them out")
	}
	return partitions, nil
}

func parseConnector(value string) (string, error) {
	switch name := strings.ToLower(value); name {
	case "file", "stdin", "generator":
		return name, nil
	case "kafka", "redis", "postgres", "mysql":
		return "", diag.Errorf("the connector %s is not supported yet", name)
	}
	return "", diag.Errorf("unknown connector %s", diag.Quote(value)).Hintf("the connectors are 'file', 'stdin' and 'generator'")
}

func parseSpan(name, value string) (int64, error) {
	d, err := calendar.ParseDuration(value)
	if err == nil && d.Longest() < 0 {
		err = diag.Errorf("%s cannot be negative", name)
	}
	return d.Longest(), err
}

func parseSwitch(name, value string) (bool, error) {
	switch strings.ToLower(value) {
	case "true", "on":
		return true, nil
	case "false", "off":
		return false, nil
	}
	return false, diag.Errorf("%s must be true or false, or 'on' or 'off', not %s", name, diag.Quote(value))
}

var environmentName = regexp.MustCompile(`\$\{(\w+)\}`)

// connectorOptions returns the options that are a connector's to read, with each ${NAME} replaced.
func connectorOptions(written map[string]string) (options map[string]string, err error) {
	options = map[string]string{}
	for name, value := range written {
		if slices.Contains(streamOptions, name) {
			continue
		}
		options[name] = environmentName.ReplaceAllStringFunc(value, func(reference string) string {
			variable := reference[2 : len(reference)-1]
			text, set := os.LookupEnv(variable)
			if !set {
				err = diag.Errorf("option %s uses the environment variable %s, which is not set", name, variable)
			}
			return text
		})
	}
	return options, err
}
