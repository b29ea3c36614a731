// Package demo holds the streams of stsql demo, and queries to try on them.
package demo

import (
	_ "embed"
	"strings"

	"stsql/internal/diag"
)

var (
	//go:embed streams.sql
	streams string
	//go:embed tour.sql
	tour string
)

// Streams returns the script that creates the streams.
func Streams() *diag.Source { return &diag.Source{Name: "demo", Text: streams} }

// Introduction says what Streams makes.
const Introduction = "orders, payments and deliveries are live streams."

// Suggestion is an input for the shell.
type Suggestion struct{ Title, Input string }

// Tour returns the queries to try.
func Tour() (suggestions []Suggestion) {
	for paragraph := range strings.SplitSeq(strings.TrimSpace(strings.ReplaceAll(tour, "\r", "")), "\n\n") {
		comment, input, _ := strings.Cut(paragraph, "\n")
		suggestions = append(suggestions, Suggestion{strings.TrimPrefix(comment, "-- "), input})
	}
	return suggestions
}
