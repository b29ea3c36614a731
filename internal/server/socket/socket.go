// Package socket is the Unix socket in a data folder, through which its owner reaches the server.
package socket

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"

	"stsql/internal/diag"
)

const (
	// Name is the one that psql -h DIR looks for.
	Name = ".s.PGSQL.5432"
	// nursery is a private folder, in which the socket is made and stays until it is private too.
	nursery = ".socket"
	// maxAddress is the longest path that all systems take as a socket's address.
	maxAddress = 103
)

// Listen makes the socket, in place of any that a killed server has left. The caller must hold the folder's lock.
func Listen(dir string) (net.Listener, error) {
	private, draft := filepath.Join(dir, nursery), filepath.Join(nursery, "s")
	defer os.RemoveAll(private)
	var listener *net.UnixListener
	err := cmp.Or(os.RemoveAll(private), os.Mkdir(private, 0o700))
	if err == nil {
		err = withAddress(dir, draft, func(address *net.UnixAddr) (err error) {
			listener, err = net.ListenUnix("unix", address)
			return err
		})
	}
	if err == nil {
		listener.SetUnlinkOnClose(false)
		if err = os.Chmod(filepath.Join(dir, draft), 0o600); err == nil {
			err = os.Rename(filepath.Join(dir, draft), filepath.Join(dir, Name))
		}
		if err == nil {
			return listener, nil
		}
		listener.Close()
	}
	return nil, diag.Errorf("cannot make a socket in %s: %v", dir, err).Hintf("use a folder with a short path, on a local disk")
}

// Remove deletes the socket. The caller must still hold the folder's lock.
func Remove(dir string) { os.Remove(filepath.Join(dir, Name)) }

// Dial returns nil if no server listens on the folder's socket.
func Dial(dir string) (conn net.Conn, err error) {
	if _, err = os.Lstat(filepath.Join(dir, Name)); err == nil {
		err = withAddress(dir, Name, func(address *net.UnixAddr) (err error) {
			conn, err = net.Dial("unix", address.Name)
			return err
		})
	}
	if errors.Is(err, fs.ErrPermission) {
		return nil, diag.Errorf("only its owner can use the data folder %s", dir).Hintf("run stsql as that user, or use --connect")
	}
	return conn, nil
}

// withAddress gives use an address for a name in a folder. On Linux that may lie deeper than an address can be long.
func withAddress(dir, name string, use func(*net.UnixAddr) error) error {
	path := filepath.Join(dir, name)
	if path[0] == '@' { // which would mean a socket that has no file, and no owner
		path = "./" + path
	}
	if len(path) > maxAddress && runtime.GOOS == "linux" {
		folder, err := os.Open(dir)
		if err != nil {
			return err
		}
		defer folder.Close()
		path = fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), name)
	}
	return use(&net.UnixAddr{Name: path, Net: "unix"})
}
