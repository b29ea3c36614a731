package column

import (
	"bytes"
	"fmt"
)

// MarshalText writes the type as SQL names it.
func (t Type) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads what MarshalText has written.
func (t *Type) UnmarshalText(text []byte) (err error) {
	if element, isArray := bytes.CutPrefix(text, []byte("ARRAY<")); isArray {
		err = t.UnmarshalText(bytes.TrimSuffix(element, []byte(">")))
		*t = Array(*t)
		return err
	}
	var precision, scale int
	if _, failed := fmt.Sscanf(string(text), "DECIMAL(%d,%d)", &precision, &scale); failed == nil {
		*t, err = ParseType("DECIMAL", []int{precision, scale})
	} else if *t = Null; string(text) != Null.String() {
		*t, err = ParseType(string(text), nil)
	}
	return err
}
