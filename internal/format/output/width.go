package output

import (
	"strings"
	"unicode/utf8"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
)

// Terminals draw box lines one cell wide in every locale, where tablewriter would guess at two in some.
func init() { twwidth.SetEastAsian(false) }

// Width returns how many cells of a terminal a line takes. Colour codes take none.
func Width(line string) int {
	for i := range len(line) {
		if line[i] < ' ' || line[i] >= utf8.RuneSelf {
			return twwidth.WidthWithOptions(line, twwidth.Options{})
		}
	}
	return len(line)
}

// Fit returns the longest start of plain text that takes at most width cells, and at least one character.
func Fit(text string, width int) string {
	for i, r := range text {
		if width -= Width(string(r)); width < 0 && i > 0 {
			return text[:i]
		}
	}
	return text
}

// Wrap breaks plain text into lines of at most width cells, between words where they fit a line.
// Only a space at such a break is left out.
func Wrap(text string, width int) []string {
	var lines []string
	for {
		line := Fit(text, width)
		if len(line) == len(text) {
			return append(lines, line)
		}
		if space := strings.LastIndexByte(text[:len(line)+1], ' '); space > 0 && startsWithWholeWord(text[space+1:], width) {
			line, text = text[:space], text[space+1:]
		} else {
			text = text[len(line):]
		}
		lines = append(lines, line)
	}
}

func startsWithWholeWord(text string, width int) bool {
	line := Fit(text, width)
	return len(line) == len(text) || strings.Contains(text[:len(line)+1], " ")
}

// Pad adds spaces to a line until it takes width cells.
func Pad(line string, width int) string {
	return line + strings.Repeat(" ", max(width-Width(line), 0))
}
