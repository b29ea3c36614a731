package parquet

import (
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/format/typed"
)

// shredder takes values of one type apart into the chunks of their leaves. All are optional.
type shredder struct {
	// definition is the level of a value that is not NULL, and repetition that of a list's later elements.
	definition, repetition uint8
	chunks                 []*chunk
	members                []*shredder
	vectors                []*column.Vector
}

// layout is the schema of a file that is being written.
type layout struct {
	elements []format.SchemaElement
	chunks   []*chunk
	err      error
}

// group adds the fields of the file or of a ROW to its shredder.
func (l *layout) group(s *shredder, path []string, fields []column.Field) {
	for i, field := range fields {
		if column.FindField(fields, field.Name) != i {
			l.err = diag.Errorf("Parquet cannot have two columns named %s", field.Name).Hintf("give one another name with AS")
		}
		l.member(s, append(slices.Clone(path), field.Name), field.Type, s.definition+1)
	}
}

func (l *layout) member(parent *shredder, path []string, t column.Type, definition uint8) {
	if len(path) > typed.MaxDepth {
		l.err = diag.Errorf("the column %s nests too deeply for Parquet", path[0])
		return
	}
	s, first := &shredder{definition: definition, repetition: parent.repetition}, len(l.chunks)
	e := format.SchemaElement{Name: path[len(path)-1], RepetitionType: thrift.New(format.Optional)}
	switch {
	case t.IsRow():
		e.NumChildren = thrift.New(int32(len(t.Fields())))
		l.elements = append(l.elements, e)
		l.group(s, path, t.Fields())
	case t.IsArray():
		e.NumChildren, s.repetition = thrift.New(int32(1)), s.repetition+1
		annotate(&e, &format.ListType{}, deprecated.List)
		l.elements = append(l.elements, e, format.SchemaElement{Name: "list", RepetitionType: thrift.New(format.Repeated), NumChildren: e.NumChildren})
		l.member(s, append(slices.Clone(path), "list", "element"), t.Element(), definition+2)
	default:
		e.Type = thrift.New(describeScalar(&e, t))
		l.elements = append(l.elements, e)
		l.chunks = append(l.chunks, &chunk{kind: e.Type.V, path: path, maxDefinition: definition, maxRepetition: s.repetition})
	}
	s.chunks = l.chunks[first:]
	parent.members, parent.vectors = append(parent.members, s), append(parent.vectors, column.NewVector(t))
}

// describeScalar annotates an element, and returns the type in which it is stored.
func describeScalar(e *format.SchemaElement, t column.Type) format.Type {
	switch t.Kind {
	case column.KindBoolean:
		return format.Boolean
	case column.KindInt:
		return format.Int32
	case column.KindBigInt:
		return format.Int64
	case column.KindDouble:
		return format.Double
	case column.KindBytes:
		return format.ByteArray
	case column.KindDate:
		annotate(e, &format.DateType{}, deprecated.Date)
		return format.Int32
	case column.KindTimestamp:
		annotate(e, &format.TimestampType{IsAdjustedToUTC: true, Unit: format.TimeUnit{Value: &format.MicroSeconds{}}}, deprecated.TimestampMicros)
		return format.Int64
	case column.KindJSON:
		annotate(e, &format.JsonType{}, deprecated.Json)
		return format.ByteArray
	case column.KindDecimal:
		e.Precision, e.Scale = thrift.New(int32(t.Precision)), thrift.New(int32(t.Scale))
		annotate(e, &format.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}, deprecated.Decimal)
		if t.Precision <= 9 {
			return format.Int32
		} else if t.Layout() == column.Ints {
			return format.Int64
		}
		e.TypeLength = thrift.New(int32(16))
		return format.FixedLenByteArray
	}
	annotate(e, &format.StringType{}, deprecated.UTF8)
	return format.ByteArray
}

// annotate gives a type in both the current way and that of old readers.
func annotate(e *format.SchemaElement, logical format.LogicalTypeValue, converted deprecated.ConvertedType) {
	e.LogicalType.Value, e.ConvertedType = logical, thrift.New(converted)
}

// add appends a row of v. Repetition is the level of its first entry in each chunk.
func (s *shredder) add(v *column.Vector, row int, repetition uint8) {
	for _, member := range s.vectors {
		member.Reset()
	}
	switch {
	case v.IsNull(row):
		s.addNothing(repetition, s.definition-1)
	case v.Type.IsRow():
		column.AppendFields(s.vectors, v, row)
		for i, field := range s.members {
			field.add(s.vectors[i], 0, repetition)
		}
	case v.Type.IsArray():
		elements := s.vectors[0]
		if elements.AppendElements(v, row); elements.Len() == 0 {
			s.addNothing(repetition, s.definition)
		}
		for i := range elements.Len() {
			s.members[0].add(elements, i, repetition)
			repetition = s.repetition
		}
	default:
		s.chunks[0].add(v, row, repetition)
	}
}

func (s *shredder) addNothing(repetition, definition uint8) {
	for _, c := range s.chunks {
		c.addLevels(repetition, definition)
	}
}
