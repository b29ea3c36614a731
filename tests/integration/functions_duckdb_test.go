//go:build integration

package integration

import (
	"maps"
	"slices"
	"strings"
)

var operators = []callForm{
	{"||", []string{"text VARCHAR", "value ANY"}, "$1 || $2"},
	{"||", []string{"array ARRAY", "other ARRAY"}, "$1 || $2"},
	{"LIKE", []string{"text VARCHAR", "like VARCHAR"}, "$1 LIKE $2"},
	{"ILIKE", []string{"text VARCHAR", "like VARCHAR"}, "$1 ILIKE $2"},
	{"& and |", []string{"x BIGINT", "y BIGINT", "number BIGINT"}, "$1 | $2 & $3 >> 1 + 1"},
	{"AT-TIME-ZONE", []string{"time TIMESTAMP", "zone VARCHAR"}, "$1 AT TIME ZONE $2"},
}

// notCompared has the reason for each function, or form, that DuckDB cannot check.
var notCompared = map[string]string{
	"now":              "it reads the clock",
	"proctime":         "it reads the clock",
	"current_date":     "it reads the clock",
	"unix_timestamp()": "it reads the clock",
	"typeof":           "the names of types differ",
	"hash":             "DuckDB's hash changes from version to version",
	"sha512":           "DuckDB lacks it; tests/sql/encodings.sql has the standard's test value",
	"initcap":          "DuckDB lacks it; see tests/sql/text.sql",
	"parse_url":        "DuckDB lacks it; see tests/sql/urls.sql",
}

// equivalents say in DuckDB's SQL what a function, or one form of it, means. $0 is our own call.
var equivalents = map[string]string{
	"strlen(data BYTES)":                               "octet_length($1)",
	"to_base64(text VARCHAR)":                          "to_base64(encode($1))",
	"locate(part VARCHAR, text VARCHAR)":               "strpos($2, $1)",
	"locate(part VARCHAR, text VARCHAR, start BIGINT)": "(SELECT if(place = 0, 0, place + n) FROM (SELECT n, strpos(substr($2, n + 1), $1) AS place FROM (SELECT if($3 IS NULL, NULL, least(greatest($3 - 1, 0), length($2))) AS n)))",
	"split_index":                                      "if($1 = '' OR $2 IS NULL OR $3 < 0, NULL, string_split($1, $2)[$3 + 1])",
	"regexp_count":                                     "len(regexp_extract_all($1, $2))",

	"bitand": "$1 & $2", "bitor": "$1 | $2", "bitnot": "~$1", "shiftleft": "$1 << $2", "shiftright": "$1 >> $2",

	"timestampadd":  "$3 + $2 * CAST('1 ' || $1 AS INTERVAL)",
	"timestampdiff": "date_sub($1, $2, $3)",
	"strftime(format VARCHAR, time TIMESTAMP)": "strftime($2, $1)",
	"date_format":                                 "strftime($1, $2)",
	"from_unixtime(seconds NUMBER)":               "strftime(to_timestamp($1), '%Y-%m-%d %H:%M:%S')",
	"from_unixtime":                               "strftime(to_timestamp($1), $2)",
	"to_date(text VARCHAR)":                       "CAST(try_strptime($1, '%Y-%m-%d') AS DATE)",
	"to_date":                                     "CAST(try_strptime($1, $2) AS DATE)",
	"unix_timestamp(time TIMESTAMP)":              "epoch_us(date_trunc('second', $1 AT TIME ZONE 'UTC')) // 1000000",
	"unix_timestamp(text VARCHAR)":                "epoch(CAST(try_strptime($1, '%Y-%m-%d %H:%M:%S') AS TIMESTAMPTZ))",
	"unix_timestamp":                              "epoch(CAST(try_strptime($1, $2) AS TIMESTAMPTZ))",
	"to_timestamp(text VARCHAR)":                  "CAST(trim($1) AS TIMESTAMPTZ)",
	"to_timestamp_ltz(epoch NUMBER)":              "epoch_ms($1) AT TIME ZONE 'UTC'",
	"to_timestamp_ltz":                            "make_timestamp($1 * CAST(10 ** (6 - $2) AS BIGINT)) AT TIME ZONE 'UTC'",
	"convert_tz":                                  "timezone($3, timezone($2, CAST($1 AS DATETIME)))",
	"to_timestamp(text VARCHAR, pattern VARCHAR)": "try_strptime($1, $2)",
	// These give DuckDB's time without a zone, which is meant as UTC.
	"epoch_ms(milliseconds BIGINT)":       "$0 AT TIME ZONE 'UTC'",
	"make_timestamp(microseconds BIGINT)": "$0 AT TIME ZONE 'UTC'",

	"json_exists(json JSON, index BIGINT)": "if($1 IS NULL OR $2 IS NULL, NULL, json_extract($1, $2) IS NOT NULL)",
	// The quotes and text that is no JSON are among the differences; the rest is compared.
	"json_value": "json_value(TRY_CAST($1 AS JSON), $2) ->> '$'",
}

// inAnyOrder are the functions for whose elements DuckDB promises no order.
var inAnyOrder = []string{"list_distinct", "list_intersect"}

// javaFormats has Java patterns, and the formats that mean the same.
var javaFormats = map[string]string{
	"yyyy-MM-dd": "%Y-%m-%d", "yyyy-MM-dd HH:mm:ss": "%Y-%m-%d %H:%M:%S", "HH:mm": "%H:%M", "d.M.yy H:m:s": "%-d.%-m.%y %-H:%-M:%-S",
	"EEE EEEE MMM MMMM": "%a %A %b %B", "hh 'o''clock' a": "%I o'clock %p", "ss.SSS ss.SSSSSS": "%S.%g %S.%f", "YYYY-ww DDD": "%G-%V %j",
}

func javaPatterns() pool { return texts(slices.Sorted(maps.Keys(javaFormats))...) }

// inDuckDB respells arguments. Our TIMESTAMP is an instant, as DuckDB's TIMESTAMPTZ is.
var inDuckDB = func() *strings.Replacer {
	pairs := []string{" AS TIMESTAMP)", " AS TIMESTAMPTZ)"}
	for pattern, format := range javaFormats {
		pairs = append(pairs, quoted(pattern), quoted(format))
	}
	return strings.NewReplacer(pairs...)
}()
