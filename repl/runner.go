// Package repl runs statements for a person, from a script or at a prompt, and prints their results.
// It is not part of the public API.
package repl

import (
	"context"
	"io"
	"os"
	"strings"
	"time"

	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/format/output"
	"stsql/parser"
	"stsql/repl/screen"
)

// Session is an engine.Session, or one in a server.
type Session interface {
	Run(ctx context.Context, text parser.Text, out engine.Output) error
	SetDir(dir string)
	Progress() (engine.Progress, bool)
	Objects() []engine.Object
	ActiveJobs() []string
	Close() (notices []string)
}

// Runner runs statements in one session. Results go to standard output and all else to standard error.
type Runner struct {
	console
	// CheckDetach says why the shell cannot hand its jobs to a server, if it cannot.
	CheckDetach func() error
	// Greeting, unless it is empty, is what the shell says of its jobs when it opens.
	Greeting string

	session Session
	format  string
}

// NewRunner returns a runner that prints results in a format of package output. It must be closed.
func NewRunner(session Session, format string) (*Runner, error) {
	r := &Runner{console: openConsole(), session: session}
	return r, r.setFormat(format)
}

func (r *Runner) setFormat(name string) error {
	_, err := output.New(name, io.Discard, nil, time.UTC)
	if err == nil {
		r.format = strings.ToLower(name)
	}
	return err
}

// Close closes the session. If that stops jobs, it says which had work left.
func (r *Runner) Close() {
	for _, notice := range r.session.Close() {
		r.say(screen.Yellow, "notice: ", notice)
	}
}

// Script runs the statements of source, whose relative paths start at dir, and stops at the first error.
func (r *Runner) Script(ctx context.Context, source *diag.Source, dir string) error {
	r.session.SetDir(dir)
	defer r.session.SetDir("")
	progress := r.session.Progress
	switch keyboard := IsTerminal(os.Stdin); {
	case keyboard && strings.Contains(strings.ToLower(source.Text), "stdin"):
		progress = noProgress // the data may be being typed
	case keyboard && !r.piped: // else the terminal's modes are another program's to set
		restore := r.screen.Hush()
		defer restore()
		// A second Ctrl-C ends the process on the spot.
		defer context.AfterFunc(ctx, restore)()
	}
	for _, text := range parser.Split(source) {
		if err := r.newPrinter(ctx, progress).run(text); err != nil {
			return err
		}
	}
	return nil
}

func noProgress() (engine.Progress, bool) { return engine.Progress{}, false }

// statement makes a statement of SQL that the shell has written itself.
func statement(sql string) parser.Text {
	return parser.Text{Source: &diag.Source{Text: sql}, End: len(sql)}
}
