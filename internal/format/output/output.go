// Package output writes results as text, for programs and for screens.
//
// No format writes anything before the first row or Close, so a query that fails early prints nothing.
package output

import (
	"io"
	"strings"
	"time"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/format"
)

// Names lists the formats, without their aliases.
func Names() []string { return []string{"table", "csv", "tsv", "jsonl", "spreadsheet", "raw"} }

// New returns a writer of the named format that shows instants in zone.
func New(name string, w io.Writer, fields []column.Field, zone *time.Location) (format.Writer, error) {
	switch strings.ToLower(name) {
	case "table":
		return NewTable(w, fields, zone, func() int { return 0 }), nil
	case "csv":
		return newLines(w, delimitedRecords(',', fields, newValues(fields, zone))), nil
	case "tsv":
		return newLines(w, delimitedRecords('\t', fields, newValues(fields, zone))), nil
	case "jsonl", "json":
		return newLines(w, jsonRecords(fields, newValues(fields, zone))), nil
	case "spreadsheet":
		return newLines(w, spreadsheetRecords(fields, newValues(fields, zone))), nil
	case "raw":
		return newLines(w, RawRecords(zone)), nil
	}
	return nil, diag.Errorf("unknown output format %s", diag.Quote(name)).
		Hintf("the formats are %s", diag.List(Names())).Suggest(name, Names())
}
