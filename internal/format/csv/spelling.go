package csv

import (
	"bytes"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/convert"
)

// evidence is what the values of one column tell of an input's spelling.
type evidence struct {
	values int
	// Numbers that only a decimal point explains, only a comma, and either in different ways.
	point, comma, either int
	numbers, serials     int
	// dotted is a number such as 1.250, which a decimal comma makes a thousand times greater.
	dotted []byte
	dates  int
	orders calendar.Orders
}

func (e *evidence) add(value []byte) {
	var buffer [64]byte
	if e.values++; value[0]|0x20-'a' < 26 {
		return // no number or date whose reading is open starts with a letter
	}
	_, withPoint := convert.Spelling{Decimal: '.'}.AppendNumber(buffer[:0], value)
	withComma, hasMark := withPoint, bytes.IndexByte(value, '.') >= 0 || bytes.IndexByte(value, ',') >= 0
	if hasMark {
		_, withComma = convert.Spelling{Decimal: ','}.AppendNumber(buffer[:0], value)
	}
	switch {
	case withPoint == convert.NoNumber && withComma == convert.NoNumber:
		if spelled := calendar.ReadSpelled(value); spelled.IsOrdered && spelled.Fits != 0 {
			e.dates, e.orders = e.dates+1, e.orders&spelled.Fits
		}
		return
	case withComma == convert.NoNumber:
		e.point++
	case withPoint == convert.NoNumber && withComma != convert.WeakNumber:
		e.comma++
	case hasMark && withPoint != convert.NoNumber:
		if e.either++; e.dotted == nil && bytes.IndexByte(value, '.') >= 0 {
			e.dotted = value
		}
	}
	if e.numbers++; e.serials == e.values-1 && convert.IsSerialDate(value) {
		e.serials++
	}
}

// Survey is what some records tell of the spelling of numbers and dates.
type Survey struct {
	Spelling convert.Spelling
	// IsOpen says that some value is ambiguous, and more records might settle it.
	IsOpen bool
	// Serials has the declared times that look like a spreadsheet's counts of days.
	Serials []string
	// Grouped is a number such as 1.250 that has thousands only on the evidence of other columns, or "".
	Grouped string
}

// Survey completes the header's spelling from records. Of declared columns, only numbers and times have a say.
func (h Header) Survey(records []byte, declared []column.Field) Survey {
	all, types := h.gather(records), h.typesOf(declared)
	survey := Survey{Spelling: h.Spelling}
	var total evidence
	orders := calendar.AnyOrder
	for i, e := range all {
		if (declared == nil || types[i].IsNumber()) && 2*e.numbers > e.values && min(e.point, e.comma) == 0 {
			total.numbers += e.numbers
			total.point, total.comma, total.either = total.point+e.point, total.comma+e.comma, total.either+e.either
			if total.dotted == nil && e.comma == 0 {
				total.dotted = e.dotted
			}
		}
		if (declared == nil || types[i].IsTime()) && 2*e.dates > e.values {
			orders, total.dates = orders&e.orders, total.dates+e.dates
		}
		if types[i] == column.Timestamp && e.serials > 0 && e.serials == e.values {
			survey.Serials = append(survey.Serials, h.Names[i])
		}
	}
	if h.Decimal == 0 {
		survey.Spelling.Decimal = total.mark(h.Delimiter)
		survey.IsOpen = total.point+total.comma == 0 && (total.either > 0 || h.Delimiter == ';' && total.numbers > 0)
		if survey.Spelling.Decimal == ',' && h.Delimiter != ';' {
			survey.Grouped = string(total.dotted)
		}
	}
	if h.Orders == 0 {
		// Where the dates contradict one another, none of them can be trusted.
		survey.Spelling.Orders = orders
		survey.IsOpen = survey.IsOpen || total.dates > 0 && orders&(orders-1) != 0
	}
	return survey
}

func (e evidence) mark(delimiter byte) byte {
	switch {
	case e.point > 0 && e.comma == 0:
		return '.'
	case e.comma > 0 && e.point == 0:
		return ','
	case e.point == 0 && delimiter == ';':
		return convert.EitherMark // a semicolon is mostly chosen because the comma is taken
	}
	return 0
}

func (h Header) gather(records []byte) []evidence {
	all := make([]evidence, len(h.Names))
	for i := range all {
		all[i].orders = calendar.AnyOrder
	}
	s := scanner{Syntax: h.Syntax, data: records, most: len(all)}
	for s.next() {
		if s.problem != "" || s.count != len(all) || h.isNoRow(&s) {
			continue
		}
		for i, f := range s.fields {
			if value := bytes.TrimSpace(records[f.Start:f.End]); len(value) > 0 && !h.IsNull(value) {
				all[i].add(value)
			}
		}
	}
	return all
}

// typesOf returns the declared type of each field, or NULL.
func (h Header) typesOf(declared []column.Field) []column.Type {
	types, names := make([]column.Type, len(h.Names)), newMatcher(h.Names, column.Names(declared))
	for _, field := range declared {
		if place := names.find(field.Name); place != absent {
			types[place] = field.Type
		}
	}
	return types
}
