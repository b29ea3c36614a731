//go:build integration

package integration

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// draw makes the arguments of one call, as SQL.
type draw struct {
	*rand.Rand
	// element is the type of every ANY and of the elements of every ARRAY, so that they go together.
	element string
}

func newDraw(random *rand.Rand) draw {
	d := draw{Rand: random}
	d.element = d.pick("BIGINT", "BIGINT", "VARCHAR", "VARCHAR", "DOUBLE", "DECIMAL(9,2)", "DATE")
	return d
}

func (d draw) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

// pool gives values for a parameter. One in twelve is NULL, unless the parameter must be a literal.
type pool struct {
	value     func(draw) string
	isLiteral bool
}

// argument takes the most specific pool: that for "function name TYPE", "name TYPE" or "TYPE".
func (d draw) argument(function, param string) (sql string, ok bool) {
	_, typeName, _ := strings.Cut(param, " ")
	for _, key := range []string{function + " " + param, param, typeName} {
		if p, ok := pools[key]; ok && (p.isLiteral || d.IntN(12) > 0) {
			return p.value(d), true
		} else if ok {
			return cast("NULL", d.typeOfNull(typeName)), true
		}
	}
	return "", false
}

func (d draw) typeOfNull(typeName string) string {
	// DuckDB takes many counts only as INT.
	return strings.NewReplacer("ANY", d.element, "ARRAY", d.element+"[]", "NUMBER", "INT", "BIGINT", "INT", "BYTES", "BLOB").Replace(typeName)
}

func cast(sql, typeName string) string { return "CAST(" + sql + " AS " + typeName + ")" }

func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func texts(choices ...string) pool {
	return pool{value: func(d draw) string { return quoted(d.pick(choices...)) }}
}

func literals(choices ...string) pool { return pool{texts(choices...).value, true} }

func expressions(choices ...string) pool {
	return pool{func(d draw) string { return d.pick(choices...) }, true}
}

// pieces joins up to most of the choices.
func pieces(most int, choices ...string) pool {
	return pool{value: func(d draw) string {
		var text strings.Builder
		for range d.IntN(most + 1) {
			text.WriteString(d.pick(choices...))
		}
		return quoted(text.String())
	}}
}

func between(least, most int) pool {
	return pool{value: func(d draw) string { return strconv.Itoa(least + d.IntN(most-least+1)) }}
}

func either(choices ...pool) pool {
	return pool{value: func(d draw) string { return choices[d.IntN(len(choices))].value(d) }}
}

func as(typeName string, p pool) pool {
	return pool{value: func(d draw) string { return cast(p.value(d), typeName) }}
}

func arrayOf(element func(draw) string, typeName func(draw) string) pool {
	return pool{value: func(d draw) string {
		elements := make([]string, d.IntN(6))
		for i := range elements {
			if elements[i] = element(d); d.IntN(6) == 0 {
				elements[i] = "NULL"
			}
		}
		return cast("["+strings.Join(elements, ", ")+"]", typeName(d)+"[]")
	}}
}

// fewValues are few so that they often meet.
func fewValues(d draw) string {
	return cast(quoted(d.pick(map[string][]string{
		"BIGINT": {"0", "1", "-1", "2", "4000000000"}, "VARCHAR": {"", "a", "b", "é", `"a"`}, "DOUBLE": {"0.25", "-1.5", "2.5", "1000.125"},
		"DECIMAL(9,2)": {"0.25", "-1.75", "9999999.99"}, "DATE": {"1969-12-31", "2024-02-29", "2026-01-01"},
	}[d.element]...)), d.element)
}

func randomTime(d draw) time.Time {
	t := time.Date(1960, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(d.Int64N(int64(75 * 365 * 24 * time.Hour))))
	return t.Truncate([]time.Duration{time.Microsecond, time.Second, time.Hour}[d.IntN(3)])
}

func timeTexts(layouts ...string) pool {
	return pool{value: func(d draw) string { return quoted(randomTime(d).Format(d.pick(layouts...))) }}
}

var (
	anyText   = pieces(8, "a", "b", "ab", "A", " ", ",", "é", "É", "城", "😀", "1", "22", "%", "_", "'", `\`, ".")
	shortText = pieces(2, "a", "b", " ", ",", "é")
	integers  = as("BIGINT", either(between(-9, 9), between(0, 70000), between(-1<<40, 1<<40),
		texts("0", "255", "2147483648", "9223372036854775807", "-9223372036854775808")))
	doubles = as("DOUBLE", either(
		pool{value: func(d draw) string { return quoted(fmt.Sprint(d.NormFloat64())) }},
		pool{value: func(d draw) string { return quoted(fmt.Sprint(d.NormFloat64() * 100)) }},
		texts("0", "-0.0", "1", "-1", "0.5", "2.5", "-2.5", "8", "1000", "1e-300", "1e308", "NaN", "Infinity", "-Infinity")))
	decimals = as("DECIMAL(12,3)", either(texts("0", "0.5", "-2.5", "99.995", "-0.001"),
		pool{value: func(d draw) string { return fmt.Sprintf("'%.3f'", d.NormFloat64()*1000) }}))
	instants = as("TIMESTAMP", either(timeTexts("2006-01-02 15:04:05.999999+00"), timeTexts("2006-01-02 15:04:05.999999+00"), texts(
		"1970-01-01 00:00:00+00", "1969-12-31 23:59:59.999999+00", "2000-01-01 00:00:00+00", "2024-02-29 12:00:00+00", "2026-01-31 12:00:00+00",
		"2021-01-03 12:00:00+00", "2024-12-30 12:00:00+00", "2026-03-08 07:00:00+00", "2026-11-01 05:30:00+00", "2026-11-01 06:30:00+00",
		"1600-03-01 12:00:00+00", "9999-06-30 12:00:00+00")))
	epochs   = either(between(-2e9, 4e9), as("DECIMAL(13,3)", texts("0", "-0.5", "1767225600.125")), as("DOUBLE", texts("1e12", "1.5")))
	zones    = texts("UTC", "Asia/Kolkata", "Europe/Berlin", "America/Los_Angeles", "Australia/Lord_Howe", "Mars/Olympus")
	patterns = texts("", "a", "a*", "^a", "b$", "(a)(b)?", "(a)|(b)", "[0-9]+", `(\d)(\d*)`, "[, ]+", ".", "(.)(.+?)", "É", `\.`, "(", "a|ab", ".*")
	jsons    = texts(`{"a": 1, "b": [1, -2, 2.5, "x", null], "c": {"a": "é\n\u00e9", "d e": true}}`, `{"a": {"a": []}, "b": ["y", {}]}`, `{"a": null, "b": [[1]]}`,
		`{"a": "x", "b": [0, 1]}`, `[1, [2, 3], {"a": 4}]`, `["x"]`, `[5, "y", true]`, `[0.5, null, "z"]`, `[]`, `{}`, `"a"`, `-7`, `1.5`, `18446744073709551615`, `true`, `null`)
	formats = texts("%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%d/%b/%Y:%H:%M:%S %z", "%a %A %b %B %j %y", "%-d.%-m. %I %p %%", "%G-%V-%u %U %W %w", "%S.%f %g %n", "%c", "%Q")
	// Times are read in few formats, so that they often fit.
	readFormats = texts("%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%d/%b/%Y:%H:%M:%S %z")
	readTexts   = either(timeTexts(time.DateOnly, time.DateTime), timeTexts(time.DateOnly, time.DateTime, "02/Jan/2006:15:04:05 -0700", "02/Jan/2006:15:04:05 +0800"),
		timeTexts(time.DateTime, "2006-02-30", "2006-1-2", " 2006-01-02 ", "soon"))
	readPatterns = texts("yyyy-MM-dd", "yyyy-MM-dd HH:mm:ss")
	units        = []string{"millennium", "century", "decade", "year", "quarter", "month", "week", "day", "hour", "minute", "second", "millisecond", "microsecond"}
	numberArrays = pool{arrayOf(between(-99, 99).value, func(d draw) string { return d.pick("BIGINT", "DOUBLE", "DECIMAL(9,2)") }).value, true}
)

var pools = map[string]pool{
	"BOOLEAN": {value: expressions("true", "false").value},
	"BIGINT":  between(-4, 9),
	"DOUBLE":  doubles,
	"NUMBER":  either(between(-999, 999), integers, doubles, decimals),
	"VARCHAR": anyText,
	"BYTES": {value: func(d draw) string {
		return "unhex(" + pieces(5, "00", "61", "7a", "c3a9", "c3a9", "ff").value(d) + ")"
	}},
	"DATE":      as("DATE", timeTexts(time.DateOnly)),
	"TIMESTAMP": instants,
	"DURATION":  expressions("INTERVAL 15 MINUTE", "INTERVAL 7 HOUR", "INTERVAL 1 DAY", "INTERVAL 2 WEEK", "INTERVAL 1 MONTH", "INTERVAL 5 YEAR"),
	"JSON":      as("JSON", jsons),
	"ANY":       {value: fewValues},
	"ARRAY":     arrayOf(fewValues, func(d draw) string { return d.element }),

	"part VARCHAR": shortText, "separator VARCHAR": shortText, "old VARCHAR": shortText, "new VARCHAR": shortText,
	"characters VARCHAR": shortText, "fill VARCHAR": shortText, "split_index index BIGINT": between(-1, 2),
	"code BIGINT":  either(between(32, 126), between(160, 70000), expressions("-1", "55296", "1114112")),
	"like VARCHAR": pieces(4, "%", "%", "_", "a", "É"),

	"pattern VARCHAR": patterns, "group BIGINT": between(0, 2), "options VARCHAR": literals("", "c", "i", "s", "l", "q"),
	"regexp_replace options VARCHAR": literals("", "g", "gi", "gl"), "replacement VARCHAR": texts("", "x", `<\0>`, `\1\1`, `\\`),
	"names ARRAY": expressions("['x']", "['x', 'y']"),

	"printf format VARCHAR": texts("plain", "100%%", "%s", "[%7s|%-7s]", "%.1s", "%d", "%+05d", "%-6i|", "%,d", "%x %X %o", "%f", "%8.2f", "%-+9.1f|", "%e", "%.3g", "%2$s", "%q"),
	"format format VARCHAR": texts("plain", "{{}}", "{}", "{} {}", "{2}{0}", "{:7}|", "{:>7}", "{:*^8}", "{:,}", "{:+05d}", "{:x} {:b}", "{:.2f}", "{:09.1f}", "{:.2e}", "{:.2}", "{"),

	"number BIGINT": integers, "x BIGINT": integers, "y BIGINT": integers, "bytes BIGINT": integers,
	"places BIGINT": between(-2, 66), "base BIGINT": between(1, 37), "digits BIGINT": between(-3, 4),
	"unhex text VARCHAR":       pieces(5, "0", "7f", "C3", "a9", "00", "g"),
	"from_base64 text VARCHAR": texts("", "YQ==", "YWI=", "YWJj", "w6k=", "+/+/", "-_-_", "YQ", "Y", "Y!=="),
	"url_decode text VARCHAR":  pieces(5, "a", "+", "%20", "%C3%A9", "%2f", "%", "%z", "é", "%ff"),

	"unit VARCHAR":              literals(units...),
	"timestampadd unit VARCHAR": literals("year", "month", "week", "day", "hour", "minute", "second"),
	"date_part part VARCHAR":    literals(append([]string{"dow", "isodow", "doy", "isoyear", "yearweek", "epoch"}, units...)...),
	"offset DURATION":           expressions("INTERVAL 5 MINUTE", "INTERVAL 1 DAY"),
	"year BIGINT":               either(between(1900, 2100), between(1900, 2100), expressions("1", "9999", "10000")),
	"month BIGINT":              between(0, 13), "day BIGINT": between(0, 32), "hour BIGINT": between(-1, 25), "minute BIGINT": between(-1, 60),
	"seconds DOUBLE":      as("DOUBLE", texts("0", "0.5", "30.123456", "59.9999999", "60", "61", "-1")),
	"milliseconds BIGINT": between(-2e12, 4e12), "microseconds BIGINT": between(-2e15, 4e15),
	"seconds NUMBER": epochs, "epoch NUMBER": between(-2e9, 4e9), "precision BIGINT": expressions("0", "3", "6"),
	"zone VARCHAR": zones, "source VARCHAR": zones, "target VARCHAR": zones,
	"convert_tz text VARCHAR": timeTexts(time.DateTime), "strftime format VARCHAR": formats,
	"strptime text VARCHAR": readTexts, "strptime format VARCHAR": readFormats,
	"try_strptime text VARCHAR": readTexts, "try_strptime format VARCHAR": readFormats,
	"to_date text VARCHAR": readTexts, "to_date pattern VARCHAR": readPatterns,
	"to_timestamp text VARCHAR": readTexts, "to_timestamp pattern VARCHAR": readPatterns,
	"unix_timestamp text VARCHAR": readTexts, "unix_timestamp pattern VARCHAR": readPatterns,
	"date_format pattern VARCHAR": javaPatterns(), "from_unixtime pattern VARCHAR": javaPatterns(),

	"order VARCHAR": literals("ASC", "desc", "up"), "nulls VARCHAR": literals("NULLS FIRST", "nulls last"),
	"list_sum array ARRAY": numberArrays, "list_avg array ARRAY": numberArrays,
	"arrays ARRAY": {arrayOf(func(d draw) string { return d.pick("[1, 2]", "[3]", "[NULL, 4]", "[]") }, func(draw) string { return "BIGINT[]" }).value, true},

	"path VARCHAR":              texts("$", "$", "a", "b", "$.a", "$.a.a", "$.b", "$.b[1]", "$.b[#-1]", "$[0]", "$[2].a", `$.c."d e"`, "$.c.a", "$.z", "$.["),
	"json_extract index BIGINT": between(-2, 2), "json_extract_string index BIGINT": between(-2, 2), "json_value index BIGINT": between(-1, 0),
	"json_value path VARCHAR":  texts("$", "a", "$.a", "$.b[1]", "$.b[0]", "$[0]"),
	"json_value text VARCHAR":  either(jsons, jsons, jsons, texts("{", "a")),
	"json_valid text VARCHAR":  either(jsons, texts("", " 1 ", "{", "[1 2]", "01", `"\q"`, "{'a': 1}", "[1,]", "NaN", "1 1")),
	"json_exists index BIGINT": between(-2, 2),
	"key VARCHAR":              shortText,
}
