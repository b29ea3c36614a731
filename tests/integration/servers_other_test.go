//go:build integration && !linux

package integration

import "syscall"

func serverAttributes(syscall.Signal) *syscall.SysProcAttr { return nil }
