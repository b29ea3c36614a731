package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// echoTime is how long a second signal counts as the first, which programs such as timeout send twice.
const echoTime = 250 * time.Millisecond

// stopError says that a signal stopped the work.
type stopError struct{ syscall.Signal }

func (e stopError) Error() string { return e.String() }

// stoppable calls run with a context that SIGTERM or one of some other signals cancels, and then
// returns a stopError. A second signal ends the process.
func stoppable(parent context.Context, run func(context.Context) error, others ...os.Signal) error {
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, append(others, syscall.SIGTERM)...)
	go func() {
		defer signal.Stop(signals)
		select {
		case got := <-signals:
			cancel(stopError{got.(syscall.Signal)})
			time.Sleep(echoTime)
		case <-ctx.Done():
		}
	}()
	err := runOrGiveUp(ctx, run)
	// Even with no error: Ctrl-C also ends the program that feeds a pipeline, which a query may see first.
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// runOrGiveUp ends the process if run does not return soon after SIGTERM, as when nobody reads its
// output. A supervisor sends that signal only once, and a data folder is safe either way.
func runOrGiveUp(ctx context.Context, run func(context.Context) error) error {
	const patience = 5 * time.Second
	returned := make(chan struct{})
	defer close(returned)
	defer context.AfterFunc(ctx, func() {
		if !errors.Is(context.Cause(ctx), stopError{syscall.SIGTERM}) {
			return
		}
		select {
		case <-returned:
		case <-time.After(patience):
			os.Exit(exitSignal + int(syscall.SIGTERM))
		}
	})()
	return run(ctx)
}
