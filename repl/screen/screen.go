// Package screen shares a terminal between text that stays and a live area below it, which is redrawn in place.
package screen

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/term"

	"stsql/internal/diag"
	"stsql/internal/format/output"
)

// Screen is a terminal. It is safe for concurrent use.
type Screen struct {
	// Colour says that Paint may use colours.
	Colour bool

	w    io.Writer
	size func() (width, height int)
	file *os.File // nil unless it is a real terminal

	mu     sync.Mutex
	area   []string
	cursor Cursor
	width  int // when the area was last shown
}

// Cursor is a place in the live area.
type Cursor struct{ Row, Column int }

// New returns a screen that w draws on.
func New(w io.Writer, size func() (width, height int)) *Screen { return &Screen{w: w, size: size} }

// Open returns the screen of a file, or nil unless that is a terminal which can move its cursor.
func Open(file *os.File) *Screen {
	if !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" || !enableEscapes(file) {
		return nil
	}
	s := New(file, func() (int, int) { return Size(file) })
	s.file, s.Colour = file, os.Getenv("NO_COLOR") == ""
	return s
}

// Size returns a terminal's size in cells, or a usual one if it does not tell.
func Size(file *os.File) (width, height int) {
	width, height, err := term.GetSize(int(file.Fd()))
	if err != nil || width <= 0 || height <= 0 {
		return 80, 24
	}
	return width, height
}

// Size returns the size in cells.
func (s *Screen) Size() (width, height int) { return s.size() }

// Show makes lines the live area, with the cursor below them. No line may be wider than the screen.
func (s *Screen) Show(lines []string) {
	if len(lines) == 0 {
		s.Clear()
		return
	}
	if _, height := s.size(); len(lines) >= height {
		lines = lines[len(lines)-height+1:]
	}
	s.ShowAt(append(slices.Clip(lines), ""), Cursor{Row: len(lines)})
}

// ShowAt makes lines the live area. They must fit the screen.
func (s *Screen) ShowAt(lines []string, cursor Cursor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	width, _ := s.size()
	if width == s.width && cursor == s.cursor && slices.Equal(lines, s.area) || s.file != nil && !inForeground(s.file) {
		return
	}
	home := s.home()
	if width != s.width && len(s.area) > 0 {
		home += eraseFromLine // or the terminal would remember that it wrapped these lines
	}
	s.area, s.cursor, s.width = lines, cursor, width
	fmt.Fprint(s.w, home+s.drawing())
}

// Clear removes the live area.
func (s *Screen) Clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.erase()
	s.area, s.cursor = nil, Cursor{}
}

// Control sends codes that do not move the cursor, or that follow a Clear.
func (s *Screen) Control(codes string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fmt.Fprint(s.w, codes)
}

// Write prints whole lines above the live area.
func (s *Screen) Write(p []byte) (int, error) { return s.Above(s.w).Write(p) }

// Above wraps another writer to the same terminal, so that its lines go above the live area.
func (s *Screen) Above(w io.Writer) io.Writer {
	return writerFunc(func(p []byte) (int, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.erase()
		n, err := w.Write(p)
		if len(s.area) > 0 {
			fmt.Fprint(s.w, s.drawing())
		}
		return n, err
	})
}

func (s *Screen) erase() {
	if len(s.area) > 0 {
		fmt.Fprint(s.w, s.home()+eraseFromLine)
	}
}

const (
	eraseRight = "\x1b[K"
	eraseBelow = "\x1b[J"
	// Some terminals save the screen to their history when it is erased from its first cell.
	eraseFromLine = " " + eraseBelow + "\r" + eraseRight
)

// home moves the cursor to the start of the live area, whose lines a narrowed terminal has wrapped.
func (s *Screen) home() string {
	width, _ := s.size()
	rows := s.cursor.Column / width
	for _, line := range s.area[:s.cursor.Row] {
		rows += 1 + max(output.Width(line)-1, 0)/width
	}
	return "\r" + move(rows, 'A')
}

// drawing writes over what is there rather than erasing it first, which would flicker.
func (s *Screen) drawing() string {
	width, _ := s.size()
	var b strings.Builder
	for i, line := range s.area {
		if i > 0 {
			b.WriteString("\r\n")
		}
		switch full := output.Width(line) >= width; {
		case i == len(s.area)-1 && full:
			b.WriteString(eraseFromLine + line)
		case i == len(s.area)-1:
			b.WriteString(line + eraseBelow)
		case full: // erasing here would take the last character too
			b.WriteString(line)
		default:
			b.WriteString(line + eraseRight)
		}
	}
	last := len(s.area) - 1
	if s.cursor != (Cursor{last, output.Width(s.area[last])}) {
		b.WriteString("\r" + move(last-s.cursor.Row, 'A') + move(s.cursor.Column, 'C'))
	}
	return b.String()
}

func move(cells int, direction byte) string {
	if cells == 0 {
		return ""
	}
	return fmt.Sprintf("\x1b[%d%c", cells, direction)
}

// Escaping wraps a writer so that no control character but the line break and the tab gets through.
// Each write must end at a whole character.
func Escaping(w io.Writer) io.Writer {
	return writerFunc(func(p []byte) (int, error) {
		var b strings.Builder
		rest := string(p)
		for end := strings.IndexAny(rest, "\n\t"); end >= 0; end = strings.IndexAny(rest, "\n\t") {
			b.WriteString(diag.Printable(rest[:end]))
			b.WriteByte(rest[end])
			rest = rest[end+1:]
		}
		if _, err := io.WriteString(w, b.String()+diag.Printable(rest)); err != nil {
			return 0, err
		}
		return len(p), nil
	})
}

type writerFunc func(p []byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
