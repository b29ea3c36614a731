// Package help holds the texts of the HELP statement.
//
// The files in topics are pages, each after a line "=== name, other name, …" and printed as written.
// The rest of a page from "Example:" on is an SQL test, which tests/help_test.go runs.
// The pages of functions are made from their own descriptions.
package help

import (
	"embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"stsql/internal/diag"
)

// page is the text of a topic. The first of its names is the one that lists show.
type page struct {
	names []string
	text  string
}

var (
	//go:embed topics
	files embed.FS

	// sections are the files of topics, in the order of the overview.
	sections = []struct{ title, file string }{
		{"Queries", "queries.txt"},
		{"Time", "time.txt"},
		{"Order", "order.txt"},
		{"Running values and ranks", "over.txt"},
		{"Objects and data", "objects.txt"},
		{"Connectors", "connectors.txt"},
		{"Jobs", "jobs.txt"},
		{"Sessions and tests", "session.txt"},
	}
)

// texts has the text for each name of each topic. It is made when first asked for, to keep start-up short.
var texts = sync.OnceValue(func() map[string]string {
	pages := functionPages()
	for _, section := range sections {
		pages = append(pages, readPages(section.file)...)
	}
	byName := map[string]string{}
	for _, p := range pages {
		for _, name := range p.names {
			byName[name] = p.text
		}
	}
	return byName
})

// Topics returns every name that Text takes, sorted.
func Topics() []string { return slices.Sorted(maps.Keys(texts())) }

// Text returns the help on a topic, which is in lower case with single spaces, or an overview for "".
// Its lines fit 80 columns, and each ends with a line break.
func Text(topic string) (string, error) {
	if topic == "" {
		return overview(), nil
	}
	name, _, _ := strings.Cut(topic, "(") // as in HELP count(*)
	name = strings.TrimSpace(name)
	if text, ok := texts()[name]; ok {
		return text, nil
	}
	err := diag.Errorf("there is no help on %s", diag.Quote(topic)).Hintf("HELP alone lists the topics")
	if related := topicsWithWordOf(name); len(related) > 0 {
		err = err.Hintf("see HELP with one of: %s", diag.List(related))
	}
	return "", err.Suggest(name, Topics())
}

// topicsWithWordOf returns the topics that have a word in common with a phrase.
func topicsWithWordOf(phrase string) []string {
	words := func(s string) []string { return strings.Fields(strings.ReplaceAll(s, "_", " ")) }
	wanted := words(phrase)
	return slices.DeleteFunc(Topics(), func(topic string) bool {
		return !slices.ContainsFunc(words(topic), func(word string) bool { return slices.Contains(wanted, word) })
	})
}

func overview() string {
	text := "HELP topic shows the syntax of a statement or a clause, with an example.\n" +
		"HELP name does so for a function, and HELP functions lists those.\n"
	for _, section := range sections {
		var names []string
		for _, p := range readPages(section.file) {
			names = append(names, p.names[0])
		}
		text += list(section.title, names)
	}
	return text
}

func readPages(file string) []page {
	content, _ := files.ReadFile("topics/" + file) // the names are constants, and the tests read them all
	var pages []page
	for _, entry := range strings.Split("\n"+strings.ReplaceAll(string(content), "\r", ""), "\n=== ")[1:] {
		names, text, _ := strings.Cut(entry, "\n")
		pages = append(pages, page{strings.Split(names, ", "), strings.TrimRight(text, "\n") + "\n"})
	}
	return pages
}
