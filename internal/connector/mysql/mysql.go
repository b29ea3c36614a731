// Package mysql reads and writes tables in MySQL and MariaDB.
package mysql

import (
	"fmt"
	"slices"
	"strings"

	driver "github.com/go-sql-driver/mysql"

	"stsql/internal/connector/external"
	"stsql/internal/connector/sqltable"
	"stsql/internal/diag"
	"stsql/internal/sink"
)

var kind = external.Kind{
	Schemes: []string{"mysql", "mariadb"}, Port: "3306", Place: "table",
	ExampleURL: "mysql://user@localhost:3306/database", ExamplePlace: "users",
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
	u, config := server.URL, driver.NewConfig()
	config.Net, config.Addr, config.DBName, config.User = "tcp", u.Host, strings.TrimPrefix(u.Path, "/"), u.User.Username()
	config.Passwd, _ = u.User.Password()
	if config.DBName == "" && !strings.Contains(server.Place, ".") {
		return nil, diag.Errorf("the option url names no database").Hintf("write it like '%s'", kind.ExampleURL)
	}
	config.TLSConfig = strings.TrimPrefix(u.RawQuery, "tls=")
	if !slices.Contains([]string{"", "tls=true", "tls=false", "tls=skip-verify", "tls=preferred"}, u.RawQuery) {
		return nil, diag.Errorf("the option url has an unknown parameter").Hintf("the only one is ?tls=, with true, false, skip-verify or preferred")
	}
	config.Timeout, config.ReadTimeout, config.WriteTimeout = external.DialTimeout, external.Patience, external.Patience
	config.ClientFoundRows, config.RejectReadOnly, config.Logger = true, true, &driver.NopLogger{}
	config.MaxAllowedPacket = 0 // the server's
	config.Params = map[string]string{
		"time_zone": "'+00:00'",
		// Otherwise a server may cut a value that does not fit, and number a row whose key is 0.
		"sql_mode": "'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION'",
		// A writer that hangs must not keep the locks that its successor needs.
		"wait_timeout": fmt.Sprint(2 * external.Patience.Seconds()),
	}
	connector, err := driver.NewConnector(config)
	if err != nil {
		return nil, diag.Errorf("cannot use the option url: %v", err)
	}
	return sqltable.NewRemote(server, dialect{}, connector)
}
