package engine

import (
	"context"
	"maps"
	"time"

	"stsql/catalog"
	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/connector/file"
	"stsql/internal/connector/generator"
	"stsql/internal/connector/local"
	"stsql/internal/diag"
	"stsql/internal/store"
)

// sources connects a session's streams with their data. It implements planner.Sources.
type sources struct {
	clock    clock.Clock
	stdin    *file.Input
	jobs     jobs
	store    *store.Store
	rejected *local.Stream
	// kept has the sources that cannot be made again from their options: local ones, generators,
	// which start when they are made, and those that were sampled, since a pipe gives its sample only once.
	kept map[*catalog.Stream]connector.Source

	// These are a statement's.
	ctx  context.Context
	zone *time.Location
}

func newSources(config Config, jobs jobs) *sources {
	s := &sources{clock: config.Clock, jobs: jobs, store: store.NewVolatile(), kept: map[*catalog.Stream]connector.Source{}}
	var err error
	s.rejected, err = local.OpenStream(s.store, newPrefix(), local.StreamSpec{Name: rejectedName, Fields: systemTables[rejectedName].fields, Partitions: 1, MaxRows: maxRejected})
	mustWork(err)
	if config.Stdin != nil {
		s.stdin = file.NewInput(config.Stdin)
	}
	return s
}

// during returns the sources for one statement.
func (s *sources) during(ctx context.Context, zone *time.Location) *sources {
	statement := *s
	statement.ctx, statement.zone = ctx, zone
	return &statement
}

// keepOnly lets go of the data of streams that are not in a catalog.
func (s *sources) keepOnly(c *catalog.Catalog) {
	maps.DeleteFunc(s.kept, func(stream *catalog.Stream, _ connector.Source) bool { return rowsOf(c.Lookup(stream.Name)) != stream })
}

func (s *sources) Open(stream *catalog.Stream) (connector.Source, error) {
	if kept, ok := s.kept[stream]; ok {
		return kept, nil
	}
	options, err := connectorOptions(stream.Options)
	if err != nil {
		return nil, err
	}
	if options["connector"] == "generator" {
		return s.newGenerator(stream, options)
	}
	source, err := s.newFileSource(options, stream.Dir)
	if err != nil {
		return nil, err
	}
	source.Declare(stream.Stored())
	return source, nil
}

func (s *sources) newGenerator(stream *catalog.Stream, options map[string]string) (*generator.Source, error) {
	source, err := generator.New(options, s.clock)
	if err != nil {
		return nil, err
	}
	for _, field := range stream.Stored() {
		if err := source.Check(field); err != nil {
			return nil, err
		}
	}
	s.kept[stream] = source
	return source, nil
}

func (s *sources) newFileSource(options map[string]string, dir string) (source *file.Source, err error) {
	if options["connector"] == "stdin" {
		source, err = file.NewStdin(options, s.stdin)
	} else {
		source, err = file.New(options, dir)
	}
	if err == nil {
		source.Clock = s.clock
	}
	return source, err
}

func (s *sources) Infer(path, dir string) (*catalog.Stream, error) {
	stream := catalog.NewStream("stdin", dir)
	if stream.Options["connector"] = "stdin"; path != "" {
		stream.Name, stream.Options = "'"+path+"'", map[string]string{"connector": "file", "path": path}
	}
	return stream, s.sampleColumns(stream, stream.Options)
}

// inferColumns gives a declared stream the columns of its source.
func (s *sources) inferColumns(stream *catalog.Stream) error {
	options, err := connectorOptions(stream.Options)
	if err != nil {
		return err
	}
	switch options["connector"] {
	case "":
		return diag.Errorf("a stream with no connector needs its columns").Hintf("list them, as in CREATE STREAM %s (id BIGINT, ts TIMESTAMP)", stream.Name)
	case "generator":
		source, err := s.newGenerator(stream, options)
		if err == nil {
			stream.Store(source.Fields())
		}
		return err
	}
	return s.sampleColumns(stream, options)
}

func (s *sources) sampleColumns(stream *catalog.Stream, options map[string]string) error {
	source, err := s.newFileSource(options, stream.Dir)
	if err != nil {
		return err
	}
	var fields []column.Field
	done := make(chan error, 1)
	// Sampling a pipe may wait for ever, and Ctrl-C must still work.
	go func() {
		var err error
		defer func() { done <- err }()
		defer diag.Recover(&err)
		fields, err = source.Infer(s.zone)
	}()
	select {
	case err := <-done:
		stream.Store(fields)
		stream.Inferred, s.kept[stream] = true, source
		return err
	case <-s.ctx.Done():
		return s.ctx.Err()
	}
}

// isLocal reports whether statements and jobs write all the rows of a source.
func isLocal(source connector.Source) bool {
	switch source.(type) {
	case *local.Stream, *local.Table:
		return true
	}
	return false
}
