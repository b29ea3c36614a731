package broker

import (
	"os/exec"
	"syscall"
)

// dieWithParent keeps a broker from outliving a test that times out or is killed.
func dieWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
