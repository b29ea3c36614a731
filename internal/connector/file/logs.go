package file

import (
	"bytes"
	"regexp"
	"unicode"
)

var (
	logName   = regexp.MustCompile(`(?i)[._]log([._-][0-9._-]+)?$`)
	timeOfDay = regexp.MustCompile(`\d\d:\d\d:\d\d(\.\d+)?( ?[AP]M)?( ?(Z|[A-Z]{2,3}[TC]\b)?([+-][\d:]+)?)`)
	// logStart tells a log's line from a title that has a time: it starts with a time, an address, a level or a key.
	logStart = regexp.MustCompile(`^([\d\[<:]|[A-Z][a-z]{2} +\d|(TRACE|DEBUG|INFO|WARN|ERROR)|\w+=|\S+ \S+ \S+ \[\d)`)
	// commaFraction is how Python and log4j write milliseconds.
	commaFraction = regexp.MustCompile(`\d\d:\d\d:\d\d,\d{3}[ \]]`)
)

// isLog reports whether an input with no known suffix has a log's name, or starts with a log's line.
// Only the first line counts, since a pipe may have given no more yet.
func isLog(path string, head []byte) bool {
	line, _, _ := bytes.Cut(head, []byte{'\n'})
	if logName.MatchString(uncompressed(path)) || logStart.Match(line) && commaFraction.Match(line) {
		return true
	}
	// In a table with no header, a time is a field of its own.
	for field := range bytes.FieldsFuncSeq(line, func(r rune) bool { return r == ',' || r == ';' || r == '\t' || r == '|' }) {
		if found := timeOfDay.FindIndex(field); found != nil {
			return logStart.Match(line) && bytes.ContainsFunc(field[found[1]:], unicode.IsLetter)
		}
	}
	return false
}
