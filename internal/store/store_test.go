package store

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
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

func keepAll(s *Store, files ...*File) error {
	txn := s.Begin()
	for _, f := range files {
		txn.Keep(f, f.Size())
	}
	return txn.Commit()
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

func TestFramesCanBeReadBetweenAnyOffsets(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, f := range []*File{must(NewVolatile().Create("f")), must(NewScratch(t.TempDir()))} {
		check(f.Append([]byte("dropped")))
		check(f.Rewind())
		var frames []string
		offsets := []int64{f.Size()}
		for i := range 200 {
			frames = append(frames, strings.Repeat(string(rune('0'+i%64)), random.IntN(1<<random.IntN(18))))
			check(f.Append([]byte(frames[i])))
			offsets = append(offsets, f.Size())
			next := random.IntN(i + 1)
			end := min(next+random.IntN(20), i+1)
			for frame, err := range f.Frames(offsets[next], offsets[end]) {
				if err != nil || string(frame) != frames[next] || FrameBytes(frame) != offsets[next+1]-offsets[next] {
					t.Fatalf("frame %d is %.20q, with %v", next, frame, err)
				}
				next++
			}
			if next != end {
				t.Fatalf("the frames ended at %d, want %d", next, end)
			}
		}
		if f.Discard(); f.Append(nil) == nil {
			t.Error("a discarded file took a frame")
		}
	}
}

func TestTheFolderIsLockedAndPrivate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	check(os.Mkdir(dir, 0o755))
	s := must(Open(vfs.OS, dir))
	check(keepAll(s, must(s.Create("f"))))
	_, err := Open(vfs.OS, dir)
	if err == nil {
		t.Fatal("the store was opened twice")
	}
	if runtime.GOOS != "windows" {
		if !strings.Contains(err.Error(), fmt.Sprint("in use by process ", os.Getpid())) {
			t.Errorf("got %v", err)
		}
		for _, name := range []string{".", lockName, manifestName, "00000001.data"} {
			if mode := must(os.Stat(filepath.Join(dir, name))).Mode(); mode.Perm()&0o077 != 0 {
				t.Errorf("%s has the mode %v", name, mode)
			}
		}
	}
	if check(s.Close()); s.Begin().Commit() == nil {
		t.Error("a closed store took a commit")
	}
	check(must(Open(vfs.OS, dir)).Close())
}

func TestACommitSyncsEachFileThatHasGrownAndTheManifest(t *testing.T) {
	mem := vfs.NewMem()
	s, syncs := must(Open(mem, "data")), map[vfs.OpKind]int{}
	mem.Inject(func(op vfs.Op) error {
		if op.Kind == vfs.OpSync || op.Kind == vfs.OpSyncDir {
			syncs[op.Kind]++
		}
		return nil
	})
	files := []*File{must(s.Create("f")), must(s.Create("f")), must(s.Create("f"))}
	for _, step := range []struct {
		grown int
		want  map[vfs.OpKind]int
	}{{3, map[vfs.OpKind]int{vfs.OpSync: 4, vfs.OpSyncDir: 1}}, {1, map[vfs.OpKind]int{vfs.OpSync: 2}}} {
		for _, f := range files[:step.grown] {
			check(f.Append(make([]byte, 3*writeBufferBytes)))
		}
		if check(keepAll(s, files...)); !maps.Equal(syncs, step.want) {
			t.Errorf("got %v, want %v", syncs, step.want)
		}
		clear(syncs)
	}
}

func TestManyFilesNeedFewDescriptors(t *testing.T) {
	mem := vfs.NewMem()
	s := must(Open(mem, "data"))
	var files []*File
	for i := range 2000 {
		files = append(files, must(s.Create("f")))
		check(files[i].Append([]byte("frame")))
		must(readAll(files[i])) // which writes it out
	}
	if open := mem.Handles(); open > maxHandles+1 {
		t.Errorf("%d files are open before the commit", open)
	}
	if check(keepAll(s, files...)); mem.Handles() != 1 {
		t.Errorf("%d files are open after it", mem.Handles())
	}
	mem = mem.Crash(rand.New(rand.NewPCG(1, 2)))
	s = must(Open(mem, "data"))
	if got := must(modelOf(s)); len(got) != len(files) || mem.Handles() != 1 {
		t.Errorf("%d files were recovered, and %d are open", len(got), mem.Handles())
	}
}

func TestTheManifestStaysSmall(t *testing.T) {
	mem := vfs.NewMem()
	s := must(Open(mem, "data"))
	for i := range 500 {
		txn := s.Begin()
		txn.Put("key", strings.Repeat("x", 4000+i))
		check(txn.Commit())
	}
	if size := must(mem.Stat("data/" + manifestName)).Size(); size > 2*slackBytes {
		t.Errorf("the manifest has %d bytes", size)
	}
}

func TestARemovedFileCannotBeKept(t *testing.T) {
	s := NewVolatile()
	f := must(s.Create("a/"))
	check(keepAll(s, f))
	late, drop := s.Begin(), s.Begin()
	late.Keep(f, f.Size())
	drop.Delete("a/")
	if check(drop.Commit()); late.Commit() == nil || len(s.Files("")) > 0 {
		t.Errorf("the store has %q", s.Files(""))
	}
}

// counter is a turn that stores how many of its kind have committed.
type counter struct {
	count *int
	err   error
}

func (c counter) Prepare(t *Txn) error {
	t.Put("a/count", *c.count+1)
	return c.err
}

func (c counter) End(committed bool) {
	if committed {
		*c.count++
	}
}

func TestTurnsComeOneAtATime(t *testing.T) {
	mem, count, refusal := vfs.NewMem(), 0, errors.New("refused")
	s := must(Open(mem, "data"))
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			f := must(s.Create("f"))
			for i := range 100 {
				txn, want, ends := s.Begin(), []error{nil, refusal}[i%2], 0
				Join(txn, &count, func() counter { return counter{&count, want} })
				Join(txn, &count, func() counter { panic("joined twice") })
				txn.OnEnd(func(committed bool) { ends += map[bool]int{want == nil: 1}[committed] })
				check(f.Append([]byte("frame")))
				txn.Keep(f, f.Size())
				group.Go(func() { must(readAll(f)) })
				err := txn.Commit()
				if txn.Abort(); !errors.Is(err, want) || ends != 1 {
					t.Errorf("got %v and %d right calls at the end", err, ends)
				}
			}
		})
	}
	group.Wait()
	var stored int
	if must(must(Open(mem.Crash(nil), "data")).Get("a/count", &stored)); stored != 200 {
		t.Errorf("the count is %d", stored)
	}
}

func TestATurnsChangesCountFromItsJoin(t *testing.T) {
	for _, deletesFirst := range []bool{true, false} {
		s, count := NewVolatile(), 0
		txn := s.Begin()
		if deletesFirst {
			txn.Delete("a/")
		}
		if Join(txn, &count, func() counter { return counter{count: &count} }); !deletesFirst {
			txn.Delete("a/")
		}
		if check(txn.Commit()); (len(s.Keys("a/")) == 1) != deletesFirst {
			t.Errorf("with the deletion first: %t, the keys are %q", deletesFirst, s.Keys(""))
		}
	}
}
