package repl

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"time"

	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/parser"
	"stsql/repl/demo"
	"stsql/repl/edit"
	"stsql/repl/history"
	"stsql/repl/screen"
	"stsql/repl/syntax"
)

// reader is where the shell's input comes from.
type reader interface {
	Read(draft string) (string, error)
	Remember(entry string)
	Discard(unread int)
	Stop()
	Close() error
}

type shell struct {
	*Runner
	reader  reader
	history history.File
	tour    []demo.Suggestion
	unhush  func()
	timing  bool
	// draft is what the next input starts with, and previous the last statement that was run.
	draft, previous string
	last            *kept
	// warned says that the last input was a wish to leave, and was answered with a warning.
	warned bool
}

// errLeave is the user's wish to leave.
var errLeave = errors.New("leave")

// ErrDetach ends a shell whose user wants a server to take its jobs over.
var ErrDetach = errors.New("detach")

// Shell reads statements from the terminal and runs them, until the user leaves or ctx ends.
// The tour may be empty.
func (r *Runner) Shell(ctx context.Context, tour []demo.Suggestion) (err error) {
	// Without a standing listener, Ctrl-C between a query and the next prompt would end the process.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)

	s := &shell{Runner: r, tour: tour, history: history.Default(), unhush: r.screen.Hush()}
	defer func() { s.unhush() }()
	language := syntax.Language{Names: names{s}}
	if r.screen == nil {
		s.reader = edit.NewPlain(os.Stdin, os.Stderr, language)
	} else if s.reader, err = edit.New(r.screen, language); err != nil {
		return err
	}
	defer s.reader.Close()
	defer context.AfterFunc(ctx, s.reader.Stop)()

	s.loadHistory()
	if len(tour) > 0 {
		s.showTour()
	}
	if r.Greeting != "" {
		s.note("%s", r.Greeting)
	}
	s.note(`Type help for the SQL, \? for the shell, and \q to leave.`)
	return s.converse(ctx)
}

func (s *shell) loadHistory() {
	entries, err := s.history.Load()
	s.checkHistory(err)
	for _, entry := range entries {
		s.reader.Remember(entry)
	}
}

func (s *shell) checkHistory(err error) {
	if err != nil {
		s.warn("history is not being saved: " + err.Error() + "\nhint: set STSQL_HISTORY to a file that you can write, or to nothing")
		s.history = ""
	}
}

func (s *shell) converse(ctx context.Context) error {
	for ctx.Err() == nil {
		draft := s.draft
		s.draft = ""
		input, err := s.reader.Read(draft)
		switch {
		case errors.Is(err, edit.ErrInterrupt):
			continue
		case errors.Is(err, io.EOF):
			err = errLeave
		case err != nil:
			return err
		case strings.TrimSpace(input) == "":
			continue
		default:
			err = s.answer(ctx, input)
		}
		switch {
		case errors.Is(err, ErrClosedPipe), errors.Is(err, ErrDetach):
			return err
		case !errors.Is(err, errLeave):
			s.warned = false
		case ctx.Err() == nil && s.mayLeave():
			return nil
		}
	}
	return ctx.Err()
}

func (s *shell) mayLeave() bool {
	jobs := s.session.ActiveJobs()
	if len(jobs) == 0 || s.warned {
		return true
	}
	s.warned = true
	s.warn("leaving stops " + diag.Count(len(jobs), "running job") + " (" + diag.List(jobs) + "), and what is held in memory will be lost\n" +
		`hint: to leave anyway, press Ctrl-D or type \q again`)
	return false
}

// answer runs an input until a part of it fails or the user presses Ctrl-C. It prints errors, and returns them too.
func (s *shell) answer(ctx context.Context, input string) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	typed := s.screen.CountTyped(ctx)
	err := s.obey(ctx, input)
	switch {
	case err == nil, errors.Is(err, errLeave), errors.Is(err, ErrClosedPipe), errors.Is(err, ErrDetach):
	case ctx.Err() != nil:
		// What was typed unseen before Ctrl-C must not run after it.
		s.reader.Discard(typed())
		s.say(screen.Dim, "stopped", "")
	default:
		s.fail(err)
	}
	return err
}

func (s *shell) obey(ctx context.Context, input string) (err error) {
	defer diag.Recover(&err)
	parts := syntax.Split(input)
	if entry := strings.TrimSpace(input); len(parts) > 1 || len(parts) == 1 && parts[0].Command != `\q` {
		s.reader.Remember(entry)
		s.checkHistory(s.history.Add(entry))
	}
	for _, part := range parts {
		if part.Command != "" {
			err = s.command(ctx, part)
		} else {
			s.previous = part.SQL()
			err = s.run(ctx, part.Statement)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *shell) run(ctx context.Context, text parser.Text) error {
	start := time.Now()
	p := s.newPrinter(ctx, s.progress)
	p.keep = func(rows *kept) { s.last = rows }
	err := p.run(text)
	if err == nil && !p.hadResult {
		s.say(screen.Dim, "ok", "")
	}
	if took := time.Since(start); s.timing && (err == nil || ctx.Err() != nil) {
		precision := 100 * time.Microsecond
		if took > time.Second {
			precision = time.Millisecond
		}
		s.say(screen.Dim, "time: "+took.Round(precision).String(), "")
	}
	return err
}

// progress lets even a statement that reads no rows show that it is running.
func (s *shell) progress() (engine.Progress, bool) {
	progress, known := s.session.Progress()
	if !known {
		progress = engine.Progress{Done: -1}
	}
	return progress, true
}
