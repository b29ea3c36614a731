package sqltest

import (
	"regexp"
	"strings"

	"stsql/internal/diag"
	"stsql/parser"
)

// The forms of an expectation that take a text.
const (
	errorForm    = "error"
	warningForm  = "warning"
	containsForm = "contains"
)

var (
	// commentOrCover matches a line comment, and all that may hold "--" without starting one.
	commentOrCover = regexp.MustCompile(`--[^\r\n]*|/\*(?s:.*?)\*/|\A\x{feff}?#![^\n]*|'[^']*'|"[^"]*"|` + "`[^`]*`")
	// restOfLine matches what may follow a statement on its last line.
	restOfLine = regexp.MustCompile(`^(?:[ \t;]|/\*(?s:.*?)\*/)*(?:--[^\r\n]*)?`)
	// commentLines matches the unbroken comment lines after that.
	commentLines = regexp.MustCompile(`^(?:\r?\n[ \t]*--[^\r\n]*)*`)

	// meantAsExpectation is wider than the forms, so that a slip fails instead of being ignored.
	meantAsExpectation = regexp.MustCompile(`(?i)^expect(?:\b|[\w-]*(?:\s+\w+)?\s*:|\w*\s*nothing$)`)
	rowsExpectation    = regexp.MustCompile(`(?i)^expect(?::|\s+nothing)$`)
	textExpectation    = regexp.MustCompile(`(?i)^expect\s+(error|warning|contains):\s*(.+)$`)
)

// span is a range of offsets in the script.
type span struct{ start, end int }

// comment is a line comment. Its text has no dashes and no spaces around it.
type comment struct {
	span
	text string
}

// step is a statement with its expectations.
type step struct {
	text    parser.Text
	lineEnd int // where the statement's last line ends, or the next statement on it starts
	rows    *expectedRows
	texts   []expectedText
}

type expectedRows struct {
	span
	lines []string
}

type expectedText struct {
	pos        diag.Pos
	form, part string
}

func (s *step) pos() diag.Pos { return diag.Pos{Source: s.text.Source, Offset: s.text.Start} }

func (s *step) expects(form string) bool {
	for _, expected := range s.texts {
		if expected.form == form {
			return true
		}
	}
	return false
}

// readSteps pairs each statement with the block of comments that follows it.
func readSteps(source *diag.Source) (steps []step, failures []Failure) {
	comments := findComments(source.Text)
	takeUntil := func(offset int) (taken []comment) {
		for len(comments) > 0 && comments[0].start < offset {
			taken, comments = append(taken, comments[0]), comments[1:]
		}
		return taken
	}
	refuseUntil := func(offset int, message string) {
		for _, c := range takeUntil(offset) {
			if meantAsExpectation.MatchString(c.text) {
				failures = append(failures, Failure{diag.Pos{Source: source, Offset: c.start}, message})
			}
		}
	}
	const orphan = "this expectation follows no statement; no blank line may come between them"
	for _, text := range parser.Split(source) {
		refuseUntil(text.Start, orphan)
		refuseUntil(text.End, "this expectation is inside a statement; is a semicolon or a quote missing?")
		s := step{text: text, lineEnd: text.End + len(restOfLine.FindString(source.Text[text.End:]))}
		block := takeUntil(s.lineEnd + len(commentLines.FindString(source.Text[s.lineEnd:])))
		failures = append(failures, s.readBlock(block)...)
		steps = append(steps, s)
	}
	refuseUntil(len(source.Text), orphan)
	return steps, failures
}

func findComments(script string) []comment {
	var comments []comment
	for _, match := range commentOrCover.FindAllStringIndex(script, -1) {
		if text, ok := strings.CutPrefix(script[match[0]:match[1]], "--"); ok {
			comments = append(comments, comment{span{match[0], match[1]}, strings.TrimSpace(text)})
		}
	}
	return comments
}

func (s *step) readBlock(block []comment) (failures []Failure) {
	inRows := false
	for _, c := range block {
		if !meantAsExpectation.MatchString(c.text) {
			if inRows {
				s.rows.lines, s.rows.end = append(s.rows.lines, c.text), c.end
			}
			continue
		}
		inRows = false
		pos := diag.Pos{Source: s.text.Source, Offset: c.start}
		switch match := textExpectation.FindStringSubmatch(c.text); {
		case match != nil:
			s.texts = append(s.texts, expectedText{pos, strings.ToLower(match[1]), match[2]})
		case !rowsExpectation.MatchString(c.text):
			failures = append(failures, Failure{pos, "unknown expectation " + quote(c.text) + "\nthe forms are " +
				"'expect:' with rows below it, 'expect nothing', 'expect error: text', 'expect warning: text' and 'expect contains: text'"})
		case s.rows != nil:
			failures = append(failures, Failure{pos, "the rows of this statement are expected twice"})
		default:
			s.rows, inRows = &expectedRows{span: c.span}, strings.HasSuffix(c.text, ":")
		}
	}
	if s.expects(errorForm) && (s.rows != nil || s.expects(containsForm)) {
		failures = append(failures, Failure{s.pos(), "a statement cannot be expected both to fail and to give a result"})
	}
	return failures
}

func quote(text string) string { return diag.Printable(diag.Quote(text)) }
