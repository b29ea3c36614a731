//go:build !unix

package engine

import "os/exec"

// killGroupOnCancel does nothing where there are no process groups.
func killGroupOnCancel(*exec.Cmd) {}
