package help

import (
	"regexp"
	"strings"

	"github.com/mattn/go-runewidth"
)

const (
	width  = 80
	indent = "  "
)

// list writes a blank line, a title and the names below it.
func list(title string, names []string) string {
	return "\n" + title + ":\n" + wrap(strings.Split(strings.Join(names, ",\n"), "\n"), indent, indent)
}

// argument matches SQL up to a comma that is not in a string.
var argument = regexp.MustCompile(`(?:'[^']*'|\[,|[^,])+,?`)

// wrapCall breaks SQL, if it must, between arguments.
func wrapCall(margin, sql string) string {
	if runewidth.StringWidth(margin+sql) <= width {
		return margin + sql + "\n"
	}
	pieces := argument.FindAllString(sql, -1)
	for i := range pieces {
		pieces[i] = strings.TrimSpace(pieces[i])
	}
	return wrap(pieces, margin, margin+indent)
}

// wrap joins pieces with spaces into lines that start with first, and then with rest.
func wrap(pieces []string, first, rest string) string {
	var text strings.Builder
	line := first
	for i, piece := range pieces {
		switch {
		case i == 0:
			line += piece
		case runewidth.StringWidth(line+" "+piece) <= width:
			line += " " + piece
		default:
			text.WriteString(line + "\n")
			line = rest + piece
		}
	}
	return text.String() + line + "\n"
}
