package workload

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"
)

//go:embed operators/operators.sql
var operators string

//go:embed operators/skew.sql
var skew string

//go:embed operators/scaling.sql
var scaling string

// Operators returns a query for each operator that keeps state.
func Operators(orders int) Workload {
	return fromGenerator(fmt.Sprintf("%d generated orders, and as many payments", orders), orders, operators)
}

// Skew returns aggregates by user, in which one user has the given percentage of the orders.
func Skew(orders, hotPercent int) Workload {
	title := fmt.Sprintf("%d generated orders, %d%% of them by one user", orders, hotPercent)
	return fromGenerator(title, orders, strings.ReplaceAll(skew, "$HOT", strconv.Itoa(hotPercent)))
}

// Scaling returns hopping windows that are some slides long, and an aggregate over some keys.
func Scaling(orders, slides, keys int) Workload {
	title := fmt.Sprintf("%d generated orders, with %d slides to a window or %d keys", orders, slides, keys)
	return fromGenerator(title, orders, strings.NewReplacer("$MORE_ROWS", strconv.Itoa(10*orders), "$SLIDES", strconv.Itoa(slides), "$KEYS", strconv.Itoa(keys)).Replace(scaling))
}
