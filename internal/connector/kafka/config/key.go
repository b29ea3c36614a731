package config

import (
	"slices"
	"strings"
	"time"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/format/output"
)

func parseKey(list string) (names []string, err error) {
	for name := range strings.SplitSeq(list, ",") {
		if name = strings.TrimSpace(name); name == "" || indexOf(names, name) >= 0 {
			return nil, diag.Errorf("the option key lists different columns with commas between them, not %s", diag.Quote(list))
		}
		names = append(names, name)
	}
	return names, nil
}

func indexOf(names []string, name string) int {
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// KeyColumns returns which of fields make a record's key: a table's primary key, if there is one,
// or else those that the option key names, which may be none.
func (c *Config) KeyColumns(fields []column.Field, primary []int) ([]int, error) {
	if c.Format == Raw && (len(primary) > 0 || len(fields) != 1 || fields[0].Type != column.Varchar && fields[0].Type != column.Bytes) {
		return nil, diag.Errorf("the format raw is for a stream with one stored column, a VARCHAR or BYTES").Hintf("declare (line VARCHAR), and compute other columns from it")
	}
	names := column.Names(fields)
	var key []int
	for _, name := range c.Key {
		i := indexOf(names, name)
		if i < 0 {
			return nil, diag.Errorf("the option key names %s, which is not a stored column", name).
				Hintf("the columns are %s", diag.List(names)).Suggest(name, names)
		}
		key = append(key, i)
	}
	if len(primary) == 0 {
		return key, nil
	}
	if key != nil && !slices.Equal(key, primary) {
		return nil, diag.Errorf("the option key differs from the primary key").Hintf("leave it out: a table's records have its primary key as their key")
	}
	return primary, nil
}

// KeyEncoder writes the keys of records. One column is its plain text, with BYTES as they are;
// several are a JSON object. One goroutine may use it at a time.
type KeyEncoder struct {
	key     []int
	zone    *time.Location
	object  *output.Object
	vectors []*column.Vector
}

// NewKeyEncoder returns the encoder for rows of fields, of which those at key make the key.
func NewKeyEncoder(fields []column.Field, key []int, zone *time.Location) *KeyEncoder {
	keyFields := make([]column.Field, len(key))
	for k, i := range key {
		keyFields[k] = fields[i]
	}
	return &KeyEncoder{key: key, zone: zone, object: output.NewObject(keyFields, zone)}
}

// Append writes the key of a row that has all the fields. It reports false if the record is to have
// no key, because there is no key column or the only one is NULL.
func (e *KeyEncoder) Append(dst []byte, columns []*column.Vector, row int) (_ []byte, ok bool) {
	e.vectors = column.Pick(e.vectors, columns, e.key)
	switch {
	case len(e.key) > 1:
		return e.object.Append(dst, e.vectors, row), true
	case len(e.key) == 0 || e.vectors[0].IsNull(row):
		return dst, false
	case e.vectors[0].Type == column.Bytes:
		return append(dst, e.vectors[0].Text(row)...), true
	}
	return convert.Append(dst, e.vectors[0], row, e.zone), true
}
