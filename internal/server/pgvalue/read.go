package pgvalue

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
)

// dateWithZone is how the JDBC driver writes a date.
var dateWithZone = regexp.MustCompile(`^(\d{4}-\d\d-\d\d) [+-][\d:]+$`)

// NeedsType reports whether Read cannot make sense of a value whose type is open.
func NeedsType(data []byte, isBinary bool) bool {
	return data != nil && (isBinary || len(data) > 0 && data[0] == '{' || slices.Contains(data, '\\') || dateWithZone.Match(data))
}

// Reader turns what clients send into text, as a convert.Parser reads it. Its zero value is ready for use.
type Reader struct{ types *pgtype.Map }

// Read returns the text of a value that is not NULL.
func (r *Reader) Read(oid uint32, data []byte, isBinary bool) (string, error) {
	t := TypeOf(oid)
	switch {
	case isBinary && t == column.JSON:
		return strings.TrimPrefix(string(data), "\x01"), nil // the version of jsonb
	case isBinary && t.IsArray():
		return r.readBinaryArray(data)
	case isBinary:
		return r.decode(oid, pgtype.BinaryFormatCode, data)
	case t.IsArray() && len(data) > 0 && data[0] == '{':
		return r.readTextArray(OID(t.Element()), string(data))
	case t == column.Bytes:
		return readTextBytes(string(data))
	case t.IsTime():
		return string(dateWithZone.ReplaceAll(data, []byte("$1"))), nil
	case t == column.Interval:
		if text, err := r.decode(oid, pgtype.TextFormatCode, data); err == nil && strings.Contains(string(data), ":") {
			return text, nil
		}
	}
	return string(data), nil
}

func (r *Reader) typeMap() *pgtype.Map {
	if r.types == nil {
		r.types = pgtype.NewMap()
	}
	return r.types
}

func (r *Reader) decode(oid uint32, format int16, data []byte) (text string, err error) {
	t, known := r.typeMap().TypeForOID(oid)
	if _, isArray := cmp.Or(t, new(pgtype.Type)).Codec.(*pgtype.ArrayCodec); !known || isArray || TypeOf(oid) == column.Varchar && !isText(oid) {
		return "", diag.Errorf("the type with the OID %d is not supported", oid)
	}
	if oid == pgtype.NumericOID && len(data) >= 4 {
		const greatestWeight = 100 // far beyond any DOUBLE
		if weight := int16(binary.BigEndian.Uint16(data[2:])); weight > greatestWeight || weight < -greatestWeight || len(data) > 8*greatestWeight {
			return "", diag.Errorf("the number has too many digits")
		}
	}
	value, err := t.Codec.DecodeValue(r.types, oid, format, data)
	switch value := value.(type) {
	case pgtype.InfinityModifier:
		return "", diag.Errorf("a time cannot be infinite")
	case pgtype.Interval:
		return fmt.Sprintf("%d months %d days %d microseconds", value.Months, value.Days, value.Microseconds), err
	case [16]byte:
		return pgtype.UUID{Bytes: value, Valid: true}.String(), err
	case time.Time:
		if layout, hasNoZone := map[uint32]string{pgtype.DateOID: time.DateOnly, pgtype.TimestampOID: time.DateTime + ".999999"}[oid]; hasNoZone {
			return value.Format(layout), err
		}
	}
	if err == nil {
		text, _, _, err = convert.FromGo(value)
	}
	return text, err
}

func isText(oid uint32) bool {
	return oid == pgtype.TextOID || oid == pgtype.VarcharOID || oid == pgtype.BPCharOID || oid == pgtype.NameOID || oid == pgtype.UUIDOID
}

var errArray = diag.Errorf("it is not an array of one dimension")

// readBinaryArray reads what appendBinaryArray writes. Unlike the library, it allocates no more than the data is long.
func (r *Reader) readBinaryArray(data []byte) (string, error) {
	const header, dimension = 12, 8
	if len(data) < header {
		return "", errArray
	}
	dimensions, oid := binary.BigEndian.Uint32(data), binary.BigEndian.Uint32(data[8:])
	if dimensions > 1 || len(data) < header+dimension*int(dimensions) || TypeOf(oid).IsArray() {
		return "", errArray
	}
	var elements []*string
	for rest := data[header+dimension*dimensions:]; len(rest) > 0; {
		if len(rest) < 4 {
			return "", errArray
		}
		size := int(int32(binary.BigEndian.Uint32(rest)))
		if rest = rest[4:]; size > len(rest) {
			return "", errArray
		} else if size < 0 {
			elements = append(elements, nil)
			continue
		}
		text, err := r.Read(oid, rest[:size], true)
		if err != nil {
			return "", err
		}
		elements, rest = append(elements, &text), rest[size:]
	}
	return jsonArray(elements)
}

func jsonArray(elements []*string) (string, error) {
	text, _, _, err := convert.FromGo(append([]*string{}, elements...))
	return text, err
}
