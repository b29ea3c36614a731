package gateway

import (
	"regexp"
	"slices"
	"strings"

	"stsql/internal/diag"
)

// thrown matches an exception's message, which goes on up to its stack.
var thrown = regexp.MustCompile(`(?s)(?:\A|\nCaused by: |server side:\n)(?:[\w$]+\.)+([\w$]+)(?:: (.*?))?\n\s+(?:at |\.\.\. )`)

var className = regexp.MustCompile(`^(?:(?:[a-z]\w*\.)+[\w$]+: )+`)

// Cause boils a Java stack trace down to its last two messages: what went wrong, and why.
func Cause(trace string) string {
	const longest = 400
	var messages []string
	for _, m := range thrown.FindAllStringSubmatch(trace, -1) {
		// What follows a blank line is a plan, or the table's options.
		first, _, _ := strings.Cut(className.ReplaceAllString(m[2], ""), "\n\n")
		first, _, _ = strings.Cut(first, "\nWas expecting")
		message := strings.TrimSuffix(strings.Join(strings.Fields(first), " "), ".")
		if message == "" {
			message = m[1]
		}
		if !strings.HasPrefix(message, "Failed to fetchResults") && !strings.HasPrefix(message, "Failed to execute the operation") && !slices.Contains(messages, message) {
			messages = append(messages, message)
		}
	}
	if len(messages) == 0 {
		return diag.Shorten(strings.Join(strings.Fields(trace), " "), longest)
	}
	messages = messages[max(len(messages)-2, 0):]
	for i := range messages {
		messages[i] = diag.Shorten(messages[i], longest)
	}
	return strings.Join(messages, ": ")
}
