package engine

import (
	"context"
	"io"
	"maps"
	"strings"
	"time"

	"stsql/catalog"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/connector/file"
	"stsql/internal/connector/generator"
	"stsql/internal/connector/kafka"
	"stsql/internal/connector/kafka/produce"
	"stsql/internal/connector/local"
	"stsql/internal/diag"
	"stsql/internal/format/debezium"
	"stsql/internal/sink"
)

// sources connects a session's streams with their data. It implements planner.Sources.
type sources struct {
	*database
	jobs  jobs
	kept  keptSources
	stdin *file.Input
	// noStdin, if set, says why standard input cannot be read.
	noStdin string

	// These are a statement's.
	ctx  context.Context
	zone *time.Location
	// failsOnError says that on_error has been set to 'fail', and is not so just by default.
	failsOnError bool
	// sampled, if set, has the columns of the undeclared sources that have been sampled before, and takes those of others.
	sampled map[string][]column.Field
}

// keptSources has those that cannot be made again from their options: local ones, and those that
// were sampled, since a pipe gives its sample only once.
type keptSources map[*catalog.Stream]connector.Source

func newStdin(from io.Reader) *file.Input {
	if from == nil {
		return nil
	}
	return file.NewInput(from)
}

func (s *Session) newSources(kept keptSources) *sources {
	own := &sources{database: s.database, jobs: s.jobs, kept: kept, stdin: s.stdin}
	if s.isAttached && s.stdin == nil {
		own.noStdin = "this client has not passed it on"
	}
	return own
}

// during returns the sources for one statement.
func (s *sources) during(ctx context.Context, with settings) *sources {
	statement := *s
	statement.ctx, statement.zone, statement.failsOnError = ctx, with.zone, with.onError == "fail"
	return &statement
}

// keepOnly lets go of the data of streams that are not in a catalog.
func (kept keptSources) keepOnly(c *catalog.Catalog) {
	maps.DeleteFunc(kept, func(stream *catalog.Stream, _ connector.Source) bool { return rowsOf(c.Lookup(stream.Name)) != stream })
}

// endStatement lets go of what only that statement has needed, and of rows that have expired.
func (s *sources) endStatement(c *catalog.Catalog) {
	s.kept.keepOnly(c)
	for stream, source := range s.kept {
		if rows, ok := source.(*local.Stream); ok && stream.Retention > 0 {
			_ = rows.Trim() // they are not read either way, and the next statement tries again
		}
	}
}

func (s *sources) Open(stream *catalog.Stream) (connector.Source, error) {
	if kept, ok := s.kept[stream]; ok {
		return kept, nil
	}
	if isExternal(stream) {
		return s.openExternal(stream)
	}
	source, err := s.connect(stream)
	switch source := source.(type) {
	case *file.Source:
		source.Declare(stream.Stored())
	case *kafka.Source:
		if stream.PrimaryKey != nil {
			return source, source.DeclareTable(stream.Stored(), stream.KeyPlaces())
		}
		err = source.Declare(stream.Stored())
	case *generator.Source:
		for _, field := range stream.Stored() {
			if err := source.Check(field); err != nil {
				return nil, err
			}
		}
	}
	return source, err
}

// connect returns the source that a stream's options describe, or nil and an error. It has no columns yet.
func (s *sources) connect(stream *catalog.Stream) (connector.Source, error) {
	options, err := s.connectorOptions(stream)
	if err != nil {
		return nil, err
	}
	if stream.PrimaryKey == nil && strings.EqualFold(options["format"], debezium.Name) {
		return nil, diag.Errorf("the format %s has the changes of a table, not a stream", debezium.Name).
			Hintf("use CREATE TABLE, with a PRIMARY KEY; to see the events themselves, use format = 'json'")
	}
	if drivers[options["connector"]] != nil {
		return nil, diag.Errorf("the connector %s has tables, not streams", options["connector"]).Hintf("use CREATE TABLE, with a PRIMARY KEY")
	}
	switch options["connector"] {
	case "generator":
		source, err := generator.New(options, s.config.Clock)
		if err != nil {
			return nil, err
		}
		source.Created(stream.Created)
		return source, nil
	case "kafka":
		source, err := kafka.New(options)
		if err != nil {
			return nil, err
		}
		return source, nil
	}
	source, err := file.New(options, stream.Dir)
	if options["connector"] == "stdin" {
		if s.noStdin != "" {
			return nil, diag.Errorf("cannot read rows from standard input: %s", s.noStdin).Hintf("pipe them into stsql -c \"INSERT INTO … SELECT * FROM stdin\", or use COPY FROM STDIN")
		}
		source, err = file.NewStdin(options, s.stdin)
	}
	if err != nil {
		return nil, err
	}
	source.Clock, source.Allow = s.config.Clock, s.confinementOf(stream.Origin).checkPath
	return source, nil
}

// sink returns where the rows that are written to a stream go.
func (s *sources) sink(stream *catalog.Stream) (sink.Sink, error) {
	if kept, ok := s.kept[stream].(sink.Sink); ok {
		return kept, nil
	}
	options, err := s.connectorOptions(stream)
	if err != nil {
		return nil, err
	}
	switch options["connector"] {
	case "file":
		if isExternal(stream) {
			return nil, diag.Errorf("cannot write to %s: a table in a file is only read", stream.Name).Hintf("write a new file in its place, as with COPY")
		}
		return file.NewSink(options, stream.Dir, s.config.OutputFS)
	case "kafka":
		return produce.New(options)
	}
	if sinks[options["connector"]] != nil {
		return externalSink(stream, options)
	}
	return nil, diag.Errorf("cannot write to %s: the connector %s only reads", stream.Name, options["connector"])
}

// isLocal reports whether statements and jobs write all the rows of a source.
func isLocal(source connector.Source) bool {
	switch source.(type) {
	case *local.Stream, *local.Table:
		return true
	}
	return false
}
