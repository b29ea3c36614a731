// Command stsql runs stream SQL from a shell, a script or a test file. See docs/command.md.
package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"stsql/repl"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 128 + int(syscall.SIGINT)
)

var (
	errClosedPipe  = errors.New("standard output is closed")
	errTestsFailed = errors.New("tests failed")
)

// usageError is a mistake in the command line, as opposed to one in the SQL or the data.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func main() {
	// A write to a closed pipe then returns an error, where it would have killed the process.
	signal.Ignore(syscall.SIGPIPE)
	// State holds no pointers, so collecting often costs little and keeps memory near what is live.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(25)
	}
	os.Exit(report(profiled(newRootCommand().Execute)))
}

// report prints err, unless it needs no words, and returns the exit status.
func report(err error) int {
	switch {
	case err == nil, errors.Is(err, errClosedPipe):
		return 0
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	case errors.Is(err, errTestsFailed):
		return exitFailure
	}
	repl.PrintError(os.Stderr, err)
	if errors.As(err, new(usageError)) {
		return exitUsage
	}
	return exitFailure
}

// interruptible returns a context that the first Ctrl-C cancels. A second one ends the process.
func interruptible(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(parent, os.Interrupt)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// pipeWriter tells a reader that has had enough apart from a broken pipe elsewhere, which is a failure.
type pipeWriter struct{ io.Writer }

func (w pipeWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if errors.Is(err, syscall.EPIPE) {
		err = errClosedPipe
	}
	return n, err
}
