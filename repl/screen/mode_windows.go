package screen

import (
	"context"
	"os"

	"golang.org/x/sys/windows"
)

func enableEscapes(file *os.File) bool {
	var mode uint32
	console := windows.Handle(file.Fd())
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}

func inForeground(*os.File) bool { return true }

// Hush does nothing, because a console echoes keys only while they are being read.
func (*Screen) Hush() (restore func()) { return func() {} }

// CountTyped counts nothing, because a console does not say.
func (*Screen) CountTyped(context.Context) (count func() int) { return func() int { return 0 } }

// Suspend does nothing, because Windows has no job control.
func Suspend() {}
