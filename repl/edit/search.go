package edit

import (
	"strings"
	"unicode"

	"github.com/chzyer/readline"
)

// search mirrors readline's search of the history, whose state it does not share.
type search struct {
	query  []rune
	before buffer
}

// searchKey follows a key that starts, changes or gives up a search, and returns the one for readline.
// Any other key ends the search and then acts on what was found.
func (e *Editor) searchKey(key rune) (passed rune, taken bool) {
	if key == readline.CharBckSearch || key == readline.CharFwdSearch {
		if e.search == nil {
			e.search = &search{before: e.input}
		}
		return key, true
	}
	s := e.search
	if s == nil {
		return 0, false
	}
	switch key {
	case keyText:
		text := []rune(strings.Map(printable, e.keyboard.take()))
		if len(text) == 0 {
			return readline.CharBckSearch, true
		}
		s.query = append(s.query, text...)
		// readline stays in the search only if it handles a character of it.
		for _, r := range text[:len(text)-1] {
			e.readline.Operation.SearchChar(r)
		}
		return text[len(text)-1], true
	case readline.CharBackspace, readline.CharCtrlH:
		s.query = s.query[:max(len(s.query)-1, 0)]
		return key, true
	case readline.CharInterrupt:
		e.readline.Terminal.KickRead()
		fallthrough
	case readline.CharBell:
		e.search, e.input, e.overruled = nil, s.before, true
		return readline.CharBell, true
	}
	e.search = nil
	e.readline.Operation.ExitSearchMode(false)
	return 0, false
}

func (s *search) prompt(found string) string {
	query := string(s.query)
	if !strings.Contains(strings.ToLower(found), strings.ToLower(query)) {
		return "search (no match): " + query
	}
	return "search: " + query
}

func printable(r rune) rune {
	if unicode.IsControl(r) {
		return -1
	}
	return r
}
