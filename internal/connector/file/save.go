package file

import (
	"stsql/internal/connector"
	"stsql/internal/diag"
)

// Save implements connector.Saver.
func (f *follower) Save(places []connector.Place) ([]byte, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.forget()
	files := make([][]byte, 0, len(f.tails))
	for _, place := range places {
		t, isTail := place.Split.(*tail)
		if !isTail {
			return nil, diag.Errorf("cannot save the place in '%s', since it is a pipe", place.Split.Name()).
				Hintf("write the path so that it matches only regular files")
		}
		t.processed, t.done = later(t.processed, positionOf(place)), hasEnded(place)
		if t.forgotten && !t.done {
			files = append(files, t.encoded.encode(t.save()))
		}
	}
	for _, t := range f.tails {
		files = append(files, t.encoded.encode(t.save()))
	}
	return encodeScan(true, f.lastID, files), nil
}

// save describes t as of the rows that have been processed, though its cursor may have read on.
func (t *tail) save() savedFile {
	file := savedFile{
		Name: savedName(t.name), position: later(t.start, t.processed), ID: t.id, Origin: unless(t.name, t.origin),
		Done: t.done, Unproven: t.unproven, Borrows: t.borrows, Until: t.until, EndSize: t.endSize,
	}
	if t.done {
		file.position, file.Skip = t.reached, t.passed
	} else if t.skip > file.Offset {
		file.Skip = t.skip
	}
	if t.unproven && t.resembles != nil {
		file.Resembles = t.resembles.id
	}
	// The rows that were read ahead from a file that is lost are now only in its heir's file.
	holder := t
	if !t.done && t.heir != nil {
		for file.Borrows, file.Until = true, t.heir.skip; holder.heir != nil; {
			holder = holder.heir
		}
		file.Gone = max(t.content.Size-max(t.heir.content.Size, file.Offset, file.Skip), 0)
	} else if t.borrows {
		file.Gone = t.gone
	}
	file.digest, file.At, file.Inode, file.Phase = holder.content.digest, unless(t.name, holder.at), holder.inode, holder.phase
	// A file that has been read to its end may still be there, though it is no longer tracked.
	if !t.done && (holder.endSize > 0 || file.Borrows && file.Phase == current) {
		file.Phase = rotated
	}
	if file.Phase != current || t.unproven {
		file.ChangedAt = t.changedAt.UnixMilli()
	}
	return file
}

func unless(usual, name string) savedName {
	if name == usual {
		return ""
	}
	return savedName(name)
}
