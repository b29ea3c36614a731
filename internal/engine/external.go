package engine

import (
	"stsql/catalog"
	"stsql/internal/connector"
	"stsql/internal/connector/external"
	"stsql/internal/connector/file"
	"stsql/internal/connector/mysql"
	"stsql/internal/connector/postgres"
	"stsql/internal/connector/redis"
	"stsql/internal/diag"
)

// Driver returns the table in a server that a connector's options describe.
type Driver func(options map[string]string, layout external.Layout) (external.Table, error)

var drivers = map[string]Driver{"redis": redis.New, "postgres": postgres.New, "mysql": mysql.New}

// isExternal reports whether a stream has the rows of a table in files or in a database.
func isExternal(stream *catalog.Stream) bool {
	name := stream.Options["connector"]
	return stream.PrimaryKey != nil && name != "" && name != "kafka"
}

// openExternal returns the source of such a table. It reads nothing.
func (s *sources) openExternal(table *catalog.Stream) (connector.Source, error) {
	options, err := connectorOptions(table)
	if err != nil {
		return nil, err
	}
	source := &external.Source{Name: table.Name, Layout: external.Layout{Fields: table.Stored(), Key: table.KeyPlaces()}, Clock: s.clock}
	if source.Options, err = external.TakeOptions(options); err != nil {
		return nil, err
	}
	if driver := drivers[options["connector"]]; driver != nil {
		if s.driver != nil {
			driver = s.driver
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
	files.Clock = s.clock
	files.Declare(table.Stored())
	source.Origin, err = files.AsTable()
	return source, err
}
