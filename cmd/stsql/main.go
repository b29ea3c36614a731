// Command stsql runs stream SQL from a shell, a script or a test file. See docs/command.md.
package main

import (
	"errors"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"stsql/repl"
)

const (
	exitFailure = 1
	exitUsage   = 2
	exitSignal  = 128 // plus its number
)

// errReported is a failure of which all has been said.
var errReported = errors.New("failed")

// usageError is a mistake in the command line, as opposed to one in the SQL or the data.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func main() {
	// A write to a closed pipe then returns an error, where it would have killed the process.
	signal.Ignore(syscall.SIGPIPE)
	// State holds no pointers, so collecting often costs little and keeps memory near what is live.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(15)
	}
	os.Exit(report(profiled(newRootCommand().Execute)))
}

// report prints err, unless it needs no words, and returns the exit status.
func report(err error) int {
	switch stop, stopped := errors.AsType[stopError](err); {
	case err == nil, errors.Is(err, repl.ErrClosedPipe):
		return 0
	case stopped:
		return exitSignal + int(stop.Signal)
	case errors.Is(err, errReported):
		return exitFailure
	}
	repl.PrintError(err)
	if errors.As(err, new(usageError)) {
		return exitUsage
	}
	return exitFailure
}
