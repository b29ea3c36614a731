package postgres

import (
	"encoding/json"
	"strings"

	"stsql/internal/column"
	"stsql/internal/connector/sqltable"
)

// isArray reports whether an ARRAY is stored as one of the database's own, whose types' names start with _, and not as JSON.
func isArray(c sqltable.Column) bool {
	return c.Declared.IsArray() && strings.HasPrefix(c.Type, "_")
}

var elementEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// arrayLiteral turns an array, or one of its elements, from JSON into the database's spelling.
func arrayLiteral(value json.RawMessage, t column.Type) string {
	text := string(value)
	var elements []json.RawMessage
	switch {
	case text == "null":
		return "NULL"
	case t.IsArray() && json.Unmarshal(value, &elements) == nil:
		parts := make([]string, len(elements))
		for i, element := range elements {
			parts[i] = arrayLiteral(element, t.Element())
		}
		return "{" + strings.Join(parts, ",") + "}"
	case t != column.JSON:
		_ = json.Unmarshal(value, &text) // only a string changes
	}
	return `"` + elementEscapes.Replace(text) + `"`
}
