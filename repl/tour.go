package repl

import (
	"fmt"
	"strings"

	"stsql/repl/demo"
	"stsql/repl/screen"
	"stsql/repl/syntax"
)

// showTour lists the suggestions, each with the command that puts it at the prompt.
func (s *shell) showTour() {
	s.note(`%s Type \1 to \%d to put a query at the prompt, and Enter again to run it.`, demo.Introduction, len(s.tour))
	text := "\n"
	for i, suggestion := range s.tour {
		text += s.paint(screen.Bold, tourCommand(i)+" "+suggestion.Title) + "\n" +
			"   " + strings.ReplaceAll(s.highlight(suggestion.Input), "\n", "\n   ") + "\n"
	}
	fmt.Fprintln(s.messages, text)
}

func tourCommand(i int) string { return fmt.Sprintf(`\%d`, i+1) }

func (s *shell) highlight(input string) string {
	var b strings.Builder
	end := 0
	for _, span := range (syntax.Language{}).Styles(input) {
		b.WriteString(input[end:span.Start] + s.paint(span.Style, input[span.Start:span.End]))
		end = span.End
	}
	return b.String() + input[end:]
}
