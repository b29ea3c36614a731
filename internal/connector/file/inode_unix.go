//go:build unix

package file

import (
	"io/fs"
	"syscall"
)

// inodeOf returns a file's number in its file system, or 0 if that is unknown.
func inodeOf(info fs.FileInfo) uint64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ino
	}
	return 0
}
