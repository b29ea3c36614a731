package engine

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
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

var connectors = []string{"file", "stdin", "generator", "kafka", "redis", "postgres", "mysql"}

// withoutConnector leaves out the options of a connector, if connectors are off. An unknown one stays, to be refused.
func (s *Session) withoutConnector(options []ast.Option) []ast.Option {
	if !s.settings.connectorsOff || !slices.ContainsFunc(options, func(o ast.Option) bool {
		return o.Name.Text == "connector" && slices.Contains(connectors, strings.ToLower(o.Value))
	}) {
		return options
	}
	return slices.DeleteFunc(slices.Clone(options), func(o ast.Option) bool {
		return !slices.Contains(streamOptions, o.Name.Text) && o.Name.Text != "partitions"
	})
}

// readStreamOptions checks the options that are not a connector's.
func readStreamOptions(stream *catalog.Stream, options []ast.Option) (err error) {
	for _, option := range options {
		stream.Options[option.Name.Text] = option.Value
	}
	isLocal := stream.Options["connector"] == ""
	if isLocal {
		stream.Partitions = 1
	}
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
		case isLocal && name == "retention":
			if stream.Retention, err = parseSpan(name, value); err == nil && stream.Retention == 0 {
				err = diag.Errorf("retention must be longer than 0").Hintf("to keep rows for ever, leave it out")
			}
		case isLocal && name == "partitions":
			stream.Partitions, err = parseCount(name, value, maxPartitions)
		case isLocal:
			err = diag.At(option.Name.Pos, "a stream with no connector has no option %s", name).
				Hintf("to read files, add connector = 'file'").Suggest(name, append([]string{"connector", "partitions", "retention"}, streamOptions...))
		}
		if err != nil {
			return diag.Locate(err, option.ValuePos)
		}
	}
	if stream.AdvancesWhenIdle && stream.IdleTimeout < 0 {
		return diag.Errorf("advance_when_idle has no effect with idle_timeout = 'off'").Hintf("leave one of them out")
	}
	return nil
}

func readTableOptions(table *catalog.Table, options []ast.Option, hasWatermark bool) error {
	if err := readStreamOptions(&table.Stream, options); err != nil {
		return err
	}
	connector := table.Options["connector"]
	for _, option := range options {
		switch name := option.Name.Text; {
		case name == "connector" && (connector == "stdin" || connector == "generator"):
			return diag.At(option.ValuePos, "a table cannot have the connector %s", connector).
				Hintf("read the rows as a stream, and put them into a table with INSERT or CREATE JOB")
		case hasWatermark && slices.Contains(streamOptions, name):
		case name != "on_error" && (connector == "" || slices.Contains(streamOptions, name)):
			return diag.At(option.Name.Pos, "this table has no option %s", name)
		}
	}
	table.Partitions = 0
	return nil
}

func parseConnector(value string) (string, error) {
	if name := strings.ToLower(value); slices.Contains(connectors, name) {
		return name, nil
	}
	return "", diag.Errorf("unknown connector %s", diag.Quote(value)).Hintf("the connectors are %s", diag.List(connectors)).Suggest(value, connectors)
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

// checkFolder returns an error if a stream's path is relative to a folder that is gone, as when a project has been moved.
func checkFolder(stream *catalog.Stream) error {
	path := stream.Options["path"]
	if path == "" || filepath.IsAbs(path) || strings.HasPrefix(path, "$") || !filepath.IsAbs(stream.Dir) {
		return nil
	}
	if _, err := os.Stat(stream.Dir); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return diag.Errorf("the path of %s starts at the folder %s, which is gone", stream.Name, stream.Dir).
		Hintf("if it has moved, run the CREATE OR REPLACE that names the path again from its new place")
}

var environmentName = regexp.MustCompile(`\$\{(\w+)\}`)

// keyOptions name the files of certificates and keys.
var keyOptions = []string{"tls_ca", "tls_cert", "tls_key", "schema_registry_ca"}

// connectorOptions returns the options that are a connector's to read, with each ${NAME} replaced.
func (d *database) connectorOptions(stream *catalog.Stream) (options map[string]string, err error) {
	allowed := d.confinementOf(stream.Origin)
	if err = checkFolder(stream); stream.IsLiteral {
		return stream.Options, err
	}
	options = map[string]string{}
	for name, value := range stream.Options {
		if slices.Contains(streamOptions, name) {
			continue
		}
		options[name] = environmentName.ReplaceAllStringFunc(value, func(reference string) string {
			text, failure := allowed.variable(name, reference[2:len(reference)-1])
			err = cmp.Or(err, failure)
			return text
		})
		if slices.Contains(keyOptions, name) {
			options[name] = resolve(stream.Dir, options[name])
		}
	}
	return options, cmp.Or(err, allowed.checkOptions(options, stream.Dir))
}
