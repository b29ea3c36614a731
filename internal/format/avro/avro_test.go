package avro

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hamba/avro/v2/ocf"

	"stsql/internal/format/typed/typedtest"
)

func recordOf(types ...string) string {
	var fields []string
	for i, t := range types {
		fields = append(fields, fmt.Sprintf(`{"name": "f%d", "type": %s}`, i, t))
	}
	return `{"type": "record", "name": "R", "fields": [` + strings.Join(fields, ",") + `]}`
}

// encode writes numbers as longs, strings with their length, and bytes as they are.
func encode(values ...any) (data []byte) {
	for _, value := range values {
		switch value := value.(type) {
		case int:
			data = binary.AppendVarint(data, int64(value))
		case string:
			data = appendWithLength(data, []byte(value))
		case []byte:
			data = append(data, value...)
		}
	}
	return data
}

var marker = []byte("0123456789abcdef")

// fileOf has a block for each record.
func fileOf(schema string, records ...[]byte) []byte {
	file := encode([]byte(Magic), 1, "avro.schema", schema, 0, marker)
	for _, record := range records {
		file = append(file, encode(1, string(record), marker)...)
	}
	return file
}

func TestCodecsAndBlocks(t *testing.T) {
	for _, codec := range []ocf.CodecName{ocf.Null, ocf.Deflate, ocf.Snappy, ocf.ZStandard} {
		var file bytes.Buffer
		var want []string
		w, err := ocf.NewEncoder(recordOf(`"long"`, `{"type": "array", "items": "string"}`), &file, ocf.WithCodec(codec), ocf.WithBlockLength(9))
		for i := 0; i < 30 && err == nil; i++ {
			err, want = w.Encode(map[string]any{"f0": int64(-i), "f1": []string{"a", "é"}}), append(want, fmt.Sprintf(`%d|["a","é"]`, -i))
		}
		if err != nil || w.Close() != nil {
			t.Fatal(err)
		}
		typedtest.Expect(t, Open, file.Bytes(), "[BIGINT ARRAY<VARCHAR>]", want...)
	}
}

var kinds = []struct {
	schema       string
	data         []byte
	types, value string
}{
	{`{"type": "long", "logicalType": "timestamp-nanos"}`, encode(-1), "TIMESTAMP", "1969-12-31 23:59:59.999999"},
	{`{"type": "long", "logicalType": "local-timestamp-millis"}`, encode(0), "TIMESTAMP", "1969-12-31 23:00:00"},
	{`{"type": "int", "logicalType": "date"}`, encode(1 << 30), "DATE", "column f0: the date 1073741824 is outside the years 1 to 9999"},
	{`{"type": "int", "logicalType": "time-millis"}`, encode(60_000), "VARCHAR", "00:01:00"},
	{`{"type": "int", "logicalType": "unheard-of"}`, encode(7), "INT", "7"},
	{`{"type": "bytes", "logicalType": "decimal", "precision": 64, "scale": 2}`, encode("\xff\x00"), "DECIMAL(38,2)", "-2.56"},
	{`{"type": "bytes", "logicalType": "decimal", "precision": 64}`, encode(strings.Repeat("\x01", 17)), "DECIMAL(38,0)", "column f0: a number has more than 38 digits"},
	{`{"type": "fixed", "name": "U", "size": 16, "logicalType": "uuid"}`, marker, "VARCHAR", "30313233-3435-3637-3839-616263646566"},
	{`"string"`, encode("\xff"), "VARCHAR", "column f0: '\xff' is not valid UTF-8"},
	{`["null", "int"], "default": "wrong"`, encode(0), "INT", "NULL"},
	{`["int", "string", "null"]`, encode(1, "a"), "JSON", `"a"`},
	{`{"type": "map", "values": ["null", "boolean"]}`, encode(-1, 3, "a", 0, 1, "b", 1, []byte{1}, 0), "JSON", `{"a":null,"b":true}`},
	{`{"type": "array", "items": "R"}`, encode(2, 0, 1, 0, 0, 0), "ARRAY<JSON>", `[{"f0":[]},{"f0":[{"f0":[]}]}]`},
	{`{"type": "record", "name": "Empty", "fields": []}`, nil, "JSON", "{}"},
	{`{"type": "record", "name": "N", "fields": [{"name": "a-b", "type": "int"}, {"name": "A-B", "type": "null"}]}`, encode(1), `ROW<"a-b" INT, "A-B_2" NULL>`, `{"a-b":1,"A-B_2":null}`},
}

func TestTypes(t *testing.T) {
	for _, kind := range kinds {
		typedtest.Expect(t, Open, fileOf(recordOf(kind.schema), kind.data), "["+kind.types+"]", kind.value)
	}
	typedtest.Expect(t, Open, fileOf(`"string"`, encode("bare")), "[VARCHAR]", "bare")
	typedtest.Expect(t, Open, fileOf(`[`+recordOf(`"int"`)+`, "null"]`, encode(0, 4), encode(1)), "[INT]", "4", "NULL")
}

func TestDamageIsNamed(t *testing.T) {
	file := fileOf(recordOf(`"int"`), encode(1))
	doubling := recordOf(`"int"`)
	for i := range 30 {
		doubling = fmt.Sprintf(`{"type": "record", "name": "R%d", "fields": [{"name": "a", "type": %s}, {"name": "b", "type": "R%s"}]}`, i, doubling, strings.TrimPrefix(fmt.Sprint(i-1), "-1"))
	}
	for want, damaged := range map[string][]byte{
		"not an Avro container":    nil,
		"header is damaged":        file[:30],
		"cut short in the block":   file[:len(file)-1],
		"the file's marker":        append(slices.Clone(file[:len(file)-1]), '!'),
		"more bytes":               fileOf(recordOf(`"int"`), encode(1, 2)),
		"in the middle of a value": fileOf(recordOf(`"string"`), encode(1<<40)),
		"that the schema lacks":    fileOf(recordOf(`["null", "int"]`), encode(2)),
		"nests too deeply":         fileOf(recordOf(`"R"`), nil),
		"more than 100000 parts":   fileOf(doubling),
		"schema is not valid":      fileOf(`{"type": "record"}`),
		"codec 'xz' is not":        encode([]byte(Magic), 1, "avro.codec", "xz", 0, marker),
	} {
		if _, err := typedtest.Read(Open, damaged, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEndlessNullsAreRefused(t *testing.T) {
	schema, _ := ParseSchema(recordOf(`{"type": "array", "items": "null"}`))
	in := input{data: encode(1<<60, 0)}
	if in.skip(schema.members[0]); !errors.Is(in.err, errMany) {
		t.Errorf("got %v", in.err)
	}
}

func FuzzContainer(f *testing.F) {
	for _, kind := range kinds {
		f.Add(fileOf(recordOf(kind.schema), kind.data, kind.data))
	}
	typedtest.Fuzz(f, Open)
}
