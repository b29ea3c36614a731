// Package answer compares query results across engines, which order their rows
// and spell their values differently. It is not public API.
package answer

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"
)

// An Answer is a multiset of rows. The zero value has none.
type Answer struct {
	counts map[string]int
	rows   int
}

// Len returns the number of rows.
func (a *Answer) Len() int { return a.rows }

// ReadCSV adds the records of r, leaving out the first if it is a header.
func (a *Answer) ReadCSV(r io.Reader, header bool) error {
	if a.counts == nil {
		a.counts = map[string]int{}
	}
	records := csv.NewReader(r)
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
		for i, field := range record {
			record[i] = normalize(field)
		}
		a.counts[fmt.Sprintf("%q", record)]++
		a.rows++
	}
}

// Diff returns "" if a and b hold the same rows equally often. Otherwise it
// lists the first few rows that differ, calling the sides by the given names.
func Diff(aName string, a *Answer, bName string, b *Answer) string {
	if maps.Equal(a.counts, b.counts) {
		return ""
	}
	return fmt.Sprintf("rows: %d from %s, %d from %s", a.rows, aName, b.rows, bName) +
		surplus(aName, a, b) + surplus(bName, b, a)
}

// surplus lists rows that a has more often than b.
func surplus(name string, a, b *Answer) string {
	const examples = 3
	var rows []string
	for row, n := range a.counts {
		if n > b.counts[row] {
			rows = append(rows, row)
		}
	}
	slices.Sort(rows)
	var text strings.Builder
	for _, row := range rows[:min(len(rows), examples)] {
		fmt.Fprintf(&text, "\n  extra in %s: %s", name, row)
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
	if field == "" || field[0] != '-' && (field[0] < '0' || field[0] > '9') {
		return field
	}
	// Most numbers need no arithmetic, which would take longer than the query did.
	if whole, fraction, _ := strings.Cut(field, "."); field[0] != '0' && isDigits(whole) && isDigits(fraction) {
		return strings.TrimSuffix(whole+"."+strings.TrimRight(fraction, "0"), ".")
	}
	if decimal.MatchString(field) {
		if n, ok := new(big.Rat).SetString(field); ok {
			digits, _ := n.FloatPrec()
			return n.FloatString(digits)
		}
	}
	if t, err := time.Parse(time.DateTime, field); err == nil {
		return t.Format(time.DateTime + ".999999999")
	}
	return field
}

func isDigits(text string) bool { return strings.TrimLeft(text, "0123456789") == "" }
