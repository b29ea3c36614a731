//go:build integration

package integration

import (
	"os"
	"syscall"
)

// serverAttributes keep a server from running as root, and from outliving a test that is killed.
func serverAttributes(crash syscall.Signal) *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Pdeathsig: crash}
	if os.Getuid() == 0 {
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return attributes
}
