// Package postgres reads and writes tables in PostgreSQL.
package postgres

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"stsql/internal/connector/external"
	"stsql/internal/connector/sqltable"
	"stsql/internal/diag"
	"stsql/internal/sink"
)

var kind = external.Kind{
	Schemes: []string{"postgres", "postgresql"}, Port: "5432", Place: "table",
	ExampleURL: "postgres://user@localhost:5432/database", ExamplePlace: "users",
}

// New returns the table that a connector's options describe. It does not touch the network.
func New(options map[string]string, layout external.Layout) (external.Table, error) {
	remote, err := newRemote(options)
	if err != nil {
		return nil, err
	}
	return remote.Reader(layout), nil
}

// NewSink is New for writing.
func NewSink(options map[string]string, layout external.Layout) (sink.Sink, error) {
	remote, err := newRemote(options)
	if err != nil {
		return nil, err
	}
	return remote.Sink(layout), nil
}

func newRemote(options map[string]string) (*sqltable.Remote, error) {
	server, err := kind.Parse(options)
	if err != nil {
		return nil, err
	}
	config, err := pgx.ParseConfig(server.URL.String())
	if err != nil {
		// The driver's own message quotes the URL.
		reason := cmp.Or(errors.Unwrap(err), errors.New("one of its parameters is wrong"))
		return nil, diag.Errorf("cannot use the option url: %s", diag.Printable(reason.Error())).Hintf("its parameters are libpq's, such as ?sslmode=require")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, external.DialTimeout)
	// A statement then takes one round trip, and leaves nothing prepared in the server.
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	settings := config.RuntimeParams
	settings["timezone"], settings["datestyle"], settings["client_encoding"] = "UTC", "ISO", "UTF8"
	settings["application_name"] = cmp.Or(settings["application_name"], "stsql")
	// A writer that hangs must not keep the locks that its successor needs.
	settings["idle_in_transaction_session_timeout"] = strconv.FormatInt(2*external.Patience.Milliseconds(), 10)
	return sqltable.NewRemote(server, dialect{}, stdlib.GetConnector(*config))
}
