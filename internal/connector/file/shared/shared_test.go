package shared

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAnOpenFileIsRotatedAndKeepsItsIdentity(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	must(0, os.WriteFile(path, []byte("old"), 0o600))
	file, before := must(Open(path)), must(Stat(path))
	defer file.Close()
	number := Inode(path, must(Stat(path)))
	must(0, errors.Join(os.Rename(path, path+".1"), os.WriteFile(path, []byte("new"), 0o600)))

	moved, successor := must(Stat(path+".1")), must(Stat(path))
	if !os.SameFile(before, moved) || os.SameFile(before, successor) {
		t.Error("the identity went with the name")
	}
	if kept, other := Inode(path+".1", moved), Inode(path, successor); kept != number || other == number {
		t.Errorf("the file had the number %d and has %d, and its successor has %d", number, kept, other)
	}
	must(0, os.Remove(path+".1"))
	if text := must(io.ReadAll(file)); string(text) != "old" {
		t.Errorf("the deleted file has %q", text)
	}
}
