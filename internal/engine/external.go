package engine

import (
	"stsql/catalog"
	"stsql/internal/connector"
	"stsql/internal/connector/external"
	"stsql/internal/connector/file"
)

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
	files, err := file.New(options, table.Dir)
	if err != nil {
		return nil, err
	}
	files.Clock = s.clock
	files.Declare(table.Stored())
	source.Origin, err = files.AsTable()
	return source, err
}
