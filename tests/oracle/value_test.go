package oracle

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// kind is a SQL type, as far as the oracle needs to tell types apart.
type kind int

const (
	integer   kind = iota // int64
	money                 // cents
	double                // float64, a multiple of 0.25 so that sums are exact in any order
	varchar               // string
	boolean               // bool
	timestamp             // stamp
	quotient              // float64 whose last bits are free, so it is only ever shown
)

// typeSQL has for each kind a type that holds all its values.
var typeSQL = map[kind]string{
	integer: "BIGINT", money: "DECIMAL(30,2)", double: "DOUBLE", varchar: "VARCHAR", boolean: "BOOLEAN", timestamp: "TIMESTAMP", quotient: "DOUBLE",
}

// A row holds nil for NULL.
type row []any

type field struct {
	name string
	kind kind
}

// cents is a DECIMAL with a scale of 2.
type cents int64

// stamp is a time together with the arrival watermark of the row that brought it, so the
// watermark follows the time through projections, unions and joins.
type stamp struct {
	at, watermark int64
	// read is when jobs read the row, which decides what it finds in a lookup.
	read int
	// turn is set by inTurn: a time or, with no watermark, a position.
	turn int64
}

// Times and durations are in microseconds.
const (
	millisecond int64 = 1000
	second            = 1000 * millisecond
	minute            = 60 * second

	noWatermark int64 = math.MinInt64
)

func onTime(at int64) stamp { return stamp{at: at, watermark: noWatermark} }

func (s stamp) behind() bool { return s.at < s.watermark }

// orWatermark is the time at which a row takes its turn.
func (s stamp) orWatermark() int64 { return max(s.at, s.watermark) }

// compare orders two values of one kind, with NULL as the greatest.
func compare(a, b any) int {
	if a == nil || b == nil {
		return cmp.Compare(rank(a == nil), rank(b == nil))
	}
	switch a := a.(type) {
	case int64:
		return cmp.Compare(a, b.(int64))
	case cents:
		return cmp.Compare(a, b.(cents))
	case float64:
		return cmp.Compare(a, b.(float64))
	case string:
		return cmp.Compare(a, b.(string))
	case bool:
		return cmp.Compare(rank(a), rank(b.(bool)))
	}
	return cmp.Compare(a.(stamp).at, b.(stamp).at)
}

func rank(b bool) int {
	if b {
		return 1
	}
	return 0
}

// add returns the sum of two numbers of one kind.
func add(a, b any) any {
	switch a := a.(type) {
	case int64:
		return a + b.(int64)
	case cents:
		return a + b.(cents)
	}
	return a.(float64) + b.(float64)
}

func multiply(a any, n int64) any {
	switch a := a.(type) {
	case int64:
		return a * n
	case cents:
		return a * cents(n)
	}
	return a.(float64) * float64(n)
}

func toFloat(a any) float64 {
	switch a := a.(type) {
	case int64:
		return float64(a)
	case cents:
		return float64(a) / 100
	}
	return a.(float64)
}

// show spells a value as results do.
func show(v any) string {
	switch v := v.(type) {
	case nil:
		return "NULL"
	case cents:
		if v < 0 {
			return "-" + show(-v)
		}
		return fmt.Sprintf("%d.%02d", v/100, v%100)
	case float64:
		if v == 0 {
			return "0" // also for the negative zero
		}
		return strconv.FormatFloat(v, 'f', -1, 64)
	case stamp:
		text := time.UnixMicro(v.at).UTC().Format("2006-01-02 15:04:05.000000")
		return strings.TrimSuffix(strings.TrimSuffix(text, "000"), ".000")
	}
	return fmt.Sprint(v)
}

func (r row) texts() []string { return each(r, show) }

// key is equal for rows that belong to one group.
func (r row) key() string { return strings.Join(r.texts(), "|") }

func literalSQL(v any) string {
	text := show(v)
	switch v.(type) {
	case string:
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case stamp:
		return "TIMESTAMP '" + text + "'"
	case float64:
		return text + "e0"
	}
	return text
}

func durationSQL(d int64) string {
	switch {
	case d != 0 && d%minute == 0:
		return fmt.Sprintf("%d MINUTES", d/minute)
	case d%second == 0:
		return fmt.Sprintf("%d SECONDS", d/second)
	}
	return fmt.Sprintf("%d MILLISECONDS", d/millisecond)
}

func each[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

func keep[T any](items []T, wanted func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
