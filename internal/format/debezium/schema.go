package debezium

import (
	"encoding/json"
	"strings"

	"stsql/internal/diag"
)

// schema is Kafka Connect's description of a value.
type schema struct {
	Type string
	// Name says what the value stands for, and Field is its own name in a struct.
	Name, Field string
	Parameters  struct{ Scale json.Number }
	Fields      []*schema
	Items       *schema
}

// field returns nil if there is no such field, or no schema.
func (s *schema) field(name string) *schema {
	if s != nil {
		for _, field := range s.Fields {
			if field != nil && field.Field == name {
				return field
			}
		}
	}
	return nil
}

func (s *schema) items() *schema {
	if s == nil {
		return nil
	}
	return s.Items
}

// schemas has the latest ones by their text, since every event repeats its own.
type schemas map[string]*schema

func (known schemas) of(text string) (*schema, error) {
	const most = 16
	s, found := known[text]
	if found {
		return s, nil
	}
	if err := json.Unmarshal([]byte(text), &s); err != nil {
		return nil, diag.Errorf("its schema is not one of Kafka Connect")
	}
	if len(known) == most {
		clear(known)
	}
	known[strings.Clone(text)] = s
	return s, nil
}
