//go:build integration

package integration

import (
	"slices"
	"strings"
)

// difference is a deliberate one from DuckDB. The reference has a row with its call and its reason.
type difference struct {
	call, reason string
	// cases is empty if the pools or the equivalents steer clear of the difference.
	cases []unequal
}

// unequal describes calls that may give another result than in DuckDB.
type unequal struct {
	// functions are names with spaces between them.
	functions string
	// when is a condition in DuckDB's SQL on the arguments $1, $2… and on DuckDB's result, $0.
	when  string
	fails side
}

// side says where a call is an error.
type side int

const (
	neither side = iota
	hereInPlanning
	hereInARow
	inDuck
)

func (u *unequal) covers(t *trial) bool {
	fails := neither
	switch {
	case t.ours.failure != "" && !t.ours.planned:
		fails = hereInPlanning
	case t.ours.failure != "":
		fails = hereInARow
	case t.theirs.failure != "":
		fails = inDuck
	}
	return fails == u.fails && slices.Contains(strings.Fields(u.functions), t.form.name)
}

// macros are for the conditions. A reading is repeated if the clock also shows it an hour away.
const macros = `CREATE MACRO repeated(t) AS CAST(t AS TIMESTAMP) IN (CAST(t - INTERVAL 1 HOUR AS TIMESTAMP), CAST(t + INTERVAL 1 HOUR AS TIMESTAMP));`

// rareCalls show differences that the drawn calls may miss. Each is a name and its arguments.
var rareCalls = [][]string{
	{"round", "CAST('Infinity' AS DOUBLE)", "-2"},
	{"log", "-2", "CAST('NaN' AS DOUBLE)"},
	{"atan2", "CAST('-0.0' AS DOUBLE)", "-1"},
	{"format", "'{:.2}'", "9999999.99"},
	{"regexp_split_to_array", "'aab'", "'^a'"},
	{"json_extract_string", `'["\u00e9"]'`, "'$'"},
}

var differences = []difference{
	{"exp(1000), power(0, -1), power(-8, 0.5)", "a bad row is reported, and spoils no sum", []unequal{
		{"exp power sinh cosh degrees", "NOT isfinite($0)", hereInARow},
	}},
	{"log(1, x), mod(1e0, 0)", "any division by zero is NULL", []unequal{
		{"log", "$1 = 1", inDuck},
		{"mod", "$2 = 0", neither},
	}},
	{"floor or ceil of an integer", "no digit is lost", []unequal{
		{"floor ceil", "typeof($1) = 'BIGINT' AND abs(CAST($1 AS DOUBLE)) > 2 ** 53", neither},
	}},
	{"round(99.5, -2), or of infinity", "it is the nearest", []unequal{
		{"round trunc", "isinf($1) AND $2 < 0", neither},
	}},
	{"log of NaN and a number that is not positive", "NaN gives NaN", []unequal{
		{"log", "isnan($1) OR isnan($2)", inDuck},
	}},
	{"atan2(-0e0, -1)", "zero has no sign", []unequal{
		{"atan2", "$1 = 0 AND signbit($1)", neither},
	}},
	{"bit_count or << of an INT", "results do not depend on an inferred type", nil},
	{"a NULL separator, group or other array in string_split, regexp_split_to_array, regexp_extract, array_to_string, list_intersect", "NULL gives NULL", []unequal{
		{"string_split regexp_split_to_array array_to_string list_intersect", "$2 IS NULL", neither},
		{"regexp_extract", "$3 IS NULL", neither},
	}},
	{"a wrong constant pattern, path, format, zone or order beside a NULL", "constants are checked while planning", []unequal{
		{"regexp_matches regexp_full_match regexp_extract regexp_extract_all regexp_count regexp_split_to_array regexp_replace printf format strftime timezone convert_tz AT-TIME-ZONE list_sort json_extract json_extract_string json_value json_exists json_type json_keys json_array_length", "$0 IS NULL", hereInPlanning},
	}},
	{"reverse", "all functions count code points", nil},
	{"levenshtein", "all functions count code points", []unequal{
		{"levenshtein", "strlen($1 || $2) > length($1 || $2)", neither},
	}},
	{"a LIKE pattern that ends with its escape character", "it is a mistake whatever the text", nil},
	{"%s of a number, %f of an integer", "an inferred type may be either", []unequal{
		{"printf format", "typeof($2) <> 'VARCHAR'", inDuck},
	}},
	{"{} of a DECIMAL or a DOUBLE", "a value has one spelling", []unequal{
		{"format", "$1 = '{:.2}' AND typeof($2) <> 'VARCHAR' AND contains($0, '.0')", neither},
	}},
	{"regexp_extract with names and a pattern that is NULL or comes from a column", "any pattern may come from a column", []unequal{
		{"regexp_extract", "$2 IS NULL AND typeof($3) = 'VARCHAR[]'", inDuck},
	}},
	{"regexp_replace with a group that the pattern lacks", "it is a mistake", []unequal{
		{"regexp_replace", `contains($3, '\1') AND NOT contains($2, '(')`, hereInARow},
	}},
	{"an empty match right after another match", "all functions find the same matches", []unequal{
		{"regexp_extract_all regexp_count regexp_split_to_array", "$2 <> '' AND regexp_matches('', $2)", neither},
	}},
	{"^ in regexp_split_to_array", "all functions find the same matches", []unequal{
		{"regexp_split_to_array", "starts_with($2, '^')", neither},
	}},
	{"from_base64 without padding, or with - and _", "tokens in logs are written so", []unequal{
		{"from_base64", "length($1) % 4 > 1 OR contains($1, '_')", inDuck},
	}},
	{"a time outside the years 1 to 9999", "TIMESTAMP and DATE end there", []unequal{
		{"date_add timestampadd make_date make_timestamp to_timestamp time_bucket", "year($0) NOT BETWEEN 1 AND 9999", hereInARow},
		{"from_unixtime", "year(to_timestamp($1)) > 9999", hereInARow},
	}},
	{"a unit or a part that comes from a column", "it is looked up once", nil},
	{"time_bucket, epoch of a DATE", "days start when those of windows do", []unequal{
		{"time_bucket", "current_setting('TimeZone') <> 'UTC'", neither},
	}},
	{"date_trunc or date_diff in an hour that the clock repeats", "a time is never before its hour's start", []unequal{
		{"date_trunc", "repeated($2)", neither},
		{"date_diff", "repeated($2) OR repeated($3)", neither},
	}},
	{"to_timestamp of a month's name", "CAST reads the times of logs", []unequal{
		{"to_timestamp", "regexp_matches(CAST($1 AS VARCHAR), '[A-Z][a-z][a-z]')", inDuck},
	}},
	{"a reading that the clock shows twice", "it is read as by CAST", []unequal{
		{"strptime try_strptime to_timestamp make_timestamp timezone convert_tz AT-TIME-ZONE", "repeated(CAST($0 AS TIMESTAMPTZ))", neither},
		{"unix_timestamp", "repeated(to_timestamp($0))", neither},
	}},
	{"%z of an old offset with seconds", "it can be read back", []unequal{
		{"strftime", "regexp_matches($0, '[-+]..:..:..$')", neither},
	}},
	{"AT TIME ZONE", "every TIMESTAMP is an instant; convert_tz goes either way", nil},
	{"json_value", "that is its meaning in Flink and in standard SQL", nil},
	{"escapes and numbers inside JSON", "no digit is lost", []unequal{
		{"json_extract_string", `contains($1, '\u') AND json_valid($0)`, neither},
	}},
	{"[1,] or NaN as JSON", "other programs must be able to read it", []unequal{
		{"json_valid", "$1 IN ('[1,]', 'NaN')", neither},
	}},
	{"a JSON path with *, or one that starts with /", "UNNEST takes every element", nil},
}
