package help

import (
	"slices"
	"strings"

	"stsql/internal/aggregate"
	"stsql/internal/function"
)

// functionPages returns a page for each function, and one that lists them.
func functionPages() []page {
	index := "HELP name describes a function, with an example.\n" + list("Aggregates", aggregate.Names())
	var pages []page
	// The file has only the examples.
	for _, example := range readPages("aggregates.txt") {
		doc := aggregate.Docs[example.names[0]]
		summary := doc.Summary + " Every aggregate takes DISTINCT and FILTER (WHERE condition), and all but array_agg skip NULLs."
		pages = append(pages, page{example.names, functionText(doc.Signature, summary, example.text)})
	}
	docs := function.All()
	var category []string
	for i, doc := range docs {
		pages = append(pages, scalarPage(doc))
		if category = append(category, doc.Name); i+1 == len(docs) || docs[i+1].Category != doc.Category {
			index, category = index+list(doc.Category, category), nil
		}
	}
	return append(pages, page{[]string{"functions", "aggregates"}, index})
}

func scalarPage(doc function.Doc) page {
	summary := strings.ReplaceAll(doc.Summary, "`", "")
	if len(doc.Aliases) > 0 {
		summary += " Also named " + strings.Join(doc.Aliases, ", ") + "."
	}
	example := wrapCall(indent, "SELECT "+doc.Example+";") + indent + "-- expect:\n" + indent + "-- " + doc.Result + "\n"
	return page{slices.Concat([]string{doc.Name}, doc.Aliases), functionText(doc.Signature, summary, example)}
}

func functionText(signature, summary, example string) string {
	var text strings.Builder
	for form := range strings.Lines(strings.ReplaceAll(signature, ") or ", ")\n")) {
		text.WriteString(wrapCall("", strings.TrimSpace(form)))
	}
	text.WriteString("\n" + wrap(strings.Fields(summary), "", "") + "\nExample:\n" + example)
	return text.String()
}
