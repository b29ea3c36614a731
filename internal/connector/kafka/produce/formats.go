package produce

import (
	"context"

	"stsql/internal/column"
	"stsql/internal/connector/kafka/config"
	"stsql/internal/connector/kafka/registry"
	"stsql/internal/format/avro"
)

// appender writes the key or the value of a row. It reports false if the record is to have none.
type appender func(dst []byte, columns []*column.Vector, row int) (_ []byte, ok bool)

func appendRaw(dst []byte, columns []*column.Vector, row int) ([]byte, bool) {
	if columns[0].IsNull(row) {
		return dst, false
	}
	return append(dst, columns[0].Text(row)...), true
}

// subject writes some columns as Avro, in the frame of a schema that has to be registered first.
type subject struct {
	name    string
	encoder *avro.Encoder
	id      uint32
	// key has the places of the columns, or is nil for all.
	key     []int
	vectors []*column.Vector
}

// useAvro makes Avro of the values, and of the keys if that is asked for.
func (e *encoder) useAvro(c *config.Config, fields []column.Field, key []int) (err error) {
	values, keys := &subject{name: c.Topic + "-value"}, &subject{name: c.Topic + "-key", key: key}
	e.subjects, e.value = []*subject{values}, values.append
	if values.encoder, err = avro.NewEncoder("Row", fields); err == nil && c.KeyFormat == "avro" && len(key) > 0 {
		e.subjects, e.key = append(e.subjects, keys), keys.append
		keys.encoder, err = avro.NewEncoder("Key", column.Pick(nil, fields, key))
	}
	return err
}

func (s *subject) append(dst []byte, columns []*column.Vector, row int) ([]byte, bool) {
	if s.key != nil {
		s.vectors = column.Pick(s.vectors, columns, s.key)
		if columns = s.vectors; len(columns) == 1 && columns[0].IsNull(row) {
			return dst, false
		}
	}
	return s.encoder.Append(registry.AppendFrame(dst, s.id), columns, row), true
}

// register gives the encoder's subjects their ids, if it has any.
func (e *encoder) register(ctx context.Context, at config.Registry) error {
	if len(e.subjects) == 0 {
		return nil
	}
	c, err := registry.New(at)
	if err != nil {
		return err
	}
	defer c.Close()
	for _, s := range e.subjects {
		if s.id, err = c.Register(ctx, s.name, s.encoder.Schema); err != nil {
			return err
		}
	}
	return nil
}
