package vfs

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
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

// exercise does random things in a folder, and says what came of each.
func exercise(fsys FS, dir string, random *rand.Rand) (log []string) {
	note := func(what string, err error) {
		log = append(log, fmt.Sprint(what, err == nil, errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrExist)))
	}
	pick := func() string { return filepath.Join(dir, []string{"a", "b", "sub/c", "missing/d"}[random.IntN(4)]) }
	check(fsys.MkdirAll(filepath.Join(dir, "sub"), 0o700))
	for step := range 300 {
		switch name := pick(); random.IntN(6) {
		case 0:
			note("remove", fsys.Remove(name))
		case 1:
			note("rename", fsys.Rename(name, pick()))
		default:
			flag := []int{0, os.O_CREATE, os.O_CREATE | os.O_EXCL, os.O_TRUNC, os.O_APPEND}[random.IntN(5)]
			file, err := fsys.OpenFile(name, os.O_RDWR|flag, 0o600)
			if note("open", err); err != nil {
				continue
			}
			must(fmt.Fprint(file, step))
			if flag != os.O_APPEND {
				check(file.Truncate(random.Int64N(20)))
				check(file.Sync())
				must(file.WriteAt([]byte("xyz"), random.Int64N(20)))
			}
			check(file.Close())
			note(string(must(ReadFile(fsys, name))), nil)
		}
		for _, entry := range must(fsys.ReadDir(dir)) {
			note(fmt.Sprint(entry.Name(), entry.IsDir()), nil)
		}
	}
	return log
}

func TestMemActsLikeTheRealThing(t *testing.T) {
	dir := t.TempDir()
	got, want := exercise(NewMem(), dir, rand.New(rand.NewPCG(1, 1))), exercise(OS, dir, rand.New(rand.NewPCG(1, 1)))
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("outcome %d is %q, want %q", i, got[i], want[i])
		}
	}
}

// outcomes returns what many crashes leave in some files.
func outcomes(m *Mem, names ...string) []string {
	seen := map[string]bool{}
	for seed := range uint64(300) {
		after, outcome := m.Crash(rand.New(rand.NewPCG(seed, 0))), ""
		for _, name := range names {
			if data, err := ReadFile(after, name); err == nil {
				outcome += fmt.Sprintf("%s=%s;", name, data)
			}
		}
		seen[outcome] = true
	}
	return slices.Sorted(maps.Keys(seen))
}

func writeSynced(m *Mem, name, text string) File {
	file := must(m.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600))
	must(file.Write([]byte(text)))
	check(file.Sync())
	return file
}

func TestACrashKeepsWhatIsSyncedAndTearsTheRest(t *testing.T) {
	m := NewMem()
	file := writeSynced(m, "f", "safe")
	check(m.SyncDir("."))
	must(file.Write([]byte("12345678")))
	got := outcomes(m, "f")
	for _, want := range []string{"f=safe;", "f=safe123;", "f=safe12345678;", "f=safe\x00\x00\x00\x005678;"} {
		if !slices.Contains(got, want) {
			t.Errorf("no crash left %q", want)
		}
	}
	if slices.ContainsFunc(got, func(outcome string) bool { return !strings.HasPrefix(outcome, "f=safe") }) {
		t.Errorf("synced bytes were lost: %q", got)
	}
	if _, err := file.Write([]byte("x")); !errors.Is(err, ErrCrashed) {
		t.Errorf("a write after the crash gave %v", err)
	}
	if killed := m.Crash(nil); string(must(ReadFile(killed, "f"))) != "safe12345678" || !slices.Equal(outcomes(killed, "f"), got) {
		t.Error("a killed process should leave all that it wrote, and no more of it synced")
	}
}

func TestARenameIsAtomicButNeedsItsFolderSynced(t *testing.T) {
	for synced, want := range map[bool][]string{false: {"f=new;", "f=old;", "f=old;tmp=new;"}, true: {"f=new;"}} {
		m := NewMem()
		writeSynced(m, "f", "old")
		check(m.SyncDir("."))
		writeSynced(m, "tmp", "new")
		check(m.Rename("tmp", "f"))
		if synced {
			check(m.SyncDir("."))
		}
		if got := outcomes(m, "f", "tmp"); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestASyncThatIsTriedAgainStoresNothing(t *testing.T) {
	m, full := NewMem(), errors.New("full")
	file := writeSynced(m, "f", "a")
	check(m.SyncDir("."))
	m.Inject(func(Op) error { return full })
	if n, err := file.Write([]byte("bcde")); n != 2 || !errors.Is(err, full) || !errors.Is(file.Sync(), full) {
		t.Fatalf("wrote %d bytes with %v", n, err)
	}
	m.Inject(nil)
	must(file.WriteAt([]byte("C"), 2))
	check(file.Sync())
	if got := outcomes(m, "f"); !slices.Contains(got, "f=a\x00C;") {
		t.Errorf("got %q", got)
	}
}

func TestASyncDoesNotAnswerForAClosedHandle(t *testing.T) {
	m := NewMem()
	check(WriteFile(m, "f", []byte("ab"), 0o600))
	check(m.SyncDir("."))
	writeSynced(m, "f", "A")
	if got := outcomes(m, "f"); !slices.Contains(got, "f=A\x00;") {
		t.Errorf("got %q", got)
	}
}

func TestACrashLosesAnUnsyncedFolderWithItsFiles(t *testing.T) {
	m := NewMem()
	check(m.mkdir("a", 0o700))
	writeSynced(m, "a/f", "x")
	check(m.SyncDir("a"))
	if got := outcomes(m, "a/f"); !slices.Equal(got, []string{"", "a/f=x;"}) {
		t.Errorf("got %q", got)
	}
}

func TestFoldersLastThoughAnEarlierCallWasCutOff(t *testing.T) {
	for first, failed := 0, true; failed; first++ {
		m, ops := NewMem(), 0
		m.Inject(func(Op) error {
			if ops++; ops > first {
				m.Crash(nil)
			}
			return nil
		})
		failed = m.MkdirAll("a/b/c", 0o700) != nil
		m = m.Crash(nil)
		check(m.MkdirAll("a/b/c", 0o700))
		writeSynced(m, "a/b/c/f", "x")
		check(m.SyncDir("a/b/c"))
		if got := outcomes(m, "a/b/c/f"); !slices.Equal(got, []string{"a/b/c/f=x;"}) {
			t.Errorf("killed at operation %d: got %q", first, got)
		}
	}
}

func TestMakingFolders(t *testing.T) {
	for _, fsys := range []FS{OS, NewMem()} {
		dir := filepath.Join(t.TempDir(), "a", "b")
		check(fsys.MkdirAll(dir, 0o700))
		check(fsys.MkdirAll(dir, 0o700))
		wasEmpty := fsys.(folderMaker).isEmpty(dir)
		check(WriteFile(fsys, filepath.Join(dir, "f"), nil, 0o600))
		if !wasEmpty || fsys.(folderMaker).isEmpty(dir) {
			t.Errorf("%T cannot tell an empty folder", fsys)
		}
		for _, name := range []string{"f", "f/under"} {
			if err := fsys.MkdirAll(filepath.Join(dir, name), 0o700); !errors.Is(err, syscall.ENOTDIR) {
				t.Errorf("%T: %s gave %v", fsys, name, err)
			}
		}
	}
}

func TestAParentThatIsOutOfReachIsNotSynced(t *testing.T) {
	for fault, isError := range map[error]bool{syscall.EACCES: false, syscall.EROFS: false, syscall.EIO: true} {
		m := NewMem()
		check(m.mkdir("lent", 0o700))
		m.Inject(func(Op) error { return fault })
		if err := m.MkdirAll("lent", 0o700); (err != nil) != isError {
			t.Errorf("%v gave %v", fault, err)
		}
	}
}

func TestALockWhoseFileIsRemovedHasOneHolder(t *testing.T) {
	name := filepath.Join(t.TempDir(), "lock")
	var holders atomic.Int32
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			for i := 0; i < 3000 && !t.Failed(); i++ {
				lock, err := OS.Lock(name)
				if err != nil {
					continue
				}
				if holders.Add(1) > 1 {
					t.Error("two hold the lock")
				}
				runtime.Gosched()
				holders.Add(-1)
				_ = OS.Remove(name)
				lock.Close()
			}
		})
	}
	all.Wait()
}

func TestALockHasOneHolder(t *testing.T) {
	for _, fsys := range []FS{OS, NewMem()} {
		dir := t.TempDir()
		check(fsys.MkdirAll(dir, 0o700))
		lock := must(fsys.Lock(filepath.Join(dir, "lock")))
		if _, err := fsys.Lock(filepath.Join(dir, "lock")); !errors.Is(err, ErrLocked) {
			t.Errorf("a second lock gave %v", err)
		}
		check(lock.Close())
		check(must(fsys.Lock(filepath.Join(dir, "lock"))).Close())
	}
}

func TestATemporaryFileLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	file := must(Temp(dir))
	must(file.Write([]byte("x")))
	if runtime.GOOS == "windows" {
		file.Close()
	}
	defer file.Close()
	if entries := must(os.ReadDir(dir)); len(entries) > 0 {
		t.Errorf("the folder has %v", entries)
	}
}
