package kafka

import (
	"encoding/binary"
	"fmt"
	"net/http"
	"strings"
	"testing"

	library "github.com/hamba/avro/v2"
	"github.com/twmb/franz-go/pkg/kgo"

	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/connector/kafka/kafkatest"
	"stsql/internal/connector/kafka/produce"
	"stsql/internal/diag"
	"stsql/internal/sink"
)

const (
	firstSchema  = `{"type": "record", "name": "Order", "fields": [{"name": "id", "type": "int"}, {"name": "gone", "type": "double"}]}`
	secondSchema = `{"type": "record", "name": "Order", "fields": [{"name": "SHOP", "type": "string"}, {"name": "id", "type": "string"}]}`
)

// framed registers a schema, and has the library write a value with it.
func framed(r *kafkatest.Registry, schema string, value any) string {
	return frame(r.Add("any", kafkatest.Schema{Schema: schema}), string(must(library.Marshal(library.MustParse(schema), value))))
}

func frame(id int, body string) string {
	return string(binary.BigEndian.AppendUint32([]byte{0}, uint32(id))) + body
}

var both = []column.Field{idField, shopField}

func TestAvroSchemasChange(t *testing.T) {
	c, r := newCluster(t, 1), kafkatest.StartRegistry(t, "me", "p@ss")
	old := framed(r, firstSchema, map[string]any{"id": 1, "gone": 0.5})
	r.Add("shop", kafkatest.Schema{Schema: `{"type": "enum", "name": "Shop", "symbols": ["east"]}`})
	referring := r.Add("any", kafkatest.Schema{
		Schema: `{"type": "record", "name": "Order", "fields": [{"name": "shop", "type": "Shop"}]}`, References: []kafkatest.Reference{{Subject: "shop", Version: 1}},
	})
	c.Write(topic, 0, old, framed(r, secondSchema, map[string]any{"id": "2", "SHOP": "north"}), framed(r, secondSchema, map[string]any{"id": "x", "SHOP": ""}),
		old, frame(referring, "\x00"), old[:6], frame(99, ""), frame(r.Add("any", kafkatest.Schema{Schema: "message M {}", Type: "PROTOBUF"}), ""), `{"id":1}`)
	options := c.Options(topic, "schema_registry", strings.Replace(r.URL, "//", "//me:p%40ss@", 1))
	expectRows(t, start(t, newSource(options), connector.Request{Fields: both}).drain(),
		"1|NULL", "2|north",
		`partition 0, offset 2: column id: cannot read 'x' as BIGINT <\x0000000004000278>`,
		"1|NULL", "NULL|east",
		`partition 0, offset 5: the record does not fit its Avro schema: it ends in the middle of a value <\x000000000102>`,
		`partition 0, offset 6: the schema registry at `+r.URL+` has no schema 99 <\x0000000063>`,
		`partition 0, offset 7: the schema 5 is PROTOBUF, and only Avro is supported <\x0000000005>`,
		`partition 0, offset 8: `+errNotFramed.Message+` <\x7b226964223a317d>`)
	if requests := r.Requests.Load(); requests != 6 {
		t.Errorf("5 ids and a reference took %d requests", requests)
	}
	if got := fmt.Sprint(must(must(New(options)).Infer(t.Context(), nil))); got != "[{SHOP VARCHAR} {id VARCHAR} {gone DOUBLE}]" {
		t.Errorf("inferred %s", got)
	}
}

func TestAvroTableTakesKeysOfEveryKind(t *testing.T) {
	c, r := newCluster(t, 1), kafkatest.StartRegistry(t, "", "")
	value := []byte(framed(r, `{"type": "record", "name": "Shop", "fields": [{"name": "shop", "type": "string"}]}`, map[string]any{"shop": "north"}))
	c.Produce(
		&kgo.Record{Topic: topic, Key: []byte("1"), Value: value},
		&kgo.Record{Topic: topic, Key: []byte("ignored"), Value: []byte(framed(r, secondSchema, map[string]any{"id": "2", "SHOP": "west"}))},
		&kgo.Record{Topic: topic, Key: []byte(framed(r, `"long"`, int64(3))), Value: value},
		&kgo.Record{Topic: topic, Key: []byte(framed(r, firstSchema, map[string]any{"id": 4, "gone": 0.0}))},
		&kgo.Record{Topic: topic, Key: []byte("five")},
		&kgo.Record{Topic: topic},
	)
	s := must(New(c.Options(topic, "schema_registry", r.URL)))
	check(t, s.DeclareTable(both, []int{0}))
	expectRows(t, start(t, s, connector.Request{Fields: both}).drain(), "1|north", "2|west", "3|north", "-4|NULL",
		`partition 0, offset 4: the record's key: column id: cannot read 'five' as BIGINT <\x>`,
		`partition 0, offset 5: column id: the primary key is in neither the record's value nor its key <\x>`)
}

func TestRegistryOutageStallsAndMakesNoBadRow(t *testing.T) {
	c, r := newCluster(t, 1), kafkatest.StartRegistry(t, "", "")
	c.Write(topic, 0, framed(r, firstSchema, map[string]any{"id": 1, "gone": 0.5}))
	r.Status.Store(http.StatusServiceUnavailable)
	s := hurried(c.Options(topic, "schema_registry", r.URL))
	reading := start(t, s, connector.Request{Follow: true})
	expectRows(t, must(reading.until(0, func(status connector.Status, _ int) bool {
		if status.State != connector.Fetching {
			t.Fatalf("the state is %v with the registry down", status.State)
		}
		return diag.IsPassing(status.Fault) && s.Clock.Now().Sub(epoch) > 3*patience
	})))
	r.Status.Store(0)
	expectRows(t, reading.take(0, 1), "1")
}

func TestRegistryThatRefusesFailsTheScan(t *testing.T) {
	c, r := newCluster(t, 1), kafkatest.StartRegistry(t, "me", "right")
	c.Write(topic, 0, frame(1, ""))
	for url, want := range map[string]string{
		strings.Replace(r.URL, "//", "//me:secret@", 1):           "401 Unauthorized",
		strings.Replace(r.URL, "//", "//me:right@", 1) + "/wrong": "404 Not Found",
	} {
		rows, err := start(t, hurried(c.Options(topic, "schema_registry", url)), connector.Request{Follow: true}).until(0, never)
		if expectError(t, err, false, want, r.URL); len(rows) > 0 || strings.Contains(err.Error(), "me:") {
			t.Errorf("got %q and %v", rows, err)
		}
	}
}

func TestRegistrationThatFails(t *testing.T) {
	c, r := newCluster(t, 1), kafkatest.StartRegistry(t, "", "")
	for status, want := range map[int32]string{http.StatusConflict: "incompatible with the subject orders-value", http.StatusBadGateway: "502"} {
		r.Status.Store(status)
		_, err := must(produce.New(c.Options(topic, "schema_registry", r.URL))).Open(t.Context(), sink.Request{Fields: both, Zone: epoch.Location()})
		expectError(t, err, status == http.StatusBadGateway, want)
	}
}
