//go:build darwin || freebsd || netbsd || openbsd

package screen

import "golang.org/x/sys/unix"

const (
	getMode, setMode = unix.TIOCGETA, unix.TIOCSETA
	countUnread      = 0x4004667f // FIONREAD
)
