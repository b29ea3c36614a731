// Package answer compares query results across engines, which order their rows
// and spell their values differently. It is not public API.
package answer

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
)

// An Answer is a multiset of rows. The zero value has none.
type Answer struct {
	count int
	// digest is the sum of the rows' hashes. Comparing it takes a small part of the time that counting rows does.
	digest xxh3.Uint128
	// entries serve only to show a difference. They are dropped once there are more than maxEntries.
	entries []entry
	large   bool
}

// An entry adds a row some number of times, or takes it back.
type entry struct {
	row   string
	times int
}

const maxEntries = 500_000

// A Form says how records make up an answer.
type Form string

const (
	// Rows has a record for each row.
	Rows Form = ""
	// Changes has + or - before each row, which adds it or takes it back.
	Changes Form = "changes"
	// Tally has a key and a count, and stands for that many rows of the key. Further fields are ignored.
	Tally Form = "tally"
)

// separator ends each of a row's fields. It is in no UTF-8 text.
const separator = "\xff"

// Len returns the number of rows.
func (a *Answer) Len() int { return a.count }

// ReadCSV adds the records of r, leaving out the first if it is a header.
func (a *Answer) ReadCSV(r io.Reader, form Form, header bool) error {
	records := csv.NewReader(bufio.NewReaderSize(r, 256<<10))
	records.ReuseRecord = true
	var row []byte
	for {
		record, err := records.Read()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case header:
			header = false
			continue
		}
		fields, times, err := form.split(record)
		if err != nil {
			return err
		}
		row = row[:0]
		for _, field := range fields {
			row = append(append(row, normalize(field)...), separator...)
		}
		a.add(row, times)
	}
}

// split returns the row that a record is about, and how many times it adds it.
func (f Form) split(record []string) (fields []string, times int, err error) {
	switch {
	case f == Rows:
		return record, 1, nil
	case f == Changes && record[0] == "+":
		return record[1:], 1, nil
	case f == Changes && record[0] == "-":
		return record[1:], -1, nil
	case f == Tally && len(record) > 1:
		times, err = strconv.Atoi(record[1])
		return record[:1], times, err
	}
	return nil, 0, fmt.Errorf("the record %q is not of the form %q", record, f)
}

func (a *Answer) add(row []byte, times int) {
	hash := xxh3.Hash128(row)
	a.count += times
	a.digest.Hi += hash.Hi * uint64(times)
	a.digest.Lo += hash.Lo * uint64(times)
	if a.large = a.large || len(a.entries) == maxEntries; a.large {
		a.entries = nil
		return
	}
	a.entries = append(a.entries, entry{strings.TrimSuffix(string(row), separator), times})
}

// Diff returns "" if a and b hold the same rows equally often. Otherwise it
// lists the first few rows that differ, calling the sides by the given names.
func Diff(aName string, a *Answer, bName string, b *Answer) string {
	if a.digest == b.digest {
		return ""
	}
	counts := fmt.Sprintf("rows: %d from %s, %d from %s", a.Len(), aName, b.Len(), bName)
	if a.large || b.large {
		return counts + "\n  use less data to see which rows differ"
	}
	return counts + surplus(aName, a, b) + surplus(bName, b, a)
}

// surplus lists rows that a has more often than b.
func surplus(name string, a, b *Answer) string {
	const examples = 3
	counts := map[string]int{}
	for _, e := range a.entries {
		counts[e.row] += e.times
	}
	for _, e := range b.entries {
		counts[e.row] -= e.times
	}
	var rows []string
	for row, n := range counts {
		if n > 0 {
			rows = append(rows, row)
		}
	}
	slices.Sort(rows)
	var text strings.Builder
	for _, row := range rows[:min(len(rows), examples)] {
		fmt.Fprintf(&text, "\n  extra in %s: %q", name, strings.Split(row, separator))
	}
	if len(rows) > examples {
		fmt.Fprintf(&text, "\n  and %d more", len(rows)-examples)
	}
	return text.String()
}

var decimal = regexp.MustCompile(`^-?\d+(\.\d+)?([eE][-+]?\d{1,3})?$`)

// normalize gives equal numbers and equal timestamps one spelling. It never
// rounds: sums that are a cent apart must differ however large they are.
func normalize(field string) string {
	if len(field) <= 1 || field[0] != '-' && (field[0] < '0' || field[0] > '9') {
		return field
	}
	// Most numbers need no arithmetic, which would take longer than the query did.
	if whole, fraction, _ := strings.Cut(field, "."); field[0] != '0' && isDigits(whole) && isDigits(fraction) {
		if fraction = strings.TrimRight(fraction, "0"); fraction == "" {
			return whole
		}
		return field[:len(whole)+1+len(fraction)]
	}
	if n := len(time.DateTime); len(field) >= n && field[4] == '-' && field[n-3] == ':' {
		if fraction, ok := strings.CutPrefix(field[n:], "."); ok && isDigits(fraction) {
			return strings.TrimSuffix(strings.TrimRight(field, "0"), ".")
		}
		return field
	}
	if decimal.MatchString(field) {
		if n, ok := new(big.Rat).SetString(field); ok {
			digits, _ := n.FloatPrec()
			return n.FloatString(digits)
		}
	}
	return field
}

func isDigits(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}
