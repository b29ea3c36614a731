package debezium

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
)

// decode reads one record into the columns id, which is the key, and v. It shows each row with its weight, or its fault.
func decode(v string, decimals Decimals, unit *int, value, key []byte) string {
	fields := []column.Field{{Name: "id", Type: column.Int}, {Name: "v"}}
	if err := fields[1].Type.UnmarshalText([]byte(v)); err != nil {
		panic(err)
	}
	parser := convert.NewParser(time.FixedZone("", 3600))
	parser.EpochUnit = unit
	d, out := NewDecoder(fields, []string{"id"}, *parser, decimals), column.NewBatch(column.Types(fields))
	d.Add(1, value, key)
	faults := d.Fill(out, out.Columns)
	rows := make([]string, out.Rows)
	for row := range rows {
		rows[row] = fmt.Sprintf("%+d %s %s", out.Weight(row), convert.String(out.Columns[0], row, nil), convert.String(out.Columns[1], row, time.UTC))
	}
	for _, fault := range faults {
		rows[fault.Row] = "! " + diag.From(fault.Err).Summary()
	}
	return strings.Join(rows, "; ")
}

// matches takes a wanted fault to be a part of its text.
func matches(got, want string) bool {
	part, isFault := strings.CutPrefix(want, "! ")
	return got == want || isFault && strings.HasPrefix(got, "! ") && strings.Contains(got, part)
}

var events = []struct{ value, key, want string }{
	{`{"op": "c", "after": {"ID": 1, "v": "a"}}`, ``, "+1 1 a"},
	{`{"op": "r", "after": {"v": "a"}}`, `{"schema": {"type": "struct"}, "payload": {"id": 2}}`, "+1 2 a"},
	{`{"op": "u", "before": {"id": 1, "v": "a"}, "after": {"id": 1, "v": "b"}}`, ``, "+1 1 b"},
	{`{"op": "u", "before": {"id": 1, "v": "a"}, "after": {"id": 2, "v": "a"}}`, ``, "-1 1 NULL; +1 2 a"},
	{`{"op": "u", "before": {"id": 1}, "after": {"id": 2, "v": "__debezium_unavailable_value"}}`, ``, "! REPLICA IDENTITY FULL"},
	{`{"op": "d", "before": {"id": 1, "v": "__debezium_unavailable_value"}}`, ``, "-1 1 NULL"},
	{`{"op": "d", "before": null}`, `{"id": 3}`, "-1 3 NULL"},
	{`{"op": "d", "before": null}`, ``, "! primary key is in neither"},
	{``, `{"id": 3}`, "-1 3 NULL"},
	{`{"schema": null, "payload": null}`, `3`, "-1 3 NULL"},
	{``, `Struct{id=3}`, "! primary key is in neither"},
	{`null`, ``, ""},
	{`{"op": "m"}`, ``, ""},
	{`{"op": "t"}`, ``, "! truncates"},
	{`{"op": "c"}`, ``, "! no row in after"},
	{`{"id": 1}`, ``, "! format = 'json'"},
	{`{"op": "c"`, ``, "! not valid JSON"},
}

func TestEvents(t *testing.T) {
	for _, e := range events {
		var key []byte
		if e.key != "" {
			key = []byte(e.key)
		}
		if got := decode("VARCHAR", "", nil, []byte(e.value), key); !matches(got, e.want) {
			t.Errorf("%s: got %q, want %q", e.value, got, e.want)
		}
	}
}

var encodings = []struct {
	t, schema, value string
	decimals         Decimals
	unit             *int
	want             string
}{
	{t: "DATE", schema: `"name": "io.debezium.time.Date"`, value: `-1`, want: "1969-12-31"},
	{t: "TIMESTAMP", schema: `"name": "io.debezium.time.Timestamp"`, value: `1500`, want: "1969-12-31 23:00:01.500"},
	{t: "TIMESTAMP", schema: `"name": "io.debezium.time.NanoTimestamp"`, value: `1500`, want: "1969-12-31 23:00:00.000001"},
	{t: "BIGINT", schema: `"name": "io.debezium.time.MicroTimestamp"`, value: `1500`, want: "1500"},
	{t: "TIMESTAMP", schema: `"name": "io.debezium.time.ZonedTimestamp"`, value: `"2026-01-01T10:00:00Z"`, want: "2026-01-01 10:00:00"},
	{t: "VARCHAR", schema: `"name": "io.debezium.time.MicroTime"`, value: `3600000001`, want: "01:00:00.000001"},
	{t: "DECIMAL(9,3)", schema: `"type": "bytes", "name": "org.apache.kafka.connect.data.Decimal", "parameters": {"scale": "2"}`, value: `"+y4="`, want: "-12.340"},
	{t: "DOUBLE", schema: `"name": "org.apache.kafka.connect.data.Decimal", "parameters": {"scale": "2"}`, value: `1.5`, want: "1.5"},
	{t: "VARCHAR", schema: `"name": "io.debezium.data.VariableScaleDecimal"`, value: `{"scale": 1, "value": "BNI="}`, want: "123.4"},
	{t: "DECIMAL(9,0)", schema: `"type": "string"`, value: `"1234"`, want: "1234"},
	{t: "ARRAY<DATE>", schema: `"items": {"name": "io.debezium.time.Date"}`, value: `[0, null]`, want: `["1970-01-01",null]`},
	{t: "JSON", schema: `"name": "io.debezium.data.Json"`, value: `"{\"a\": 1}"`, want: `{"a":1}`},
	{t: "TIMESTAMP", schema: `"type": "int64"`, value: `1767261600000`, want: "! timestamp_unit"},

	{t: "DATE", value: `20454`, want: "2026-01-01"},
	{t: "TIMESTAMP", value: `1767261600000`, want: "! timestamp_unit"},
	{t: "TIMESTAMP", value: `1767261600000`, unit: new(3), want: "2026-01-01 09:00:00"},
	{t: "DECIMAL(9,2)", value: `"12.34"`, want: "12.34"},
	{t: "DECIMAL(9,2)", value: `"1234"`, want: "! decimal_handling"},
	{t: "DECIMAL(9,2)", value: `"1234"`, decimals: String, want: "1234.00"},
	{t: "DECIMAL(9,2)", value: `"1234"`, decimals: Precise, want: "-26588.24"},
	{t: "DOUBLE", value: `"BNI="`, decimals: Precise, want: "! no schema gives its scale"},
	{t: "BIGINT", value: `{"scale": -2, "value": "BNI="}`, want: "123400"},
	{t: "ROW<b BYTES>", value: `{"b": "/w=="}`, want: `{"b":"\\xff"}`},
}

func eventWith(schema, value string) []byte {
	event := `{"op": "c", "after": {"id": 1, "v": ` + value + `}}`
	if schema != "" {
		event = `{"schema": {"fields": [{"field": "after", "fields": [{"field": "v", ` + schema + `}]}]}, "payload": ` + event + `}`
	}
	return []byte(event)
}

func TestEncodings(t *testing.T) {
	for _, e := range encodings {
		if got := strings.TrimPrefix(decode(e.t, e.decimals, e.unit, eventWith(e.schema, e.value), nil), "+1 1 "); !matches(got, e.want) {
			t.Errorf("%s as %s: got %q, want %q", e.value, e.t, got, e.want)
		}
	}
}

// FuzzEvent checks that no event gives a row without a key, whatever the type of the other column.
func FuzzEvent(f *testing.F) {
	for _, e := range events {
		f.Add(uint8(5), []byte(e.value), []byte(e.key))
	}
	for i, e := range encodings {
		f.Add(uint8(i), eventWith(e.schema, e.value), []byte{})
	}
	f.Fuzz(func(t *testing.T, kind uint8, value, key []byte) {
		e := encodings[int(kind)%len(encodings)]
		if got := decode(e.t, e.decimals, e.unit, value, key); strings.HasPrefix(got, "+1 NULL") || strings.HasPrefix(got, "-1 NULL") {
			t.Errorf("got %q", got)
		}
	})
}
