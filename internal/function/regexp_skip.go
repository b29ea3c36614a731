package function

import (
	"bytes"
	"regexp"
	"regexp/syntax"
	"unicode/utf8"
)

// searcher is a regular expression that first looks for a text which every match has. That search is many times
// quicker than the expression's own, which makes it only if the text is at the very start of the pattern.
type searcher struct {
	*regexp.Regexp
	// needed is empty if there is no such text. A match starts at most lead bytes before it, unless lead is unbounded.
	needed []byte
	lead   int
}

const unbounded = -1

func newSearcher(re *regexp.Regexp) *searcher {
	s := &searcher{Regexp: re}
	tree, _ := syntax.Parse(re.String(), syntax.Perl) // it has been compiled
	lead := 0
	for _, part := range sequenceOf(tree) {
		// An invalid byte matches U+FFFD too.
		if text := []byte(string(part.Rune)); part.Op == syntax.OpLiteral && part.Flags&syntax.FoldCase == 0 &&
			len(text) > len(s.needed) && !bytes.ContainsRune(text, utf8.RuneError) {
			s.needed, s.lead = text, lead
		}
		lead = addWidths(lead, widthOf(part))
	}
	return s
}

// sequenceOf returns the parts that a match goes through one after another.
func sequenceOf(tree *syntax.Regexp) (parts []*syntax.Regexp) {
	if tree.Op != syntax.OpConcat && tree.Op != syntax.OpCapture {
		return []*syntax.Regexp{tree}
	}
	for _, sub := range tree.Sub {
		parts = append(parts, sequenceOf(sub)...)
	}
	return parts
}

// widthOf returns a number of bytes that no match of tree exceeds, or unbounded.
func widthOf(tree *syntax.Regexp) (width int) {
	switch tree.Op {
	case syntax.OpLiteral:
		if tree.Flags&syntax.FoldCase == 0 {
			return len(string(tree.Rune))
		}
		return utf8.UTFMax * len(tree.Rune)
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return utf8.UTFMax
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		return unbounded
	}
	for _, sub := range tree.Sub { // of alternatives, the sum is more than enough
		width = addWidths(width, widthOf(sub))
	}
	return width
}

func addWidths(a, b int) int {
	if a == unbounded || b == unbounded {
		return unbounded
	}
	return a + b
}

// narrow returns an end of text that has the same first match, and false if there is surely none.
func (s *searcher) narrow(text []byte) (end []byte, mayMatch bool) {
	at := bytes.Index(text, s.needed)
	if at < 0 || s.lead == unbounded {
		return text, at >= 0
	}
	// One more character stays, at which no match can start, so that ^ and \b see what they would have.
	start := max(at-s.lead-1, 0)
	for start > 0 && !utf8.RuneStart(text[start]) {
		start--
	}
	return text[start:], true
}

func (s *searcher) matches(text []byte) bool {
	text, mayMatch := s.narrow(text)
	return mayMatch && s.Match(text)
}

// firstMatch returns the places of the first match and its groups, or nil, and the end of text that they count from.
func (s *searcher) firstMatch(text []byte) (end []byte, match []int) {
	if text, mayMatch := s.narrow(text); mayMatch {
		return text, s.FindSubmatchIndex(text)
	}
	return nil, nil
}

func (o regexpOptions) compileSearcher(pattern string) (*searcher, error) {
	re, err := o.compile(pattern)
	if err != nil {
		return nil, err
	}
	return newSearcher(re), nil
}
