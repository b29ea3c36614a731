package file

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// prove tries to settle whether a new file is a copy of one that is being read, as rotation by
// copy and truncate makes. A copy takes over where its original ends. A file that looks like a
// copy of one that stays in place is, after a while, read as a file of its own.
func (t *tail) prove() error {
	if t.content.startsLike([]byte(gzipMagic)) {
		return t.proveCompressed()
	}
	var original *tail
	resembles := false
	for _, other := range t.follower.tails {
		if other.passed == 0 || other.borrows || other.origin == t.name {
			continue
		}
		switch copied, err := t.mayCopy(other); {
		case err != nil:
			return err
		case !copied:
		case other.phase == rotated:
			t.resembles = other
			return nil // it is not yet known where that one ends
		case other.isOver() && (original == nil || other.passed > original.passed):
			original = other
		default:
			resembles, t.resembles = true, other
		}
	}
	switch {
	case original != nil && (t.content.Size >= original.content.Size || t.isQuiet()):
		t.takeOver(original)
	case original != nil:
		t.resembles = original
	case !resembles || t.isQuiet():
		t.unproven = false
	}
	return nil
}

// mayCopy reports whether t has the content of other, as far as it goes.
func (t *tail) mayCopy(other *tail) (bool, error) {
	if alike := other.content.startsLike(t.content.head); !alike || t.content.Size < other.content.Size {
		return alike, nil
	}
	copied, err := other.content.isIn(t)
	return copied, t.explain(err)
}

func (t *tail) takeOver(original *tail) {
	t.phase, t.origin = rotated, original.origin
	t.succeed(original)
}

// succeed makes t go on where another tail of the same content has stopped.
func (t *tail) succeed(other *tail) {
	t.unproven, t.resembles, other.heir = false, nil, t
	if t.skipTo(min(other.passed, t.content.Size)); other.reached.Offset <= t.skip {
		t.start, t.reached = other.reached, other.reached
	}
}

// isNamesake reports whether a file is named after t's, as app.log.1 is after app.log.
func (t *tail) isNamesake(e entry) bool {
	return strings.HasPrefix(filepath.Base(e.path), filepath.Base(t.origin))
}

// proveCompressed passes over a compressed copy. Any other compressed file is refused.
func (t *tail) proveCompressed() error {
	head, err := inflateHead(io.NewSectionReader(t, 0, t.content.Size))
	if errors.Is(err, io.ErrUnexpectedEOF) && !t.isQuiet() {
		return nil
	} else if errors.Is(t.explain(err), errChanged) {
		return errChanged
	}
	isOriginal := func(other *tail) bool {
		return (other.passed > 0 || other.content.HeadSize == len(head)) && other.content.startsLike(head)
	}
	if err != nil || len(head) > 0 && !slices.ContainsFunc(t.follower.tails, isOriginal) {
		return cannotFollow(t.name, &compressions[0].layer)
	}
	t.end(ignored)
	return nil
}

func inflateHead(compressed io.Reader) ([]byte, error) {
	r, err := gzip.NewReader(compressed)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(r, maxHead))
	return trimHead(data), err
}

// rescue looks for the unread rows of a lost file in a copy that the path does not match. The copy
// has to be named after the file.
func (s *survey) rescue(original *tail) {
	f := s.follower
	if original.borrows || original.heir != nil || original.content.Size == 0 {
		return
	}
	for _, e := range s.neighbours(original) {
		if !original.isNamesake(e) ||
			e.info.Size() <= original.passed || e.info.Size() < int64(original.content.HeadSize) || f.hasTail(e) {
			continue
		}
		t, err := f.newTail(e)
		if err != nil {
			continue
		}
		// A header alone does not tell one file from another.
		telling := original.passed > 0 || bytes.Count(t.content.head[:min(original.content.HeadSize, len(t.content.head))], []byte{'\n'}) >= 2
		if copied, _ := t.mayCopy(original); copied && telling && e.name != original.origin {
			t.takeOver(original)
			f.add(t)
			return
		}
		t.closeFile()
	}
}
