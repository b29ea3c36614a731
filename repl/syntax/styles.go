package syntax

import (
	"slices"
	"strings"

	"stsql/repl/edit"
	"stsql/repl/screen"
)

// maxColouredBytes keeps typing quick after a huge paste.
const maxColouredBytes = 32 << 10

var styles = [...]screen.Style{comment: screen.Dim, text: screen.Green, number: screen.Magenta, symbol: screen.Plain}

// Styles colours keywords, constants, comments and commands.
func (Language) Styles(input string) (spans []edit.Span) {
	if len(input) > maxColouredBytes {
		return nil
	}
	for _, t := range scan(input) {
		span := edit.Span{Start: t.start, End: t.end, Style: styles[t.kind]}
		if t.kind == command {
			name, _ := cutCommand(t.text)
			span.End, span.Style = t.start+len(name), screen.Cyan
		} else if t.kind == word && slices.Contains(keywords, strings.ToUpper(t.text)) {
			span.Style = screen.Cyan
		}
		if span.Style != screen.Plain {
			spans = append(spans, span)
		}
	}
	return spans
}
