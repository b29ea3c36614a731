package engine

import (
	"context"
	"io"
	"maps"
	"os"
	"regexp"

	"stsql/catalog"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/connector/file"
	"stsql/internal/connector/local"
	"stsql/internal/diag"
)

// sources connects a session's streams with their data. It implements planner.Sources.
type sources struct {
	ctx      context.Context
	settings *settings
	stdin    *file.Input
	local    map[*catalog.Stream]*local.Stream
	// sampled has the sources that streams' columns were inferred from. They are read as they are,
	// since a pipe gives its sample only once.
	sampled map[*catalog.Stream]*file.Source
}

func newSources(stdin io.Reader, settings *settings) *sources {
	s := &sources{settings: settings, local: map[*catalog.Stream]*local.Stream{}, sampled: map[*catalog.Stream]*file.Source{}}
	if stdin != nil {
		s.stdin = file.NewInput(stdin)
	}
	return s
}

// during returns the sources for one statement.
func (s *sources) during(ctx context.Context) *sources {
	statement := *s
	statement.ctx = ctx
	return &statement
}

// keepOnly lets go of the data of streams that are not in a catalog.
func (s *sources) keepOnly(c *catalog.Catalog) {
	isGone := func(stream *catalog.Stream) bool { return c.Lookup(stream.Name) != catalog.Object(stream) }
	maps.DeleteFunc(s.local, func(stream *catalog.Stream, _ *local.Stream) bool { return isGone(stream) })
	maps.DeleteFunc(s.sampled, func(stream *catalog.Stream, _ *file.Source) bool { return isGone(stream) })
}

func (s *sources) Open(stream *catalog.Stream) (connector.Source, error) {
	if rows, ok := s.local[stream]; ok {
		return rows, nil
	}
	if sampled, ok := s.sampled[stream]; ok {
		return sampled, nil
	}
	source, err := s.openFile(stream)
	if err != nil {
		return nil, err
	}
	source.Declare(stream.Stored())
	return source, nil
}

func (s *sources) openFile(stream *catalog.Stream) (*file.Source, error) {
	options, err := connectorOptions(stream.Options)
	if err != nil {
		return nil, err
	}
	return s.newFileSource(options, stream.Dir)
}

func (s *sources) newFileSource(options map[string]string, dir string) (*file.Source, error) {
	if options["connector"] == "stdin" {
		return file.NewStdin(options, s.stdin)
	}
	return file.New(options, dir)
}

func (s *sources) Infer(path, dir string) (*catalog.Stream, error) {
	stream := &catalog.Stream{Name: "stdin", Options: map[string]string{"connector": "stdin"}, Dir: dir, MaxFuture: catalog.DefaultMaxFuture}
	if path != "" {
		stream.Name, stream.Options = "'"+path+"'", map[string]string{"connector": "file", "path": path}
	}
	source, err := s.newFileSource(stream.Options, dir)
	if err != nil {
		return nil, err
	}
	return stream, s.inferColumns(stream, source)
}

// inferColumns gives a stream the columns of a sample of its source.
func (s *sources) inferColumns(stream *catalog.Stream, source *file.Source) error {
	var fields []column.Field
	zone, done := s.settings.zone, make(chan error, 1)
	// Sampling a pipe may wait for ever, and Ctrl-C must still work.
	go func() {
		var err error
		defer func() { done <- err }()
		defer diag.Recover(&err)
		fields, err = source.Infer(zone)
	}()
	select {
	case err := <-done:
		for _, field := range fields {
			stream.Columns = append(stream.Columns, catalog.Column{Field: field})
		}
		stream.Inferred, s.sampled[stream] = true, source
		return err
	case <-s.ctx.Done():
		return s.ctx.Err()
	}
}

var environmentName = regexp.MustCompile(`\$\{(\w+)\}`)

// connectorOptions returns the options that are a connector's to read, with each ${NAME} replaced.
func connectorOptions(written map[string]string) (options map[string]string, err error) {
	options = map[string]string{}
	for name, value := range written {
		if name == "max_future" {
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
