package diag

import (
	"strings"
	"testing"
)

func TestMask(t *testing.T) {
	for text, want := range map[string]string{
		`sasl_password = 'it''s', topic = 'a'`:         `sasl_password = '***', topic = 'a'`,
		`SASL_PASSWORD 'no equals'`:                    `SASL_PASSWORD '***'`,
		`sasl_password = '${SECRET}'`:                  `sasl_password = '${SECRET}'`,
		`'kafka://ann:p@ss@host:9092/t'`:               `'kafka://ann:***@host:9092/t'`,
		`'kafka://host:9092/t?sasl_password=x&a=b'`:    `'kafka://host:9092/t?sasl_password=***&a=b'`,
		`'kafka://h/t?schema_registry=http://a:b%40r'`: `'kafka://h/t?schema_registry=http://a:***%40r'`,
		`schema_registry = 'a:b@r'`:                    `schema_registry = 'a:***@r'`,
		`schema_registry = 'http://r:8081'`:            `schema_registry = 'http://r:8081'`,
		`'kafka://host:9092/t'`:                        `'kafka://host:9092/t'`,
	} {
		if got := Mask(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAnErrorQuotesNoPassword(t *testing.T) {
	source := &Source{Text: "sasl_password = 'hunter2', oops"}
	got := At(Pos{source, strings.Index(source.Text, "oops")}, "mistake").Error()
	if want := "sasl_password = '*******', oops\n" + strings.Repeat(" ", 29) + "^"; !strings.HasSuffix(got, want) {
		t.Errorf("got\n%s", got)
	}
}
