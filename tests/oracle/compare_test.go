package oracle

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// lines turns rows into text that is equal where the rows count as equal.
func lines(rows [][]string, fields []field) []string {
	return each(rows, func(cells []string) string {
		cells = slices.Clone(cells)
		for i := range min(len(cells), len(fields)) {
			if fields[i].kind == quotient {
				cells[i] = dropLastBits(cells[i])
			}
		}
		return strings.Join(cells, " | ")
	})
}

// dropLastBits keeps 36 bits of a number. It rounds at an irrational fraction of the last one,
// because a quotient can lie exactly on a half, where the least error would tip it either way.
func dropLastBits(text string) string {
	const bits = 36
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return text
	}
	fraction, exponent := math.Frexp(f)
	rounded := math.Ldexp(math.Floor(math.Ldexp(fraction, bits)+1/math.Pi), exponent-bits)
	return strconv.FormatFloat(rounded, 'g', 10, 64)
}

// without is the difference of two multisets.
func without(all, taken []string) []string {
	counts := map[string]int{}
	for _, line := range taken {
		counts[line]++
	}
	return keep(all, func(line string) bool {
		counts[line]--
		return counts[line] < 0
	})
}

func sameRows(got, want []string) error {
	missing, extra := without(want, got), without(got, want)
	if len(missing)+len(extra) == 0 {
		return nil
	}
	return fmt.Errorf("got %d rows, want %d%s%s", len(got), len(want), sample("missing", missing), sample("extra", extra))
}

// sameOrder takes lists of one length.
func sameOrder(got, want []string) error {
	for i := range want {
		if got[i] != want[i] {
			return fmt.Errorf("the order differs at row %d:\n  got  %s\n  want %s", i+1, got[i], want[i])
		}
	}
	return nil
}

func sample(title string, rows []string) string {
	if len(rows) == 0 {
		return ""
	}
	first := slices.Sorted(slices.Values(rows))[:min(len(rows), 8)]
	return fmt.Sprintf("\n%d %s:\n  %s", len(rows), title, strings.Join(first, "\n  "))
}

var lateWarning, duplicatesWarning = regexp.MustCompile(`^(\d+) late row`), regexp.MustCompile(`dropped (\d+) duplicate`)

// countIn adds up the numbers that a pattern finds in warnings.
func countIn(warnings []string, pattern *regexp.Regexp) int {
	total := 0
	for _, warning := range warnings {
		if match := pattern.FindStringSubmatch(warning); match != nil {
			n, _ := strconv.Atoi(match[1])
			total += n
		}
	}
	return total
}
