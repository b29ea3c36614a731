package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"stsql/internal/column"
)

func parseURL(text string) (*Config, error) {
	options, err := ParseURL(text)
	if err != nil {
		return nil, err
	}
	return Parse(options)
}

func TestURL(t *testing.T) {
	got, err := ParseURL("KAFKA://me:p%2Fw@a:1,b/orders?Start=2026-01-01T00:00:00+08:00&key=a,b")
	want := map[string]string{
		"connector": "kafka", "brokers": "a:1,b", "topic": "orders", "sasl_username": "me", "sasl_password": "p/w",
		"start": "2026-01-01T00:00:00+08:00", "key": "a,b",
	}
	if err != nil || !maps.Equal(got, want) {
		t.Fatalf("got %v, %v", got, err)
	}
	c, err := Parse(got)
	if err != nil || c.Describe() != "json topic 'orders' at a:1,b:9092" || c.SASL.Mechanism != Plain {
		t.Fatalf("got %+v, %v", c, err)
	}
	if shown := fmt.Sprintf("%v %+v %#v", c, c, c); strings.Contains(shown, "p/w") {
		t.Errorf("the password is in %s", shown)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"kafka:///t":                                  "names no broker",
		"kafka://h":                                   "needs the option topic",
		"kafka://h:port/t":                            "not the address",
		"kafka://h/a b":                               "not the name of a topic",
		"kafka://h/t?topic=u":                         "topic twice",
		"kafka://h/t?strat=latest":                    "did you mean start?",
		"kafka://h/t?group.id=g":                      "did you mean group?",
		"kafka://h/t?start=lastest":                   "did you mean latest?",
		"kafka://h/t?format=avro":                     "needs the option schema_registry",
		"kafka://h/t?schema_registry=x":               "schema_registry is one URL",
		"kafka://h/t?delimiter=;":                     "does not apply",
		"kafka://h/t?key=a,A":                         "different columns",
		"kafka://h/t?tls_cert=c.pem":                  "both the options",
		"kafka://h/t?tls=false&tls_ca=c.pem":          "contradicts",
		"kafka://h/t?sasl_password=SECRET":            "both the options",
		"kafka://me:SECRET@h/t?sasl_mechanism=gssapi": "GSSAPI is not supported yet",
		"kafka://me:SECRET/SECRET@h/t":                "a password has",
		"kafka://me:SECRET?SECRET@h/t":                "a password has",
		"kafka://me:SECRET%@h/t":                      "hexadecimal",
		"kafka://h/t?sasl_password=SECRET&SECRET":     "no value",
	} {
		_, err := parseURL(text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestStart(t *testing.T) {
	now, zone := time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC), time.FixedZone("", 3600)
	for text, back := range map[string]time.Duration{"2 hours": 2 * time.Hour, "90s ago": 90 * time.Second, "2026-01-02 00:00:00": time.Hour} {
		start, err := parseStart(text)
		if got, ok := start.Instant(now, zone); err != nil || !ok || got != now.Add(-back).UnixMicro() {
			t.Errorf("%s: got %d, %v, %v", text, got, ok, err)
		}
	}
}

func TestKeys(t *testing.T) {
	fields := []column.Field{{Name: "id", Type: column.BigInt}, {Name: "raw", Type: column.Bytes}, {Name: "shop", Type: column.Varchar}}
	row := column.NewBatch(column.Types(fields)).Columns
	row[0].Ints = []int64{7}
	row[1].AppendText([]byte{0xff})
	row[2].AppendNulls(1)
	for list, want := range map[string]string{"ID": "7", "raw": "\xff", "shop": "", "shop, id": `{"shop":null,"id":7}`} {
		key, err := (&Config{Key: strings.Split(list, ", ")}).KeyColumns(fields, nil)
		if got, ok := NewKeyEncoder(fields, key, time.UTC).Append(nil, row, 0); err != nil || string(got) != want || ok != (want != "") {
			t.Errorf("%s: got %q, %v, %v", list, got, ok, err)
		}
	}
	if key, err := new(Config).KeyColumns(fields, []int{2}); err != nil || !slices.Equal(key, []int{2}) {
		t.Errorf("got %v, %v for a primary key", key, err)
	}
	if _, err := (&Config{Key: []string{"id"}}).KeyColumns(fields, []int{2}); err == nil {
		t.Error("a key that is not the primary key is accepted")
	}
}
