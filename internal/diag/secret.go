package diag

import (
	"regexp"
	"strings"
)

// secrets finds, in its one group that matches, the value of a password option or the password in a URL,
// also in a registry's that is escaped or lacks its scheme.
var secrets = regexp.MustCompile(`(?i)(?:password|secret)\w*"?\s*=?\s*'((?:[^']|'')+)|://[^/:@'\s]*:([^'\s]+)@|[?&][\w.]*(?:password|secret)\w*=([^&'\s]+)|` +
	`schema_registry\s*=\s*'?(?:\w+://)?[^&'\s:]*(?::|%3A)([^&'\s]+)(?:@|%40)`)

var variableOnly = regexp.MustCompile(`^\$\{\w+\}$`)

// Mask hides the passwords in SQL text. The name of an environment variable is no secret.
func Mask(sql string) string { return mask(sql, func(string) string { return "***" }) }

// maskInPlace is Mask that leaves every other byte at its offset.
func maskInPlace(sql string) string {
	return mask(sql, func(secret string) string { return strings.Repeat("*", len(secret)) })
}

func mask(sql string, hide func(secret string) string) string {
	var masked strings.Builder
	done := 0
	for _, match := range secrets.FindAllStringSubmatchIndex(sql, -1) {
		start, end := max(match[2], match[4], match[6], match[8]), max(match[3], match[5], match[7], match[9])
		if !variableOnly.MatchString(sql[start:end]) {
			masked.WriteString(sql[done:start] + hide(sql[start:end]))
			done = end
		}
	}
	return masked.String() + sql[done:]
}

// Masked returns a copy of err with the passwords in its message and its hint hidden.
func Masked(err error) *Error {
	e := From(err)
	e.Message, e.Hint = Mask(e.Message), Mask(e.Hint)
	return e
}
