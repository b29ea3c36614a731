package store

import (
	"slices"
	"testing"

	"stsql/internal/vfs"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func readAll(f *File) (frames []string, err error) {
	for frame, err := range f.Frames(0, f.Size()) {
		if err != nil {
			return nil, err
		}
		frames = append(frames, string(frame))
	}
	return frames, nil
}

func TestOnlyCommittedFramesLast(t *testing.T) {
	for _, fsys := range []vfs.FS{vfs.OS, vfs.NewMem()} {
		dir := t.TempDir()
		s := must(Open(fsys, dir))
		f, want := must(s.Create("a/")), []string{"one", "", string(make([]byte, 3*readAheadBytes)), "four"}
		for _, frame := range want {
			check(f.Append([]byte(frame)))
		}
		txn := s.Begin()
		txn.Keep(f, f.Size())
		txn.Put("file", f.Name())
		check(f.Append([]byte("later")))
		check(txn.Commit())
		check(s.Close())

		s = must(Open(fsys, dir))
		var name string
		must(s.Get("file", &name))
		if got := must(readAll(must(s.File(name)))); !slices.Equal(got, want) {
			t.Errorf("got %.20q", got)
		}
		check(s.Close())
	}
}
