//go:build unix

package shared

import (
	"io/fs"
	"os"
	"syscall"
)

func open(path string) (*os.File, error)    { return os.Open(path) }
func stat(path string) (fs.FileInfo, error) { return os.Stat(path) }

func inode(_ string, info fs.FileInfo) uint64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ino
	}
	return 0
}
