package shared

import (
	"io/fs"
	"os"
	"syscall"
)

// onlyToLook is the access that reads a file's attributes, and that no other program's handle forbids.
const onlyToLook = 0

func open(path string) (*os.File, error) { return openFor(path, syscall.GENERIC_READ) }

func openFor(path string, access uint32) (*os.File, error) {
	const sharing = syscall.FILE_SHARE_READ | syscall.FILE_SHARE_WRITE | syscall.FILE_SHARE_DELETE
	handle := syscall.InvalidHandle
	name, err := syscall.UTF16PtrFromString(path)
	if err == nil {
		handle, err = syscall.CreateFile(name, access, sharing, nil, syscall.OPEN_EXISTING, syscall.FILE_ATTRIBUTE_NORMAL, 0)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}

// stat asks a handle, since os.Stat leaves it to os.SameFile to look up which file has the path.
func stat(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return info, err
	}
	file, err := openFor(path, onlyToLook)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Stat()
}

func inode(path string, info fs.FileInfo) uint64 {
	file, err := openFor(path, onlyToLook)
	if err != nil {
		return 0
	}
	defer file.Close()
	var facts syscall.ByHandleFileInformation
	if now, err := file.Stat(); err != nil || !os.SameFile(now, info) || syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &facts) != nil {
		return 0
	}
	return uint64(facts.FileIndexHigh)<<32 | uint64(facts.FileIndexLow)
}
