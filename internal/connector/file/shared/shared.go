// Package shared opens and identifies files that other programs go on writing, renaming and deleting.
// On Windows, package os would stand in their way, and would take a file for the one that later has its name.
package shared

import (
	"io/fs"
	"os"
)

// Open opens a file to read. It can still be renamed and deleted.
func Open(path string) (*os.File, error) { return open(path) }

// Stat is like os.Stat. For os.SameFile, its result stands for the file that has the path now, wherever that goes.
func Stat(path string) (fs.FileInfo, error) { return stat(path) }

// Inode returns the number in its file system of the file that Stat has found, or 0 if that is unknown.
func Inode(path string, info fs.FileInfo) uint64 { return inode(path, info) }
