package file

import (
	"errors"
	"io/fs"

	"stsql/internal/connector"
	"stsql/internal/connector/file/shared"
	"stsql/internal/diag"
)

// fixedListing is the regular files of a scan that does not follow, as they were when it started.
type fixedListing struct{ connector.Fixed }

func newFixedListing(common *scan, entries []entry) connector.Listing {
	splits, resumable := make(connector.Fixed, len(entries)), true
	for i, e := range entries {
		s := &split{scan: common, entry: e}
		if splits[i] = s; e.isLive() {
			resumable = false
			continue
		}
		// For a file that cannot be read the failure comes again, in its turn.
		s.content, _ = digestOf(e.path, e.info.Size())
	}
	if !resumable {
		return splits
	}
	return fixedListing{splits}
}

// digestOf returns that of the first size bytes of a file. After an error it has only the size.
func digestOf(path string, size int64) (digest, error) {
	file, err := shared.Open(path)
	if err != nil {
		return digest{Size: size}, err
	}
	defer file.Close()
	content, err := takeFingerprint(file, size)
	if err != nil {
		return digest{Size: size}, err
	}
	return content.digest, nil
}

// Save implements connector.Saver. A file that has ended is left out, and may then change or go.
func (fixedListing) Save(places []connector.Place) ([]byte, error) {
	files := make([][]byte, 0, len(places))
	for _, place := range places {
		if s := place.Split.(*split); !hasEnded(place) {
			files = append(files, s.encoded.encode(savedFile{Name: savedName(s.name), digest: s.content, position: later(s.start, positionOf(place))}))
		}
	}
	return encodeScan(false, 0, files), nil
}

func hasEnded(place connector.Place) bool {
	return place.Status != nil && place.Status.State == connector.Ended
}

func positionOf(place connector.Place) (at position) {
	if place.Status != nil {
		at, _ = place.Status.Bookmark.(position)
	}
	return at
}

func resumeFixedListing(common *scan, resume []byte) (connector.Listing, error) {
	saved, err := decodeScan(resume, common.source.options.path, false)
	if err != nil {
		return nil, err
	}
	splits := make(connector.Fixed, len(saved.Files))
	for i, file := range saved.Files {
		e, err := findUnchanged(common.source.dir, file)
		if err != nil {
			return nil, err
		}
		splits[i] = &split{scan: common, entry: e, content: file.digest, start: file.position}
	}
	return fixedListing{splits}, nil
}

// findUnchanged returns a saved file, which may have grown but has to be the same otherwise.
func findUnchanged(dir string, file savedFile) (e entry, err error) {
	e = entry{name: string(file.Name), path: resolve(dir, string(file.Name))}
	refuse := func(what string) error {
		return diag.Errorf("cannot go on reading '%s' at line %d: %s", e.name, max(file.Line, 1), what).
			Hintf("put the file back as it was; or, %s", startOver)
	}
	switch e.info, err = shared.Stat(e.path); {
	case errors.Is(err, fs.ErrNotExist):
		return e, refuse("the file is gone")
	case err != nil:
		return e, readError(e.name, err)
	case e.isLive():
		return e, refuse("it is no longer a regular file")
	case e.info.Size() < file.Size:
		return e, refuse("the file has become shorter")
	}
	now, err := digestOf(e.path, file.Size)
	if wasReadable := file.HeadSize > 0; err == nil && wasReadable && now != file.digest {
		return e, refuse("the file has changed")
	}
	return e, readError(e.name, err)
}
