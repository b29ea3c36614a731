// Package answer compares query results across engines, which order their rows
// and spell their values differently. It is not public API.
package answer

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
)

// An Answer is a multiset of rows. The zero value has none.
type Answer struct {
	rows []string
	// digest is the sum of the rows' hashes. Comparing it takes a small part of the time that counting rows does.
	digest xxh3.Uint128
}

// separator joins a row's fields. It is in no UTF-8 text.
const separator = "\xff"

// Len returns the number of rows.
func (a *Answer) Len() int { return len(a.rows) }

// ReadCSV adds the records of r, leaving out the first if it is a header.
func (a *Answer) ReadCSV(r io.Reader, header bool) error {
	records := csv.NewReader(r)
	records.ReuseRecord = true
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
		row := strings.Join(record, separator)
		hash := xxh3.HashString128(row)
		a.rows = append(a.rows, row)
		a.digest.Hi += hash.Hi
		a.digest.Lo += hash.Lo
	}
}

// Diff returns "" if a and b hold the same rows equally often. Otherwise it
// lists the first few rows that differ, calling the sides by the given names.
func Diff(aName string, a *Answer, bName string, b *Answer) string {
	if a.digest == b.digest {
		return ""
	}
	return fmt.Sprintf("rows: %d from %s, %d from %s", a.Len(), aName, b.Len(), bName) +
		surplus(aName, a, b) + surplus(bName, b, a)
}

// surplus lists rows that a has more often than b.
func surplus(name string, a, b *Answer) string {
	const examples = 3
	counts := map[string]int{}
	for _, row := range a.rows {
		counts[row]++
	}
	for _, row := range b.rows {
		counts[row]--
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
	if field == "" || field[0] != '-' && (field[0] < '0' || field[0] > '9') {
		return field
	}
	// Most numbers need no arithmetic, which would take longer than the query did.
	if whole, fraction, _ := strings.Cut(field, "."); field[0] != '0' && isDigits(whole) && isDigits(fraction) {
		return strings.TrimSuffix(whole+"."+strings.TrimRight(fraction, "0"), ".")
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
