//go:build unix

package cli

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

const (
	up, down, left       = "\x1b[A", "\x1b[B", "\x1b[D"
	home, deleteKey      = "\x1b[1~", "\x1b[3~"
	ctrlC, ctrlD, ctrlR  = "\x03", "\x04", "\x12"
	pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"
)

// terminal is the binary on a pseudo-terminal, whose screen an emulator keeps.
type terminal struct {
	t       *testing.T
	cmd     *exec.Cmd
	keys    *os.File
	changed chan struct{} // closed when the program has left the terminal

	mu       sync.Mutex
	emulator *vt.Emulator
	raw      []byte
}

// onTerminal starts a command. Its streams that are not set yet go to the terminal.
func onTerminal(t *testing.T, cmd *exec.Cmd, width, height int, env ...string) *terminal {
	t.Helper()
	defaults := []string{"TERM=xterm", "NO_COLOR=", "VISUAL=", "STSQL_HISTORY=" + filepath.Join(t.TempDir(), "history")}
	cmd.Env = append(append(os.Environ(), defaults...), env...)
	const stderr = 2
	size, session := &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}, &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: stderr}
	keys, err := pty.StartWithAttrs(cmd, size, session)
	if err != nil {
		t.Fatal(err)
	}
	term := &terminal{t: t, cmd: cmd, keys: keys, changed: make(chan struct{}, 1), emulator: vt.NewEmulator(width, height)}
	go func() {
		defer close(term.changed)
		_, _ = io.Copy(term, keys) // ends with an error when the program does
	}()
	t.Cleanup(func() {
		_ = cmd.Wait() // the test's context has ended it
		keys.Close()
	})
	return term
}

// shell starts the shell on a screen of the usual size, and waits for its prompt.
func shell(t *testing.T, contents files, env ...string) *terminal {
	t.Helper()
	t.Parallel()
	term := onTerminal(t, command(t, contents), 80, 24, env...)
	term.atPrompt()
	return term
}

func (term *terminal) Write(p []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	term.raw = append(term.raw, p...)
	select {
	case term.changed <- struct{}{}:
	default:
	}
	return term.emulator.Write(p)
}

func (term *terminal) press(keys string) {
	term.t.Helper()
	if _, err := term.keys.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
}

var lineEnds = regexp.MustCompile(` +(\n|$)`)

// screen returns the text on the screen, without the blanks at the ends.
func (term *terminal) screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return strings.TrimRight(lineEnds.ReplaceAllString(term.emulator.String(), "$1"), "\n")
}

// written returns all that the program has sent to the terminal.
func (term *terminal) written() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return string(term.raw)
}

func (term *terminal) until(what string, holds func() bool) {
	term.t.Helper()
	ctx, cancel := context.WithTimeout(term.t.Context(), 40*time.Second)
	defer cancel()
	for running := true; !holds(); {
		if !running {
			term.t.Fatalf("waited in vain for %s on the screen:\n%s", what, term.screen())
		}
		select {
		case _, running = <-term.changed:
		case <-ctx.Done():
			running = false
		}
	}
}

// see waits for a text, in which … stands for anything and a final $ for the end of the screen.
func (term *terminal) see(text string) {
	term.t.Helper()
	pattern := regexp.MustCompile(strings.NewReplacer("…", "(?s:.*)", `\$`, `\z`).Replace(regexp.QuoteMeta(text)))
	term.until("\n"+text+"\n", func() bool { return pattern.MatchString(term.screen()) })
}

func (term *terminal) atPrompt() {
	term.t.Helper()
	term.see("stsql>$")
}

// enter types an input, and waits until what it gives has ended with a text and a prompt.
func (term *terminal) enter(input, outcome string) {
	term.t.Helper()
	const newInput = "\x1b[?2004h"
	inputs := strings.Count(term.written(), newInput)
	term.press(input + "\r")
	term.until("a prompt", func() bool { return strings.Count(term.written(), newInput) > inputs })
	term.see(outcome + "\nstsql>$")
}

func (term *terminal) cursorAt(column, row int) {
	term.t.Helper()
	term.until("the cursor", func() bool {
		term.mu.Lock()
		defer term.mu.Unlock()
		at := term.emulator.CursorPosition()
		return at.X == column && at.Y == row
	})
}

func (term *terminal) exits(want int) {
	term.t.Helper()
	for range term.changed {
	}
	if got := status(term.t, term.cmd.Wait()); got != want {
		term.t.Errorf("status %d, want %d:\n%s", got, want, term.screen())
	}
}
