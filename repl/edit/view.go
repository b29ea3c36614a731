package edit

import (
	"math"
	"strings"

	"stsql/internal/diag"
	"stsql/internal/format/output"
	"stsql/repl/screen"
)

// The prompts of an input's first line and of the others.
const (
	FirstPrompt = "stsql> "
	MorePrompt  = "   ... "
)

// draw shows the input, or the part around the cursor if the screen is too low, and what is on offer below it.
func (e *Editor) draw() {
	if !e.reading {
		return
	}
	const menuLines = 6
	width, height := e.screen.Size()
	var below []string
	switch {
	case height < 4:
	case e.search != nil:
		below = []string{e.screen.Paint(screen.Yellow, output.Fit(e.search.prompt(e.input.String()), width))}
	case e.menu != nil:
		below = e.menu.lines(e.screen, width, min(menuLines, height/2-1))
	}
	lines, cursor := e.layOut(width)
	room := height - len(below)
	first := max(min(cursor.Row-room/2, len(lines)-room), 0)
	cursor.Row -= first
	e.screen.ShowAt(append(lines[first:min(first+room, len(lines))], below...), cursor)
}

// transcript is the input with its long lines whole, so that they can be copied from the terminal.
func (e *Editor) transcript() string {
	e.input.set([]rune(strings.TrimRight(e.input.String(), "\n")))
	lines, _ := e.layOut(math.MaxInt)
	return strings.Join(lines, "\n")
}

func (e *Editor) layOut(width int) ([]string, screen.Cursor) {
	input, at := e.input.String(), len(e.input.before())
	spans := e.language.Styles(input)
	p := page{screen: e.screen, width: width}
	p.prompt(FirstPrompt, screen.Bold)
	var cursor screen.Cursor
	for offset, r := range input + "\n" {
		for len(spans) > 0 && spans[0].End <= offset {
			spans = spans[1:]
		}
		style := screen.Plain
		if len(spans) > 0 && spans[0].Start <= offset {
			style = spans[0].Style
		}
		shown := diag.Printable(string(r))
		switch {
		case r == '\t':
			shown = "    "
		case r == '\n' && offset == at: // the cursor needs a cell
			p.makeRoom(1)
			fallthrough
		case r == '\n':
			shown = ""
		}
		if p.makeRoom(output.Width(shown)); offset == at {
			cursor = screen.Cursor{Row: len(p.lines), Column: p.column}
		}
		if p.add(shown, style); r == '\n' {
			p.endLine()
			if offset < len(input) {
				p.prompt(MorePrompt, screen.Dim)
			}
		}
	}
	return p.lines, cursor
}

// page collects styled text in lines of a width.
type page struct {
	screen    *screen.Screen
	width     int
	lines     []string
	line, run strings.Builder // run is the end of the line, and all in one style
	style     screen.Style
	column    int
}

func (p *page) prompt(text string, style screen.Style) {
	for _, r := range text {
		p.makeRoom(1)
		p.add(string(r), style)
	}
}

func (p *page) makeRoom(cells int) {
	if p.column > p.width-cells {
		p.endLine()
	}
}

func (p *page) add(text string, style screen.Style) {
	if style != p.style {
		p.endRun()
		p.style = style
	}
	p.run.WriteString(text)
	p.column += output.Width(text)
}

func (p *page) endRun() {
	p.line.WriteString(p.screen.Paint(p.style, p.run.String()))
	p.run.Reset()
}

func (p *page) endLine() {
	p.endRun()
	p.lines, p.column = append(p.lines, p.line.String()), 0
	p.line.Reset()
}
