package write

import (
	"cmp"

	"stsql/internal/vfs"
)

// maxHandles is how many drafts of a Part stay open. Further ones are opened again for their sync, since
// syncing each as it is written would slow a writer of many partitions down many times over.
const maxHandles = 64

// unsynced has the drafts that have been written to since their last sync, by name. Each keeps the handle that
// wrote to it, or nil beyond maxHandles: the system may tell only open handles that it could not store a write.
type unsynced map[string]vfs.File

// write adds data at the end of a draft.
func (u unsynced) write(s *stage, d entry, data []byte) (err error) {
	add := func(file vfs.File) error {
		_, err := file.WriteAt(data, d.Size)
		return err
	}
	file, known := u[d.Name]
	if !known && len(u) < maxHandles {
		if file, err = s.open(d); err != nil {
			return err
		}
	}
	if u[d.Name] = file; file == nil {
		return s.use(d, add)
	}
	if err := s.check(d); err != nil { // a handle takes writes even if its file has been removed
		return err
	}
	return add(file)
}

// sync makes what has been written to a draft last, and closes it.
func (u unsynced) sync(s *stage, d entry) error {
	file, known := u[d.Name]
	delete(u, d.Name)
	switch {
	case !known:
		return nil
	case file == nil:
		return s.use(d, vfs.File.Sync)
	}
	return cmp.Or(file.Sync(), file.Close(), s.check(d))
}

// close gives up on all that is not synced.
func (u unsynced) close() {
	for _, file := range u {
		if file != nil {
			file.Close()
		}
	}
	clear(u)
}
