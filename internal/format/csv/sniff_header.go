package csv

import (
	"bytes"
	"slices"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/format/record"
)

// findHeader returns the index of the first row below any titles.
func (t table) findHeader(columns []column.Field) (top int) {
	candidates := t.rows[:min(len(t.rows), maxTitles+1)]
	if names, most := column.Names(columns), 0; columns != nil {
		for i, r := range candidates {
			// A single name may be a value, unless the first row is too narrow to be the header.
			n := newMatcher(r.names(), names).count(names)
			if n > most && (i == 0 || n > 1 || n == len(names) && len(r.fields) > 1 && r.filled > candidates[0].filled) {
				top, most = i, n
			}
			if most == len(names) || i == 0 && most > 1 && most == r.filled {
				break
			}
		}
		return top
	}
	// One line that starts with # may be the header, but several are comments.
	if i := slices.IndexFunc(candidates, func(r row) bool { return r.text[0] != '#' }); i > 1 && !candidates[i].hasTyped() && t.isAboveTyped(i) {
		return i
	}
	widest := candidates[0].filled // of the rows above
	for i := 1; i < len(candidates); i++ {
		r := candidates[i]
		isHeaderLike := !r.hasTyped() && r.filled > 1 && !r.isMalformed && i+1 < len(t.rows) && len(t.rows[i+1].fields) >= r.filled
		// A blank line sets nothing apart if every row has one.
		isApart := isHeaderLike && r.afterBlank && !t.rows[i+1].afterBlank
		isData := r.filled > 2 && r.hasTyped() || r.filled > 1 && record.IsTyped(r.fields[0])
		switch {
		case isHeaderLike && t.isAboveTyped(i) && (r.filled > widest || isApart && !t.isAboveTyped(0)),
			isHeaderLike && widest == 1 && len(candidates[0].fields[0]) > 0 && (r.filled > 2 || r.afterBlank),
			isApart && t.startsOtherWidth(i):
			return i
		case isData && len(r.fields) == len(candidates[0].fields):
			return 0
		}
		widest = max(widest, r.filled)
	}
	return 0
}

// startsOtherWidth reports whether the rows from one on are all as wide, and none above it is.
func (t table) startsOtherWidth(top int) bool {
	for i, r := range t.rows {
		if len(r.fields) == len(t.rows[top].fields) != (i >= top) {
			return false
		}
	}
	return !t.isAboveTyped(0)
}

// isTypedBelow reports whether a column has values under a row, and nine in ten of them are no names.
func (t table) isTypedBelow(top, column int) bool {
	filled, typed := 0, 0
	for _, r := range t.rows[top+1:] {
		if column < len(r.fields) && !(convert.Spelling{Loose: true}).IsNull(r.fields[column]) && !bytes.Equal(r.text, t.rows[top].text) {
			if filled++; record.IsTyped(r.fields[column]) {
				typed++
			}
		}
	}
	return typed > 0 && 10*typed >= 9*filled
}

// isAboveTyped reports whether a row has a name over a column of numbers or times.
func (t table) isAboveTyped(top int) bool {
	for i, field := range t.rows[top].fields {
		if !(convert.Spelling{Loose: true}).IsNull(field) && !record.IsTyped(field) && t.isTypedBelow(top, i) {
			return true
		}
	}
	return false
}

// lacksHeader reports whether the first row is like those below it.
func (t table) lacksHeader() bool { return !t.isAboveTyped(t.top) && t.hasValuesInHeader() }

// hasValuesInHeader reports whether the first row has a number or a time that is not just the label of a column.
func (t table) hasValuesInHeader() bool {
	fields := t.rows[t.top].fields
	if t.top+1 == len(t.rows) {
		return t.rows[t.top].hasTyped() && !isRunOfLabels(fields)
	}
	isLikeBelow := false
	for i, field := range fields {
		isLikeBelow = isLikeBelow || record.IsTyped(field) && !t.hasOnlyOtherKinds(i)
	}
	if !isLikeBelow || !isRunOfLabels(fields) {
		return isLikeBelow
	}
	first, next := slices.IndexFunc(fields, record.IsTyped), t.rows[t.top+1].fields
	return first < len(next) && isYear(wholeNumber(fields[first])) && isYear(wholeNumber(next[first]))
}

// isMostlyValues reports whether the first row has at least as many values as names over the columns of numbers and times.
func (t table) isMostlyValues() bool {
	lead := 0
	for i, field := range t.rows[t.top].fields {
		if record.IsTyped(field) && !isYear(wholeNumber(field)) {
			lead++
		} else if len(field) > 0 && t.isTypedBelow(t.top, i) {
			lead--
		}
	}
	return lead >= 0
}

// hasOnlyOtherKinds reports whether a column has values below the first row, and none is of the same kind as that row's:
// a date over numbers, say. Text may be anything.
func (t table) hasOnlyOtherKinds(column int) bool {
	kind, others := record.KindOf(t.rows[t.top].fields[column]), 0
	for _, r := range t.rows[t.top+1:] {
		if column < len(r.fields) && !(convert.Spelling{Loose: true}).IsNull(r.fields[column]) {
			if other := record.KindOf(r.fields[column]); other == kind || other == record.TextKind {
				return false
			}
			others++
		}
	}
	return others > 0
}

// isRunOfLabels tells headers such as country,2024,2025 and country,2000,2010,2020, and counts as in ,0,1,2.
func isRunOfLabels(fields [][]byte) bool {
	var numbers []int
	for _, field := range fields {
		if record.IsTyped(field) {
			numbers = append(numbers, wholeNumber(field))
		}
	}
	if len(numbers) < 2 {
		return false
	}
	areYears, isCount := isYear(numbers[0]), true
	for i, n := range numbers[1:] {
		areYears = areYears && isYear(n) && n != numbers[i] && (n > numbers[i]) == (numbers[1] > numbers[0])
		isCount = isCount && n == numbers[i]+1
	}
	return areYears && (isCount || len(numbers) > 2) || isCount && numbers[0] == 0 && len(fields[0]) == 0
}

func isYear(n int) bool { return 1900 <= n && n <= 2100 }

// wholeNumber returns -1 for anything but a few digits.
func wholeNumber(text []byte) (n int) {
	for _, c := range text {
		if c-'0' > 9 || len(text) > 4 {
			return -1
		}
		n = n*10 + int(c-'0')
	}
	return n
}

// mayBeText reports whether the rows are a list of words, or the first has a field of more words than a name usually has.
func (t table) mayBeText() bool {
	isPhrase := func(field []byte) bool { return len(bytes.Fields(field)) > 3 }
	return t.width() == 1 && !slices.ContainsFunc(t.rows, row.hasTyped) || slices.ContainsFunc(t.rows[t.top].fields, isPhrase)
}
