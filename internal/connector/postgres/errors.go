package postgres

import (
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"stsql/internal/connector/external"
	"stsql/internal/connector/sqltable"
	"stsql/internal/diag"
)

const undefinedTable = "42P01"

func (dialect) IsMissing(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == undefinedTable
}

func (dialect) Refusal(err error) *diag.Error {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		if strings.Contains(err.Error(), "server refused TLS connection") && !strings.Contains(err.Error(), "\n") {
			return diag.Errorf("the server does not offer TLS").Hintf("turn it on there, or change sslmode in the option url")
		}
		return nil
	}
	explained := diag.Errorf("%s", refusal.Message)
	if refusal.Detail != "" {
		explained.Message += ": " + diag.Shorten(refusal.Detail, 200)
	}
	// A code is an SQLSTATE, whose first two characters are its class.
	is := func(prefixes ...string) bool {
		for _, prefix := range prefixes {
			if strings.HasPrefix(refusal.Code, prefix) {
				return true
			}
		}
		return false
	}
	switch {
	case is("08", "25006", "25P03", "40", "53", "55P03", "57", "58"):
		// The connection, a standby, a deadlock, a lack of room, a lock, a shutdown or the disk.
		explained.Passing = true
	case is("28"):
		explained.Hint = external.CheckLogin
	case is("3D"):
		explained.Hint = "check the name of the database at the end of the option url"
	case is(undefinedTable, "3F"):
		explained.Hint = sqltable.CheckTable
	case is("42501"):
		explained.Hint = sqltable.CheckRights
	case is("42P10"):
		explained.Message, explained.Hint = "the declared PRIMARY KEY is not a unique key there", sqltable.CheckKey
	case is("21", "22", "23", "54", "P0"):
		explained.Hint = external.CheckValue
	default:
		explained.Hint = "check that the declared columns and their types match the remote table's"
	}
	return explained
}
