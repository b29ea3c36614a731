package main

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// ownSession frees a process from the console, and from the signals that are sent there.
func ownSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
