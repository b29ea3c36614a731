package store

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"

	"stsql/internal/vfs"
)

const (
	manifestName        = "MANIFEST"
	nextManifestName    = "MANIFEST.new"
	manifestMagic       = "stsqlman"
	sealBytes           = 12
	manifestHeaderBytes = versionBytes + 2*sealBytes
)

// slackBytes is how much of the manifest may be dead in any case. Tests lower it.
var slackBytes int64 = 256 << 10

// manifest is the open log of a durable store.
type manifest struct {
	handle   vfs.File
	length   int64
	nextSeal int64 // 0 or 1
	// inDoubt says that the disk may not hold what memory does. Nothing is appended then.
	inDoubt bool
}

func appendSeal(dst []byte, length int64) []byte {
	dst = binary.LittleEndian.AppendUint64(dst, uint64(length))
	return binary.LittleEndian.AppendUint32(dst, crc32.Update(1, castagnoli, dst[len(dst)-8:]))
}

// readSeal returns the length in one of a manifest's seals, or -1.
func readSeal(data []byte, which int) int64 {
	seal := data[versionBytes+which*sealBytes:][:sealBytes]
	if length := int64(binary.LittleEndian.Uint64(seal)); length >= 0 && string(appendSeal(nil, length)) == string(seal) {
		return length
	}
	return -1
}

func recordFrame(changes []change, offset int64) []byte {
	frame := appendRecord(make([]byte, frameHeaderBytes, 512), changes)
	appendFrameHeader(frame[:0], offset, frame[frameHeaderBytes:])
	return frame
}

// append commits a record. After an error it is not known whether a crash would leave it there.
func (m *manifest) append(changes []change) error {
	frame := recordFrame(changes, m.length)
	m.inDoubt = true
	if _, err := m.handle.WriteAt(frame, manifestHeaderBytes+m.length); err != nil {
		return err
	}
	if err := m.handle.Sync(); err != nil {
		return err
	}
	m.length += int64(len(frame))
	_, err := m.handle.WriteAt(appendSeal(nil, m.length), versionBytes+m.nextSeal*sealBytes)
	m.nextSeal, m.inDoubt = 1-m.nextSeal, err != nil // the record stands even so
	return nil
}

func (m *manifest) close() error {
	if m.handle == nil {
		return nil
	}
	var err error
	if !m.inDoubt {
		err = m.handle.Sync() // for the last seal
	}
	return errors.Join(err, m.handle.Close())
}

// rewriteManifest replaces the manifest with one record of what is committed. The caller holds logMu.
func (s *Store) rewriteManifest() error {
	frame := recordFrame(s.contents.all(), 0)
	length := int64(len(frame))
	header := appendSeal(appendSeal(appendVersion(nil, manifestMagic), length), length)
	if err := s.writeSynced(nextManifestName, append(header, frame...)); err != nil {
		s.fsys.Remove(s.path(nextManifestName)) //nolint:errcheck // the next attempt overwrites it
		return err
	}
	m := s.manifest
	if m.handle != nil {
		m.handle.Close() // Windows cannot replace an open file
	}
	*m = manifest{length: length, inDoubt: true}
	if err := s.fsys.Rename(s.path(nextManifestName), s.path(manifestName)); err != nil {
		return err
	}
	return s.openManifest()
}

// openManifest takes up a manifest whose contents are synced, though its name may not be.
func (s *Store) openManifest() (err error) {
	if err = s.syncFolder(); err == nil {
		s.manifest.handle, err = s.fsys.OpenFile(s.path(manifestName), os.O_WRONLY, 0)
	}
	s.manifest.inDoubt = err != nil
	return err
}

func (s *Store) writeSynced(name string, data []byte) error {
	handle, err := s.fsys.OpenFile(s.path(name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer handle.Close()
	if _, err := handle.Write(data); err != nil {
		return err
	}
	return handle.Sync()
}

// readManifest applies a manifest's records to into. It is in doubt if anything follows its seal.
func readManifest(path string, data []byte, into *contents) (*manifest, error) {
	if err := checkVersion(path, data, manifestMagic, manifestHeaderBytes); err != nil {
		return nil, err
	}
	first, second, log := readSeal(data, 0), readSeal(data, 1), data[manifestHeaderBytes:]
	sealed := max(first, second)
	if sealed < 0 {
		return nil, damaged(path, "its header has a wrong checksum")
	}
	if sealed > int64(len(log)) {
		return nil, damaged(path, "it has been cut from %d bytes to %d", manifestHeaderBytes+sealed, len(data))
	}
	m := &manifest{inDoubt: sealed < int64(len(log)) || min(first, second) < 0}
	if first > second {
		m.nextSeal = 1
	}
	for m.length < int64(len(log)) {
		record, whole := firstFrame(log[m.length:], m.length)
		if !whole && m.length >= sealed && !frameFollows(log, m.length) {
			break
		}
		changes, ok := parseRecord(record)
		if !whole || !ok {
			return nil, damaged(path, "the record at byte %d is wrong", manifestHeaderBytes+m.length)
		}
		into.apply(changes)
		m.length += FrameBytes(record)
	}
	return m, nil
}

// frameFollows reports whether there is a good frame anywhere after a bad one, which then was not the last write.
func frameFollows(log []byte, bad int64) bool {
	for at := bad + 1; at < int64(len(log)); at++ {
		if record, ok := firstFrame(log[at:], at); ok && len(record) > 0 {
			return true
		}
	}
	return false
}
