package kafka

import (
	"fmt"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/connector/kafka/kafkatest"
)

// null stands for a key or a value that is null.
const null = "<null>"

// keyed starts a cluster whose topic has records given as key, value, key, value.
func keyed(t *testing.T, pairs ...string) *kafkatest.Cluster {
	bytes := func(text string) []byte {
		if text == null {
			return nil
		}
		return []byte(text)
	}
	c := newCluster(t, 1)
	var records []*kgo.Record
	for i := 0; i < len(pairs); i += 2 {
		records = append(records, &kgo.Record{Topic: topic, Key: bytes(pairs[i]), Value: bytes(pairs[i+1])})
	}
	c.Produce(records...)
	return c
}

func read(t *testing.T, s *Source, fields ...column.Field) []string {
	return start(t, s, connector.Request{Fields: fields}).drain()
}

func TestJSON(t *testing.T) {
	c := keyed(t, null, "{\n \"ID\": 1,\r\n \"shop\": [1,\n2]\n}\n", null, `{"id":"x"}`, null, "{\"shop\":\"a\nb\"}",
		"k", null, null, " \n", null, "{}\n{}", null, `{"shop":"\u00e9","id":7}`)
	expectRows(t, read(t, newSource(c.Options(topic)), idField, shopField),
		"1|[1,\n2]",
		`partition 0, offset 1: column id: cannot read 'x' as BIGINT <{"id":"x"}>`,
		"partition 0, offset 2: malformed JSON at byte 11: a control character in a string has to be escaped: '{\"shop\":\"a\rb\"}' <{\"shop\":\"a\nb\"}>",
		"partition 0, offset 3: the record is a tombstone: it has no value, and deletes the key 'k' <>",
		"partition 0, offset 4: the record's value is empty < \n>",
		"partition 0, offset 5: malformed JSON at byte 4: expected the end of the line: '{}\r{}' <{}\n{}>",
		"7|é")
}

func TestCSV(t *testing.T) {
	c := keyed(t, null, "1,\"a\n\"\"b\"\"\"", null, `2,"open`, null, "3,c\r\n", null, "4,d\n5,e", null, "6", null, "7,")
	expectRows(t, read(t, newSource(c.Options(topic, "format", "csv")), shopField, idField),
		"a\n\"b\"|1",
		`partition 0, offset 1: malformed CSV: a quote is never closed: '2,"open' <2,"open>`,
		"c|3",
		"partition 0, offset 3: malformed CSV: there is more than one record: '4,d\n5,e' <4,d\n5,e>",
		"partition 0, offset 4: malformed CSV: expected 2 fields but found 1: '6' <6>",
		"NULL|7")
}

func TestHiddenColumns(t *testing.T) {
	c := newCluster(t, 2)
	headers := []kgo.RecordHeader{{Key: "a", Value: []byte(`"`)}, {Key: "b"}, {Key: "a", Value: []byte{0xff}}}
	c.Produce(
		&kgo.Record{Topic: topic, Partition: 1, Value: []byte("{}"), Timestamp: epoch.Add(time.Millisecond), Key: []byte("k"), Headers: headers},
		&kgo.Record{Topic: topic, Partition: 1, Value: []byte("{}"), Timestamp: epoch.Add(-time.Hour)},
		&kgo.Record{Topic: topic, Partition: 1, Value: []byte("{}"), Timestamp: epoch, Key: []byte{0, 0xfe}})
	s := newSource(c.Options(topic))
	expectRows(t, read(t, s, s.Hidden()...),
		`1|0|k|2026-01-01 00:00:00.001|{"a":"\"","b":null,"a":"\\xff"}`, "1|1|NULL|2025-12-31 23:00:00|{}", `1|2|\x00fe|2026-01-01 00:00:00|{}`)
}

func TestTable(t *testing.T) {
	paid := column.Field{Name: "paid", Type: column.Int}
	table := func(c *kafkatest.Cluster, format string, fields []column.Field, key ...int) []string {
		s := must(New(c.Options(topic, "format", format)))
		check(t, s.DeclareTable(fields, key))
		return read(t, s, fields...)
	}
	fields := []column.Field{idField, shopField, paid}
	expectRows(t, table(keyed(t, "1", `{"shop":"a"}`, null, `{"id":2}`, "1", null, null, null, "x", null, null, "{"), "json", fields, 0),
		"1|a|NULL", "2|NULL|NULL", "-1|NULL|NULL",
		"partition 0, offset 3: column id: the primary key is in neither the record's value nor its key <>",
		"partition 0, offset 4: column id: cannot read 'x' as BIGINT <>",
		"partition 0, offset 5: malformed JSON at byte 2: expected a name in double quotes: '{' <{>")
	expectRows(t, table(keyed(t, `{"shop":"\u00e9","id":1}`, ",,5", `{"id":1,"shop":"é"}`, null, "1", null), "csv", fields, 0, 1),
		"1|é|5", "-1|é|NULL", "partition 0, offset 2: the record's key: malformed JSON at byte 1: expected an object: '1' <>")
	expectRows(t, table(keyed(t, `\x`, "{}", "\xff", null), "json", []column.Field{{Name: "raw", Type: column.Bytes}}, 0), `\x5c78`, `-\xff`)
}

func TestInfer(t *testing.T) {
	c := newCluster(t, 3)
	infer := func(more ...string) (string, error) {
		fields, err := must(New(c.Options(topic, more...))).Infer(t.Context(), time.UTC)
		return fmt.Sprint(fields), err
	}
	_, err := infer()
	expectError(t, err, false, "it has no records yet", "CREATE STREAM")
	c.Write(topic, 0, "1,2026-01-01 10:00:00")
	_, err = infer()
	expectError(t, err, false, "partition 0, offset 0: malformed JSON", "format")
	if got := must(infer("format", "csv")); got != "[{column1 BIGINT} {column2 TIMESTAMP}]" {
		t.Errorf("got %s", got)
	}
	c.Write(topic, 0, "{\n\"paid\": 1}")
	c.Produce(&kgo.Record{Topic: topic, Partition: 2, Key: []byte("7"), Value: []byte(`{"paid":1.5,"day":"2026-01-01"}`)})
	if got := must(infer("start", "latest", "key", "id")); got != "[{id BIGINT} {paid DOUBLE} {day DATE}]" {
		t.Errorf("got %s", got)
	}
}
