package external

import (
	"context"

	"stsql/internal/column"
	"stsql/internal/connector"
)

// Remote is the Origin of a table in a server.
type Remote struct {
	description string
	layout      Layout
	open        func(Layout) (Table, error)
}

// NewRemote returns the origin of a declared table. Open makes a Table of some of its columns.
func NewRemote(layout Layout, open func(Layout) (Table, error)) (*Remote, error) {
	table, err := open(layout)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	return &Remote{table.Describe(), layout, open}, nil
}

// Describe implements Origin.
func (r *Remote) Describe() string { return r.description }

// Table returns one that reads only some fields, among which are those of the key. It must be closed.
func (r *Remote) Table(fields []column.Field) (Table, error) {
	key, err := placesOf(r.layout.keyFields(), fields)
	if err != nil {
		return nil, err
	}
	return r.open(Layout{Fields: fields, Key: key})
}

// Open implements Origin.
func (r *Remote) Open(request connector.Request) (Reader, error) {
	table, err := r.Table(request.Fields)
	return remoteReader{table}, err
}

type remoteReader struct{ Table }

func (r remoteReader) Read(ctx context.Context, emit func(*column.Batch) error) (same bool, err error) {
	return false, r.Scan(ctx, emit)
}
