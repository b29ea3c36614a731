package vfs

import (
	"errors"
	"io/fs"
	"path/filepath"
	"syscall"
)

// folderMaker has the single steps of MkdirAll, so that a Mem can fail or crash between the same ones as a disk.
type folderMaker interface {
	FS
	mkdir(name string, perm fs.FileMode) error
	isEmpty(folder string) bool
}

// makeFolders makes each missing folder, and syncs its parent before anything is put in it. So a folder
// that a fault or a killed process has left unsynced is empty, and that is how the next call knows it.
func makeFolders(fsys folderMaker, name string, perm fs.FileMode) error {
	name = filepath.Clean(name)
	parent := filepath.Dir(name)
	info, err := fsys.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		if parent != name {
			if err := makeFolders(fsys, parent, perm); err != nil {
				return err
			}
		}
		if err = fsys.mkdir(name, perm); err == nil || errors.Is(err, fs.ErrExist) { // another may have been quicker
			info, err = fsys.Stat(name)
		}
	}
	switch {
	case err != nil:
		return err
	case !info.IsDir():
		return pathError(OpMkdir, name, syscall.ENOTDIR)
	case parent == name || !fsys.isEmpty(name):
		return nil
	}
	// The parent of a folder that is only lent, such as a mounted volume, may be out of reach.
	if err := fsys.SyncDir(parent); !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EROFS) {
		return err
	}
	return nil
}
