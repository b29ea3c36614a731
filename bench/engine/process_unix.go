//go:build unix

package engine

import (
	"os/exec"
	"syscall"
)

// killGroupOnCancel makes cancellation reach the engine. By default it would
// kill only GNU time and leave the engine running.
func killGroupOnCancel(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
