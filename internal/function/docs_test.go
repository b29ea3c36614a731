package function

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write docs/functions.md")

const docsPath = "../../docs/functions.md"

// In these texts ´ stands for a backquote.
const introduction = `# Scalar functions

Functions have DuckDB's names and behaviour, [with a few differences](#differences-from-duckdb). Flink's common
names are aliases. Aggregates, such as percentiles, are [on the page about SQL](sql.md#aggregates). Unless a function says otherwise:

- A NULL argument gives NULL, and so does a division by zero.
- A result that overflows or is not defined is an error of that row. So is building a text, an array or JSON of more than 16 MiB.
- Positions and lengths count Unicode code points.
- Times are read and shown in the zone of ´SET time_zone´. The examples use UTC.

In a signature, ´[…]´ is optional and ´...´ repeats the last argument. NUMBER is INT, BIGINT, DECIMAL or DOUBLE;
DURATION is a length of time such as ´INTERVAL 5 MINUTE´. A narrower number may stand for a wider one, and a DATE
for the TIMESTAMP of its midnight.
`

// notes follow the table of their category.
var notes = map[string]string{
	"Conditional": `An error in an argument that ´coalesce´, ´ifnull´ or ´if´ does not need is no error of the row.
`,
	"Text": `´a || b´ joins two values as text, and is NULL if either is. In ´LIKE´, and in ´ILIKE´, which ignores case, ´%´ is
any text and ´_´ is one character. There is no escape character unless ´ESCAPE '!'´ names one.
The lengths of the two texts of ´levenshtein´ may multiply to at most 100 million.
`,
	"Formatting": `| ´printf´ | ´format´ | writes |
| --- | --- | --- |
| ´%s´ | ´{}´ | any value, as CAST does |
| ´%2$s´ | ´{1}´ | the second value |
| ´%d´, ´%x´, ´%X´, ´%o´, ´%b´ | ´{:d}´ and so on | an integer in base 10, 16, 8 or 2 |
| ´%.2f´, ´%.2e´, ´%.2g´ | ´{:.2f}´ and so on | a number as a DOUBLE: with 2 places, with an exponent too, or with 2 digits |
| ´%8s´, ´%-8s´ | ´{:>8}´, ´{:<8}´, ´{:*^8}´ | at least 8 characters: to the right, to the left, or amid stars |
| ´%08d´, ´%+d´, ´%,d´ | ´{:08}´, ´{:+}´, ´{:,}´ | leading zeros, a sign, commas between thousands |
| ´%%´ | ´{{´, ´}}´ | the mark itself |
`,
	"URLs": `| part | of ´https://ada@shop.example:8443/cart?id=7#top´ |
| --- | --- |
| ´PROTOCOL´ | ´https´ |
| ´AUTHORITY´; ´USERINFO´, ´HOST´, ´PORT´ | ´ada@shop.example:8443´; ´ada´, ´shop.example´, ´8443´ |
| ´FILE´; ´PATH´, ´QUERY´ | ´/cart?id=7´; ´/cart´, ´id=7´ |
| ´REF´ | ´top´ |

The part is a string literal. A URL may start at its path, as in an access log; a host must follow ´//´.
`,
	"Bits": `´x & y´, ´x | y´, ´x << n´ and ´x >> n´ mean ´bitand´, ´bitor´, ´shiftleft´ and ´shiftright´. They bind as ´||´ does: from left to right,
more loosely than ´+´ and more tightly than ´=´.
`,
	"Arrays": `´a || b´ joins two arrays, and is NULL if either is. [Nested values](nested.md) has subscripts and UNNEST.
`,
	"JSON": `A text that stands for JSON is read as by CAST, so a malformed one is an error of its row. [Nested values](nested.md) describes paths.
`,
	"Regular expressions": `Patterns have RE2's syntax and may come from a column. The options are a string literal of these letters:

| option | meaning |
| --- | --- |
| ´i´, ´c´ | ignore case, or heed it (the default) |
| ´s´ | ´.´ also matches a newline |
| ´l´ | the pattern is plain text |
| ´g´ | replace every match |

More than 1,048,576 matches in one text are an error; with ten groups or more the limit is lower. With names, one call takes a line of a log apart:

´´´sql
SELECT request.path, request.status
FROM (SELECT regexp_extract('GET /cart 200', '(\S+) (\d+)$', ['path', 'status']) AS request) AS requests;
-- expect:
-- /cart | 200
´´´
`,
	"Maths": `´abs´, ´round´, ´trunc´, ´floor´ and ´ceil´ are exact on integers and DECIMAL. Rounding a DECIMAL to a constant number of
digits lowers its scale to that number.
`,
	"Time": `### Units and parts

A unit or a part is a string literal, in any case, in the singular or the plural.

| kind | names |
| --- | --- |
| units, which are also parts | ´millennium´, ´century´, ´decade´, ´year´, ´quarter´, ´month´, ´week´, ´day´, ´hour´, ´minute´, ´second´, ´millisecond´, ´microsecond´ |
| parts only | ´dayofweek´ or ´dow´ (Sunday is 0), ´isodow´ (Sunday is 7), ´dayofyear´ or ´doy´, ´isoyear´, ´yearweek´, ´epoch´ |

The parts ´millisecond´ and ´microsecond´ include the seconds. Days and longer units follow the calendar of the time zone.

### Formats

| specifier | meaning |
| --- | --- |
| ´%Y´, ´%y´ | year: 2026, 26. Two digits are read as 1969 to 2068 |
| ´%m´, ´%b´, ´%B´ | month: 03, Mar, March |
| ´%d´, ´%j´ | day of the month and of the year: 05, 064 |
| ´%a´, ´%A´, ´%w´, ´%u´ | weekday: Sun, Sunday, 0, 7 |
| ´%G´, ´%V´ | ISO year and week |
| ´%U´, ´%W´ | week, counted from the year's first Sunday or Monday |
| ´%H´, ´%I´, ´%p´ | hour: 15, 03, PM |
| ´%M´, ´%S´ | minute, second |
| ´%g´, ´%f´, ´%n´ | fraction of a second in 3, 6 or 9 digits; fewer are read too |
| ´%z´, ´%Z´ | zone: +05:30, Asia/Kolkata. ´%z´ also reads +0530 and Z |
| ´%x´ or ´%F´, ´%X´ or ´%T´, ´%c´ | ISO date, time of day, and both |
| ´%%´ | a per cent sign |

A ´-´, as in ´%-d´, drops the leading zeros of ´%d´, ´%m´, ´%y´, ´%j´, ´%H´, ´%I´, ´%M´ and ´%S´. When a time is read, what the
format leaves out is as in 1900-01-01 00:00:00.

### Java patterns

| field | meaning |
| --- | --- |
| ´yyyy´, ´yy´ | year |
| ´MM´, ´MMM´, ´MMMM´ | month: 03, Mar, March |
| ´dd´, ´DDD´ | day of the month and of the year |
| ´EEE´, ´EEEE´ | weekday: Sun, Sunday |
| ´YYYY´, ´ww´ | ISO year and week |
| ´HH´, ´hh´, ´a´ | hour: 15, 03, PM |
| ´mm´, ´ss´, ´S´ to ´SSSSSSSSS´ | minute, second, and its fraction |
| ´Z´, ´xxx´, ´VV´ | zone: +0530, +05:30, Asia/Kolkata. ´X´, ´XX´ and ´XXX´ write +08, +0800 and +08:00, and Z for UTC |
| ´'T'´ | letters as they are. Inside a SQL string the quotes are doubled |

A number's single letter, as in ´d.M.´, drops the leading zeros.

### Zones

A zone is a name such as ´'Europe/Berlin'´ or an offset such as ´'+08:00'´, and may come from a column. As every TIMESTAMP is an instant,
´timezone´ and ´convert_tz´ give another instant: the one that has the wanted reading in the zone of ´SET time_zone´. Use it to show a time or
take its parts, not to compare it with other times. A reading that this zone skips in spring comes out an hour later; UTC skips none.
`,
}

const differences = `## Differences from DuckDB

| call | here | in DuckDB | why |
| --- | --- | --- | --- |
| ´exp(1000)´, ´power(0, -1)´, ´power(-8, 0.5)´ | an error | infinity or NaN | a bad row is reported, and spoils no sum |
| ´log(1, x)´, ´mod(1e0, 0)´ | NULL | an error, NaN | any division by zero is NULL |
| ´floor´ or ´ceil´ of an integer | that integer | a DOUBLE | no digit is lost |
| ´round(99.5, -2)´, or of infinity | 100, infinity | 0 | it is the nearest |
| ´log´ of NaN and a number that is not positive | NaN | an error | NaN gives NaN |
| ´atan2(-0e0, -1)´ | π | -π | zero has no sign |
| ´bit_count´ or ´<<´ of an INT | has 64 bits | has 32 | results do not depend on an inferred type |
| a NULL separator, group or other array in ´string_split´, ´regexp_split_to_array´, ´regexp_extract´, ´array_to_string´, ´list_intersect´ | NULL | a value | NULL gives NULL |
| a wrong constant pattern, path, format, zone or order beside a NULL | an error | NULL | constants are checked while planning |
| ´reverse´ | by code point | by grapheme cluster | all functions count code points |
| ´levenshtein´ | by code point | by byte | all functions count code points |
| a LIKE pattern that ends with its escape character | an error | an error or false | it is a mistake whatever the text |
| ´%s´ of a number, ´%f´ of an integer | allowed | an error | an inferred type may be either |
| ´{}´ of a DECIMAL or a DOUBLE | as by CAST: 1.50, 2 | 1.5, 2.0 | a value has one spelling |
| ´regexp_extract´ with names and a pattern that is NULL or comes from a column | allowed | an error | any pattern may come from a column |
| ´regexp_replace´ with a group that the pattern lacks | an error | the text unchanged | it is a mistake |
| an empty match right after another match | does not count | counts, except in ´regexp_replace´ | all functions find the same matches |
| ´^´ in ´regexp_split_to_array´ | is the start of the text | is also that of each field | all functions find the same matches |
| ´from_base64´ without padding, or with ´-´ and ´_´ | the bytes | an error | tokens in logs are written so |
| a time outside the years 1 to 9999 | an error | a time | TIMESTAMP and DATE end there |
| a unit or a part that comes from a column | a planning error | allowed | it is looked up once |
| ´time_bucket´, ´epoch´ of a DATE | in the time zone | in UTC | days start when those of windows do |
| ´date_trunc´ or ´date_diff´ in an hour that the clock repeats | stays in the same pass of that hour | takes the second pass | a time is never before its hour's start |
| to_timestamp of a month's name | the time | an error | CAST reads the times of logs |
| a reading that the clock shows twice | its first time | its second | it is read as by CAST |
| ´%z´ of an old offset with seconds | -04:56 | -04:56:02 | it can be read back |
| ´AT TIME ZONE´ | always gives the zone's reading | does the reverse for a time without a zone | every TIMESTAMP is an instant; ´convert_tz´ goes either way |
| ´json_value´ | ´x´; NULL for text that is no JSON | ´"x"´; an error | that is its meaning in Flink and in standard SQL |
| escapes and numbers inside JSON | stay as written | are written anew | no digit is lost |
| ´[1,]´ or ´NaN´ as JSON | not valid | valid | other programs must be able to read it |
| a JSON path with ´*´, or one that starts with ´/´ | an error; a key | an array; a JSON pointer | UNNEST takes every element |

## Differences from Flink

Where Flink gives a name another meaning, DuckDB's holds.

| call | here |
| --- | --- |
| ´regexp_extract´ without a match | is empty; for NULL, write ´nullif(regexp_extract(…), '')´. So ´IS NOT NULL´ keeps rows that do not match, while ´<> ''´ drops them in both |
| ´regexp_replace´ | replaces only the first match, unless it has the option ´g´ |
| ´log(x)´ | is to base 10 |
| ´dayofweek´ | starts at 0 |
| ´concat´, ´greatest´, ´least´ | skip NULLs |
| ´from_base64´ | gives BYTES, which ´decode´ makes text |
| ´url_encode´, ´url_decode´ | a space is ´%20´, not ´+´ |
| ´array_position´ without the element | is NULL |
| ´array_distinct´ | drops NULLs |
| ´array_prepend´, ´array_sort´, ´convert_tz´ | have the arguments and results shown above |
| ´json_value´, ´json_object´, ´json_array´ | have no RETURNING or ON clauses; ´json_array´ keeps NULLs |
`

func markdown() string {
	var b strings.Builder
	b.WriteString("<!-- Generated by: go test ./internal/function -update -->\n" + introduction)
	docs := All()
	for i, d := range docs {
		if i == 0 || docs[i-1].Category != d.Category {
			fmt.Fprintf(&b, "\n## %s\n\n| function | meaning | example | result |\n| --- | --- | --- | --- |\n", d.Category)
		}
		summary := d.Summary
		if len(d.Aliases) > 0 {
			summary += " Also named `" + strings.Join(d.Aliases, "`, `") + "`."
		}
		fmt.Fprintf(&b, "| `%s` | %s | `%s` | `%s` |\n", strings.ReplaceAll(d.Signature, " or ", "`<br>`"), summary, d.Example, d.Result)
		if note := notes[d.Category]; note != "" && (i+1 == len(docs) || docs[i+1].Category != d.Category) {
			b.WriteString("\n" + note)
		}
	}
	return strings.ReplaceAll(b.String()+"\n"+differences, "´", "`")
}

func TestDocsAreCurrent(t *testing.T) {
	if *update {
		if err := os.WriteFile(docsPath, []byte(markdown()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(docsPath); err != nil || string(got) != markdown() {
		t.Errorf("docs/functions.md is out of date (%v); run go test ./internal/function -update", err)
	}
}
