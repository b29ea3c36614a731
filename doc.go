// Package stsql runs stream SQL inside a Go program.
//
// [Open] gives a [DB], which is safe for concurrent use. [DB.Exec] creates streams, views and jobs; [DB.Append] adds rows;
// and [DB.Query] reads them, for ever if the query has EMIT. Jobs run in the background until [DB.Close].
//
// # Values
//
// A statement may have the parameters $1, $2 and so on. Their arguments, and the values of appended rows, may be nil, booleans,
// numbers, strings, []byte, [time.Time], [time.Duration], [encoding/json.RawMessage], slices of those, pointers to those, and any
// [database/sql/driver.Valuer]. A string converts to the type that is needed, so that "10.50" is an exact DECIMAL.
// Maps and structs are converted through their JSON.
//
// Results have these Go types, or nil for NULL:
//
//	BOOLEAN       bool
//	INT, BIGINT   int64
//	DOUBLE        float64
//	DECIMAL       string
//	VARCHAR       string
//	BYTES         []byte
//	DATE          time.Time, at midnight in UTC
//	TIMESTAMP     time.Time, in the zone of the setting time_zone
//	JSON          json.RawMessage
//	ARRAY         []any
//	ROW           map[string]any
//
// This is the only public package of the module.
package stsql
