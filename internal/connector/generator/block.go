package generator

import (
	"math"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/decimal"
)

const users = 100_000

// block is some rows of a partition, from the offset start.
type block struct {
	split *split
	start int64
	rows  int
}

func (b *block) Release() {}

func (b *block) Decode(out *column.Batch) []column.Fault {
	for i, v := range out.Columns {
		b.fill(v, b.split.fields[i])
	}
	lines := column.Resize(out.Origin.Lines, b.rows)
	progression(lines, b.start+1, 1)
	out.Rows, out.Origin.Split, out.Origin.Unit, out.Origin.Lines = b.rows, b.split.name, "row", lines
	return nil
}

// Record returns a row as JSON, in which no name or value needs an escape.
func (b *block) Record(line int64) string {
	row := block{split: b.split, start: line - 1, rows: 1}
	record := []byte{'{'}
	for i, f := range b.split.source.options.dataset.fields {
		v := column.NewVector(f.Type)
		row.fill(v, &f)
		value := convert.String(v, 0, time.UTC)
		switch f.Type {
		case column.Timestamp:
			value = `"` + value + `Z"`
		case column.Varchar:
			value = `"` + value + `"`
		}
		if i > 0 {
			record = append(record, ',')
		}
		record = append(record, `"`+f.Name+`":`+value...)
	}
	return string(append(record, '}'))
}

// fill makes the empty vector v the values of a field. Whatever v's type, they start out in v.Ints.
func (b *block) fill(v *column.Vector, f *field) {
	s := b.split
	v.Ints = column.Resize(v.Ints, b.rows)
	switch f.kind {
	case partitionNumber:
		progression(v.Ints, s.partition, 0)
	case offset:
		progression(v.Ints, b.start, 1)
	case ofMarket:
		s.log.read(v.Ints, s.row(b.start), s.source.options.partitions, false)
		s.market.derive(v, f)
	default:
		s.log.read(v.Ints, s.row(b.start), s.source.options.partitions, f.kind == eventTime)
		f.derive(v.Ints, uint64(s.source.options.seed))
	}
	if v.Type != f.Type || f.words != nil {
		f.convert(v)
	}
}

// derive turns orders, or the times of events, into the field's numbers or the indexes of its words.
func (f *field) derive(values []int64, seed uint64) {
	key, userKey := mix(mix(seed)+uint64(f.kind)), mix(mix(seed)+uint64(userID))
	switch f.kind {
	case eventTime:
		for i, instant := range values {
			values[i] = instant - instant%calendar.Millisecond
		}
	case paymentID:
		for i, order := range values {
			values[i] = 3*order + draw(key, order, 3)
		}
	case userID:
		for i, order := range values {
			values[i] = 1 + draw(userKey, order, users)
		}
	case amount:
		for i, order := range values { // a product, so that small amounts are the commonest
			values[i] = 200 + draw(key, order, 10_000)*draw(key+1, order, 200)/100
		}
	case city: // that of the user
		for i, order := range values {
			values[i] = draw(key, draw(userKey, order, users), len(f.words))
		}
	case shop, method, courier:
		for i, order := range values {
			values[i] = draw(key, order, len(f.words))
		}
	}
}

// convert turns what derive left in v.Ints into values of v's type, which the field fits.
func (f *field) convert(v *column.Vector) {
	places := v.Type.Scale - f.Type.Scale
	switch layout := v.Type.Layout(); {
	case f.words != nil:
		for _, index := range v.Ints {
			v.Bytes = append(v.Bytes, f.words[index]...)
			v.EndText()
		}
	case layout == column.Texts:
		numbers := column.Vector{Type: f.Type, Ints: v.Ints}
		for row := range v.Ints {
			v.Bytes = convert.Append(v.Bytes, &numbers, row, time.UTC)
			v.EndText()
		}
	case layout == column.Floats:
		unit := math.Pow10(f.Type.Scale)
		for _, n := range v.Ints {
			v.Floats = append(v.Floats, float64(n)/unit)
		}
	case layout == column.Wides:
		for _, n := range v.Ints {
			wide, _ := decimal.From(n).Shift(places)
			v.Wides = append(v.Wides, wide)
		}
	default:
		factor := decimal.Pow10(places)
		for i := range v.Ints {
			v.Ints[i] *= factor
		}
		return
	}
	v.Ints = v.Ints[:0]
}

// draw returns a number from 0 up to limit that looks random, and depends only on key and n.
func draw(key uint64, n int64, limit int) int64 {
	return int64(mix(key^uint64(n)*0x9e3779b97f4a7c15) >> 32 * uint64(limit) >> 32)
}

// mix is the last step of SplitMix64: each bit of x changes half of the result's.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func progression(out []int64, first, step int64) {
	for i := range out {
		out[i] = first + int64(i)*step
	}
}
