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

// Introduction comes before the Suggestions.
const Introduction = "The streams orders, payments and deliveries are live. Up recalls these in turn:"

// Suggestions returns inputs for the shell, each with a comment that says what it shows.
func Suggestions() []string {
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(tour, "\r", "")), "\n\n")
}
