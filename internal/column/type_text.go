package column

import (
	"fmt"
	"regexp"
	"strings"
)

func (t Type) String() string {
	switch t.Kind {
	case KindArray:
		return "ARRAY<" + t.Element().String() + ">"
	case KindRow:
		var fields []string
		for _, field := range t.Fields() {
			fields = append(fields, QuoteField(field.Name)+" "+field.Type.String())
		}
		return "ROW<" + strings.Join(fields, ", ") + ">"
	case KindDecimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case KindJSON:
		return "JSON"
	}
	return [...]string{"NULL", "BOOLEAN", "INT", "BIGINT", "", "DOUBLE", "VARCHAR", "BYTES", "DATE", "TIMESTAMP", "INTERVAL"}[t.Kind]
}

// QuoteField writes the name of a ROW's field as SQL. No word is reserved there.
func QuoteField(name string) string {
	for i, c := range name {
		if isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_'; !isLetter && (i == 0 || c < '0' || c > '9') {
			return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
		}
	}
	return name
}

// MarshalText writes the type as SQL names it.
func (t Type) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads what MarshalText has written.
func (t *Type) UnmarshalText(text []byte) (err error) {
	r := typeReader{rest: string(text)}
	if *t = r.read(); r.failed || r.rest != "" {
		return fmt.Errorf("%q is not a type", text)
	}
	return nil
}

var (
	fieldPattern  = regexp.MustCompile(`^(?:(\w+)|"((?:[^"]|"")+)") `)
	scalarPattern = regexp.MustCompile(`^[A-Z]+(?:\(\d+,\d+\))?`)
)

type typeReader struct {
	rest   string
	failed bool
}

func (r *typeReader) accept(prefix string) (found bool) {
	r.rest, found = strings.CutPrefix(r.rest, prefix)
	return found
}

func (r *typeReader) read() (t Type) {
	switch {
	case r.accept("ARRAY<"):
		t = Array(r.read())
	case r.accept("ROW<"):
		t = r.row()
	default:
		return r.scalar()
	}
	r.failed = r.failed || !r.accept(">")
	return t
}

func (r *typeReader) row() Type {
	var fields []Field
	for more := true; more; more = r.accept(", ") {
		match := fieldPattern.FindStringSubmatch(r.rest)
		if r.failed = r.failed || match == nil; r.failed {
			return Null
		}
		r.accept(match[0])
		fields = append(fields, Field{match[1] + strings.ReplaceAll(match[2], `""`, `"`), r.read()})
	}
	return Row(fields...)
}

func (r *typeReader) scalar() (t Type) {
	name := scalarPattern.FindString(r.rest)
	if r.accept(name); name == Null.String() {
		return Null
	}
	var args []int
	if precision, scale := 0, 0; strings.HasPrefix(name, "DECIMAL(") {
		_, _ = fmt.Sscanf(name, "DECIMAL(%d,%d)", &precision, &scale) // ParseType refuses the zeros
		name, args = "DECIMAL", []int{precision, scale}
	}
	t, err := ParseType(name, args)
	r.failed = r.failed || err != nil
	return t
}
