package engine

import (
	"slices"
	"strings"

	"stsql/catalog"
	"stsql/internal/connector"
	"stsql/internal/connector/external"
	"stsql/internal/connector/file"
	"stsql/internal/connector/mysql"
	"stsql/internal/connector/postgres"
	"stsql/internal/connector/redis"
	"stsql/internal/diag"
	"stsql/internal/sink"
)

// Driver returns the table in a server that a connector's options describe.
type Driver func(options map[string]string, layout external.Layout) (external.Table, error)

var drivers = map[string]Driver{"redis": redis.New, "postgres": postgres.New, "mysql": mysql.New}

var sinks = map[string]func(map[string]string, external.Layout) (sink.Sink, error){
	"redis": redis.NewSink, "postgres": postgres.NewSink, "mysql": mysql.NewSink,
}

func layoutOf(table *catalog.Stream) external.Layout {
	return external.Layout{Fields: table.Stored(), Key: table.KeyPlaces()}
}

// externalSink returns the sink of a table in a server. The options for reading are not its concern.
func externalSink(table *catalog.Stream, options map[string]string) (sink.Sink, error) {
	if _, err := external.TakeOptions(options); err != nil {
		return nil, err
	}
	return sinks[options["connector"]](options, layoutOf(table))
}

// isExternal reports whether a stream has the rows of a table in files or in a database.
func isExternal(stream *catalog.Stream) bool {
	name := stream.Options["connector"]
	return stream.PrimaryKey != nil && name != "" && name != "kafka"
}

// openExternal returns the source of such a table. It reads nothing.
func (s *sources) openExternal(table *catalog.Stream) (connector.Source, error) {
	options, err := s.connectorOptions(table)
	if err != nil {
		return nil, err
	}
	source := &external.Source{Name: table.Name, Layout: layoutOf(table), Clock: s.config.Clock}
	if source.Options, err = external.TakeOptions(options); err != nil {
		return nil, err
	}
	if driver := drivers[options["connector"]]; driver != nil {
		if s.config.Driver != nil {
			driver = s.config.Driver
		}
		source.Stalls = true
		source.Origin, err = external.NewRemote(source.Layout, func(layout external.Layout) (external.Table, error) { return driver(options, layout) })
		return source, err
	}
	if source.OnDemand {
		return nil, diag.Errorf("a table in a file cannot be fetched on demand").Hintf("leave the option lookup out")
	}
	files, err := file.New(options, table.Dir)
	if err != nil {
		return nil, err
	}
	files.Clock, files.Allow = s.config.Clock, s.confinementOf(table.Origin).checkPath
	files.Declare(table.Stored())
	source.Origin, err = files.AsTable(table.PrimaryKey)
	return source, err
}

// movesTarget reports whether a replacement would send the rest of a job's output to another place in its server.
func (s *Session) movesTarget(old, table *catalog.Table) bool {
	moves := old.Options["table"] != table.Options["table"] || old.Options["key"] != table.Options["key"]
	return moves && isExternal(&old.Stream) && slices.ContainsFunc(s.jobsUsing(old), func(user catalog.Object) bool {
		job, ok := user.(*catalog.Job)
		return ok && strings.EqualFold(job.Target, old.Name)
	})
}
