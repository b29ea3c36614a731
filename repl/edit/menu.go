package edit

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"stsql/internal/diag"
	"stsql/internal/format/output"
	"stsql/repl/screen"
)

// menu is the completions on offer, through which further tabs step.
type menu struct {
	start      int
	candidates []string
	chosen     int // -1 at first
}

func (e *Editor) complete() {
	in := &e.input
	if m := e.menu; m != nil {
		m.chosen = (m.chosen + 1) % len(m.candidates)
		in.replace(m.start, in.cursor, m.candidates[m.chosen])
		return
	}
	before := in.before()
	if line := before[strings.LastIndexByte(before, '\n')+1:]; line != before && strings.TrimSpace(line) == "" {
		in.insert("  ")
		return
	}
	offset, candidates := e.language.Complete(in.String(), len(before))
	if len(candidates) == 0 {
		return
	}
	start := utf8.RuneCountInString(before[:offset])
	if shared := sharedStart(candidates); len(shared) > len(before)-offset || len(candidates) == 1 {
		in.replace(start, in.cursor, shared)
	}
	if len(candidates) > 1 {
		e.menu = &menu{start: start, candidates: candidates, chosen: -1}
	}
}

func sharedStart(texts []string) string {
	shared := texts[0]
	for _, text := range texts {
		for !strings.HasPrefix(text, shared) {
			_, size := utf8.DecodeLastRuneInString(shared)
			shared = shared[:len(shared)-size]
		}
	}
	return shared
}

// lines lists the page of candidates that has the chosen one, in at most height lines and a count of the rest.
func (m *menu) lines(s *screen.Screen, width, height int) []string {
	const gap = 2
	labels, widest := make([]string, len(m.candidates)), 0
	for i, candidate := range m.candidates {
		labels[i] = output.Fit(diag.Printable(candidate), width-gap)
		widest = max(widest, output.Width(labels[i])+gap)
	}
	columns := max(width/widest, 1)
	first := max(m.chosen, 0) / (columns * height) * (columns * height)
	end := min(first+columns*height, len(labels))
	lines := make([]string, (end-first+columns-1)/columns)
	for i := first; i < end; i++ {
		style := screen.Dim
		if i == m.chosen {
			style = screen.Bold
		}
		lines[(i-first)/columns] += output.Pad(s.Paint(style, labels[i]), widest)
	}
	if end < len(labels) {
		lines = append(lines, s.Paint(screen.Dim, output.Fit(fmt.Sprintf("and %d more", len(labels)-end), width)))
	}
	return lines
}
