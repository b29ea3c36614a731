package engine

import (
	"stsql/catalog"
	"stsql/internal/column"
	"stsql/internal/connector/file"
	"stsql/internal/connector/generator"
	"stsql/internal/connector/kafka"
	"stsql/internal/connector/kafka/config"
	"stsql/internal/diag"
	"stsql/parser/ast"
)

func (s *sources) Infer(path string, origin catalog.Origin) (_ *catalog.Stream, err error) {
	stream := catalog.NewStream("'"+diag.Mask(path)+"'", origin)
	switch {
	case path == "":
		stream.Name, stream.Options["connector"] = "stdin", "stdin"
	case config.IsURL(path):
		if stream.Options, err = config.ParseURL(path); err != nil {
			return nil, err
		}
		// Other people's records are in a topic too.
		if stream.Options["connector"] = "kafka"; !s.failsOnError {
			stream.OnError = "skip"
		}
		if err := readStreamOptions(stream, asOptions(stream.Options)); err != nil {
			return nil, err
		}
	default:
		stream.Options["connector"], stream.Options["path"], stream.IsLiteral = "file", path, true
	}
	if stream.Identity = stream.Name; config.IsURL(path) {
		stream.Identity = s.placeOf(stream)
	}
	key := stream.Identity + " in " + origin.Dir
	if fields, known := s.sampled[key]; known {
		stream.Inferred = true
		stream.Store(fields)
		return stream, nil
	}
	if err = s.inferColumns(stream); err == nil && s.sampled != nil {
		s.sampled[key] = stream.Stored()
	}
	return stream, err
}

func asOptions(values map[string]string) (options []ast.Option) {
	for name, value := range values {
		options = append(options, ast.Option{Name: ast.Name{Text: name}, Value: value})
	}
	return options
}

// inferColumns gives a stream the columns of its source.
func (s *sources) inferColumns(stream *catalog.Stream) error {
	if stream.Options["connector"] == "" {
		return diag.Errorf("a stream with no connector needs its columns").Hintf("list them, as in CREATE STREAM %s (id BIGINT, ts TIMESTAMP)", stream.Name)
	}
	source, err := s.connect(stream)
	var fields []column.Field
	switch source := source.(type) {
	case *generator.Source:
		stream.Store(source.Fields())
		return nil
	case *kafka.Source:
		fields, err = source.Infer(s.ctx, s.zone)
	case *file.Source:
		fields, err = s.sampleFile(source)
	}
	if err == nil {
		stream.Store(fields)
		stream.Inferred, s.kept[stream] = true, source
	}
	return err
}

// sampleFile may wait for ever on a pipe, and Ctrl-C must still work.
func (s *sources) sampleFile(source *file.Source) ([]column.Field, error) {
	var fields []column.Field
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() { done <- err }()
		defer diag.Recover(&err)
		fields, err = source.Infer(s.zone)
	}()
	select {
	case err := <-done:
		return fields, err
	case <-s.ctx.Done():
		return nil, s.ctx.Err()
	}
}
