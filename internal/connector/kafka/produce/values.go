package produce

import (
	"bytes"
	"cmp"
	"time"

	"stsql/internal/column"
	"stsql/internal/connector/kafka/config"
	"stsql/internal/diag"
	"stsql/internal/format"
	"stsql/internal/format/output"
)

// values writes rows as a file would have them, and cuts that text into the values of records.
type values struct {
	writer    format.Writer
	text      bytes.Buffer
	delimited bool
	hasHeader bool // until the first batch
	each      [][]byte
}

func newValues(c *config.Config, fields []column.Field, zone *time.Location) (_ *values, err error) {
	name, known := map[byte]string{0: "json", ',': "csv", '\t': "tsv"}[c.Delimiter]
	if !known {
		return nil, diag.Errorf("writing to Kafka with the delimiter %s is not supported yet", diag.Quote(string(c.Delimiter))).
			Hintf("use a comma or a tab")
	}
	v := &values{delimited: c.Format != config.JSON, hasHeader: c.Format != config.JSON}
	v.writer, err = output.New(name, &v.text, fields, zone)
	return v, err
}

// of returns the value of each row, none of them nil. The caller may keep the values but not their list.
func (v *values) of(b *column.Batch) ([][]byte, error) {
	v.text.Reset()
	if err := cmp.Or(v.writer.Write(b), v.writer.Flush()); err != nil {
		return nil, err
	}
	text := bytes.Clone(v.text.Bytes())
	if v.hasHeader {
		_, text = v.cut(text)
		v.hasHeader = false
	}
	v.each = column.Resize(v.each, b.Rows)
	for row := range v.each {
		v.each[row], text = v.cut(text)
	}
	return v.each, nil
}

// cut takes the first record off text. In delimited text, a line end between quotes ends nothing.
func (v *values) cut(text []byte) (record, rest []byte) {
	for start, quotes := 0, 0; ; {
		end := start + bytes.IndexByte(text[start:], '\n')
		if v.delimited {
			quotes += bytes.Count(text[start:end], []byte{'"'})
		}
		if start = end + 1; quotes%2 == 0 {
			return text[:end], text[start:]
		}
	}
}
