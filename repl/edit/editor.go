// Package edit reads input at a prompt, with history, search, colour and completion.
//
// readline decodes the keys, edits the text, and walks and searches the history. It draws nothing,
// because it knows neither line breaks nor the widths of all characters. Its two hooks do the rest:
// one sees each key first and may take it over, and the other draws the outcome.
package edit

import (
	"io"
	"slices"
	"sync"

	"github.com/chzyer/readline"

	"stsql/repl/history"
	"stsql/repl/screen"
)

// ErrInterrupt says that the user gave up the input with Ctrl-C.
var ErrInterrupt = readline.ErrInterrupt

// Language is what an editor knows of its text. Offsets are in bytes.
type Language interface {
	// Ready reports whether Enter ends the input, rather than a line of it.
	Ready(input string) bool
	// Styles returns the parts of the input that are not plain, in order.
	Styles(input string) []Span
	// Complete returns what could replace the text from start up to the cursor.
	Complete(input string, cursor int) (start int, candidates []string)
}

// Span is a part of the input with a style.
type Span struct {
	Start, End int
	Style      screen.Style
}

// Editor reads from standard input, which must be a terminal.
type Editor struct {
	screen   *screen.Screen
	language Language
	keyboard *keyboard
	readline *readline.Instance

	mu             sync.Mutex
	reading, ended bool
	input          buffer
	finished       bool // the key has ended the input
	overruled      bool // input is right, whatever readline makes of the key
	recalling      bool // the last key took an entry from the history
	search         *search
	menu           *menu
}

// New returns an editor that must be closed.
func New(s *screen.Screen, language Language) (*Editor, error) {
	e := &Editor{screen: s, language: language, keyboard: newKeyboard(readline.NewCancelableStdin(readline.Stdin))}
	var err error
	e.readline, err = readline.NewEx(&readline.Config{
		Stdin:                  e.keyboard,
		Stdout:                 io.Discard,
		FuncIsTerminal:         func() bool { return false },
		FuncGetWidth:           func() int { return 1 << 16 },
		FuncOnWidthChanged:     func(func()) { readline.DefaultOnWidthChanged(e.resized) },
		FuncFilterInputRune:    e.beforeKey,
		Listener:               readline.FuncListener(e.afterKey),
		HistoryLimit:           2 * history.MaxEntries,
		HistorySearchFold:      true,
		DisableAutoSaveHistory: true, // it races with Readline
	})
	if err != nil {
		return nil, err
	}
	e.Remember("") // readline's search crashes on a history that was never written to
	return e, nil
}

// Remember adds an entry to what Up and Ctrl-R find.
func (e *Editor) Remember(entry string) {
	// Without a file there is no error.
	_ = e.readline.SaveHistory(entry)
}

// Read returns an input, which starts as draft. It returns io.EOF for Ctrl-D, and for ever after Stop.
func (e *Editor) Read(draft string) (string, error) {
	e.mu.Lock()
	ended := e.ended
	e.input.set([]rune(draft))
	e.mu.Unlock()
	if ended {
		return "", io.EOF
	}
	input, err := e.readline.ReadlineWithDefault(draft)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.ended { // readline gives half an input for a whole one
		return "", io.EOF
	}
	e.Remember("") // returns to the end of the history
	return input, err
}

// Discard drops the keys that were read ahead, and some bytes that the terminal still holds.
func (e *Editor) Discard(unread int) { e.keyboard.skip = e.keyboard.in.Buffered() + unread }

// Stop ends the input for good. Any goroutine may call it.
func (e *Editor) Stop() { e.keyboard.Close() }

// Close gives the terminal back.
func (e *Editor) Close() error {
	e.Stop()
	return e.readline.Close()
}

// beforeKey returns the key that readline is to handle.
func (e *Editor) beforeKey(key rune) (rune, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.finished = false
	if key != readline.CharTab {
		e.menu = nil
	}
	if key == 0 { // the terminal is gone
		e.ended = true
		e.finish("")
		return key, true
	}
	if passed, taken := e.searchKey(key); taken {
		return passed, true
	}
	return e.editKey(key), true
}

// afterKey is told what readline made of a key, and returns what it should hold instead.
func (e *Editor) afterKey(text []rune, cursor int, key rune) ([]rune, int, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case key == 0: // the terminal has just become raw
		e.reading, e.recalling = true, false
		e.screen.Control(pasteOn)
		e.draw()
		return nil, 0, false
	case e.finished: // by now the next Read may have begun
		return nil, 0, false
	case !e.overruled:
		e.input = buffer{text, cursor}
	}
	e.overruled, e.recalling = false, key == readline.CharPrev || key == readline.CharNext
	e.draw()
	return slices.Clone(e.input.text), e.input.cursor, true
}

// editKey does what readline cannot, and returns the key that is left for it.
func (e *Editor) editKey(key rune) rune {
	switch in := &e.input; key {
	case readline.CharEnter, readline.CharCtrlJ:
		if e.language.Ready(in.String()) {
			e.finish("")
			return key
		}
		in.insert("\n")
		e.readline.Terminal.KickRead() // it stops reading at Enter, Ctrl-C and Ctrl-D
	case readline.CharInterrupt:
		e.finish("^C")
		return key
	case readline.CharDelete:
		if len(in.text) == 0 {
			e.finish("")
		}
		return key
	case readline.CharPrev, readline.CharNext:
		if e.recalling || !in.changeLine(key == readline.CharNext) {
			return key
		}
	case readline.CharLineStart:
		in.cursor = in.lineStart(in.cursor)
	case readline.CharLineEnd:
		in.cursor = in.lineEnd(in.cursor)
	case readline.CharKill:
		if end := in.lineEnd(in.cursor); end < len(in.text) {
			in.replace(in.cursor, max(end, in.cursor+1), "")
			break
		}
		return key
	case keyText:
		in.insert(e.keyboard.take())
	case keyLineBreak:
		in.insert("\n")
	case keyDeleteForward:
		in.replace(in.cursor, min(in.cursor+1, len(in.text)), "")
	case readline.CharTab:
		e.complete()
	case readline.CharCtrlL:
		e.screen.Clear()
		e.screen.Control("\x1b[H\x1b[2J")
	case readline.CharCtrlZ:
		e.suspend()
	case readline.CharBackward, readline.CharForward, readline.MetaBackward, readline.MetaForward,
		readline.CharBackspace, readline.CharCtrlH, readline.MetaBackspace, readline.MetaDelete,
		readline.CharCtrlU, readline.CharCtrlW, readline.CharCtrlY, readline.CharTranspose:
		return key
	}
	return e.overrule()
}

// overrule returns a key with which readline changes no text.
func (e *Editor) overrule() rune {
	e.overruled = true
	return readline.CharLineEnd
}

// finish leaves the input on the screen for good.
func (e *Editor) finish(mark string) {
	e.finished = true
	if e.reading {
		e.reading, e.search = false, nil
		e.screen.Clear()
		e.screen.Control(pasteOff + e.transcript() + mark + "\n")
	}
}

// suspend replaces readline's, which also stops the parent process.
func (e *Editor) suspend() {
	e.screen.Clear()
	e.screen.Control(pasteOff)
	if e.readline.Terminal.ExitRawMode() == nil {
		screen.Suspend()
		_ = e.readline.Terminal.EnterRawMode() // if the terminal is gone, the next key says so
	}
	e.screen.Control(pasteOn)
}

func (e *Editor) resized() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.draw()
}
