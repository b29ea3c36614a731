//go:build linux || darwin || freebsd || netbsd || openbsd

package screen

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

func enableEscapes(*os.File) bool { return true }

// inForeground is false for a job that the user's shell runs in the background.
func inForeground(file *os.File) bool {
	owner, err := unix.IoctlGetInt(int(file.Fd()), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0)
	return err != nil || owner == own
}

// Hush keeps keys from disturbing the live area until restore is called, which it may be repeatedly.
// They are not echoed, and Ctrl-C does not discard output that is on its way.
func (s *Screen) Hush() (restore func()) {
	if s == nil || s.file == nil || !inForeground(s.file) {
		return func() {}
	}
	fd := int(s.file.Fd())
	before, err := unix.IoctlGetTermios(fd, getMode)
	if err != nil {
		return func() {}
	}
	hushed := *before
	hushed.Lflag = hushed.Lflag&^unix.ECHO | unix.NOFLSH
	// If the terminal refuses, keys are merely echoed.
	_ = unix.IoctlSetTermios(fd, setMode, &hushed)
	return sync.OnceFunc(func() { _ = unix.IoctlSetTermios(fd, setMode, before) })
}

// CountTyped keeps count of the bytes in whole lines that wait unread, until just before ctx ends.
// A hushed terminal keeps them at Ctrl-C, and only this count tells them from those typed after it.
func (s *Screen) CountTyped(ctx context.Context) (count func() int) {
	var typed atomic.Int64
	go func() {
		for ticks := time.Tick(100 * time.Millisecond); s != nil && s.file != nil; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
				if n, err := unix.IoctlGetInt(int(s.file.Fd()), countUnread); err == nil && ctx.Err() == nil {
					typed.Store(int64(n))
				}
			}
		}
	}()
	return func() int { return int(typed.Load()) }
}

// Suspend stops the process as Ctrl-Z would, and returns when it goes on.
func Suspend() {
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, unix.SIGCONT)
	defer signal.Stop(resumed)
	if unix.Kill(0, unix.SIGTSTP) != nil {
		return
	}
	select {
	case <-resumed:
	case <-time.After(200 * time.Millisecond): // with no shell above it, a process is not stopped
	}
}
