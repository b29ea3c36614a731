package repl

import (
	"regexp"
	"strings"
)

// quotedOrBlank matches a string or quoted name, or else a run of spaces and comments.
var quotedOrBlank = regexp.MustCompile("'[^']*'|\"[^\"]*\"|`[^`]*`" + `|(?:\s|--[^\n]*|/\*(?s:.*?)\*/)+`)

// historyEntry puts input on one line, since readline cannot edit more. Comments are dropped, or
// they would swallow the lines after them. A line break inside quotes leaves no faithful entry.
func historyEntry(input string) (entry string, ok bool) {
	entry = strings.TrimSpace(input)
	if !strings.Contains(entry, "\n") {
		return entry, true
	}
	entry = quotedOrBlank.ReplaceAllStringFunc(entry, func(match string) string {
		if strings.ContainsAny(match[:1], "'\"`") {
			return match
		}
		return " "
	})
	return strings.TrimSpace(entry), !strings.Contains(entry, "\n")
}
