//go:build unix

package main

import "syscall"

// ownSession frees a process from the terminal, and from the signals that are sent there.
func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
