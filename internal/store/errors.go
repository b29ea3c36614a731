package store

import (
	"encoding/binary"
	"fmt"

	"stsql/internal/diag"
)

const (
	version      = 1
	versionBytes = 12 // a magic and a version
)

func appendVersion(dst []byte, magic string) []byte {
	return binary.LittleEndian.AppendUint32(append(dst, magic...), version)
}

// checkVersion looks at the start of a file, whose whole header has so many bytes.
func checkVersion(path string, data []byte, magic string, headerBytes int) error {
	if len(data) >= versionBytes && string(data[:len(magic)]) == magic {
		found := binary.LittleEndian.Uint32(data[len(magic):])
		if found > version {
			return diag.Errorf("%s has format version %d, and this stsql reads up to version %d", path, found, version).
				Hintf("use the later stsql that wrote it")
		}
		if found == version && len(data) >= headerBytes {
			return nil
		}
	}
	return damaged(path, "its header is missing or wrong")
}

func damaged(path, format string, args ...any) error {
	return diag.Errorf("%s is damaged: %s", path, fmt.Sprintf(format, args...)).
		Hintf("restore the data folder from a backup, or start afresh with another")
}

// diskError makes an error of the file system, which names its file, a passing one.
func diskError(err error) error {
	if err == nil {
		return nil
	}
	return diag.Passing(diag.Errorf("cannot use the disk: %v", err).Hintf("check that it has free space and can be written to"))
}
