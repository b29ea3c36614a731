//go:build linux || darwin || freebsd || netbsd || openbsd

package screen

import (
	"os"
	"os/signal"
	"sync"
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
