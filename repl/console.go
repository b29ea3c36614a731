package repl

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"golang.org/x/term"

	"stsql/internal/diag"
	"stsql/internal/format/output"
	"stsql/repl/screen"
)

// ErrClosedPipe says that the reader of the results has had enough. A broken pipe elsewhere is a failure.
var ErrClosedPipe = errors.New("standard output is closed")

// console is the standard streams, and what they lead to.
type console struct {
	// results is standard output, and messages standard error.
	results, messages io.Writer
	// screen is the terminal of the messages, or else of the results. It is nil if there is none to draw on.
	screen                            *screen.Screen
	resultsOnScreen, messagesOnScreen bool
	// piped results go to a program, which may write to the terminal itself.
	piped bool
}

func openConsole() console {
	c := console{results: pipeWriter{os.Stdout}, messages: os.Stderr, screen: screen.Open(os.Stderr)}
	if c.messagesOnScreen = c.screen != nil; c.messagesOnScreen {
		c.messages = c.screen
	}
	if IsTerminal(os.Stdout) {
		c.results = screen.Escaping(c.results)
	}
	if own := screen.Open(os.Stdout); own != nil {
		if c.screen == nil {
			c.screen = own
		}
		c.results, c.resultsOnScreen = c.screen.Above(c.results), true
	}
	info, err := os.Stdout.Stat()
	c.piped = err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0
	return c
}

// IsTerminal reports whether a person is at the other end of a file.
func IsTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// terminalWidth returns 0 for a file that is no terminal.
func terminalWidth(file *os.File) int {
	if !IsTerminal(file) {
		return 0
	}
	width, _ := screen.Size(file)
	return width
}

func resultWidth() int { return terminalWidth(os.Stdout) }

func (c *console) paint(style screen.Style, text string) string {
	if !c.messagesOnScreen {
		return text
	}
	return c.screen.Paint(style, text)
}

// say prints a message after a label in a style. On a terminal its prose breaks between words.
func (c *console) say(style screen.Style, label, message string) {
	var lines []string
	for line := range strings.SplitSeq(label+message, "\n") {
		// An indented line is SQL, or the caret under it.
		if width := terminalWidth(os.Stderr); width > 0 && !strings.HasPrefix(line, " ") {
			lines = append(lines, output.Wrap(diag.Printable(line), width)...)
		} else {
			lines = append(lines, diag.Printable(line))
		}
	}
	text := strings.Join(lines, "\n")
	if rest, whole := strings.CutPrefix(text, label); whole {
		text = c.paint(style, label) + rest
	}
	fmt.Fprintln(c.messages, text)
}

func (c *console) note(format string, args ...any) {
	c.say(screen.Plain, "", fmt.Sprintf(format, args...))
}

func (c *console) warn(message string) { c.say(screen.Yellow, "warning: ", message) }

func (c *console) fail(err error) { c.say(screen.Red, "error: ", diag.From(err).Error()) }

// PrintError shows an error on standard error, as the shell does.
func PrintError(err error) {
	c := openConsole()
	c.fail(err)
}

// PrintWarning is PrintError for a warning.
func PrintWarning(message string) {
	c := openConsole()
	c.warn(message)
}

type pipeWriter struct{ io.Writer }

func (w pipeWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if errors.Is(err, syscall.EPIPE) {
		err = ErrClosedPipe
	}
	return n, err
}
