package store

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"stsql/internal/diag"
	"stsql/internal/vfs"
)

var update = flag.Bool("update", false, "rewrite the stored sample in testdata")

// folder is the contents of each file.
type folder map[string]string

func readFolder(fsys vfs.FS, dir string) folder {
	files := folder{}
	for _, entry := range must(fsys.ReadDir(dir)) {
		files[entry.Name()] = string(must(vfs.ReadFile(fsys, filepath.Join(dir, entry.Name()))))
	}
	return files
}

func (f folder) write(fsys vfs.FS, dir string) vfs.FS {
	check(fsys.MkdirAll(dir, 0o755))
	for name, data := range f {
		check(vfs.WriteFile(fsys, filepath.Join(dir, name), []byte(data), 0o644))
	}
	return fsys
}

func (f folder) with(name, data string) folder {
	changed := maps.Clone(f)
	changed[name] = data
	return changed
}

var sampleModel = model{"a/key": {"second"}, "a/0000000000000001": {"one", "two", "three"}, "b/0000000000000003": {""}}

// sample returns what a killed process leaves of a store that holds sampleModel.
func sample() folder {
	mem := vfs.NewMem()
	s := must(Open(mem, "data"))
	a, gone, b := must(s.Create("a/")), must(s.Create("gone/")), must(s.Create("b/"))
	check(errors.Join(a.Append([]byte("one")), a.Append([]byte("two")), gone.Append([]byte("x")), b.Append(nil), keepAll(s, a, gone)))
	txn := s.Begin()
	txn.Put("a/key", "first")
	txn.Put("gone/key", "x")
	check(errors.Join(txn.Commit(), a.Append([]byte("three")), keepAll(s, a, b)))
	txn = s.Begin()
	txn.Delete("gone/")
	txn.Put("a/key", "second")
	check(txn.Commit())
	return readFolder(mem, "data").with(lockName, lockHeader+"process 1 on host\n")
}

func openAndRead(fsys vfs.FS) (model, error) {
	s, err := Open(fsys, "data")
	if err != nil {
		return nil, err
	}
	return modelOf(s)
}

func TestTheStoredSampleCanBeRead(t *testing.T) {
	const dir = "testdata/version1"
	if *update {
		check(os.RemoveAll(dir))
		sample().write(vfs.OS, dir)
	}
	stored := readFolder(vfs.OS, dir)
	if got, err := openAndRead(stored.write(vfs.NewMem(), "data")); err != nil || !reflect.DeepEqual(got, sampleModel) {
		t.Errorf("got %q and %v", got, err)
	}
	if !maps.Equal(stored, sample()) {
		t.Error("the format has changed; give it a new version, and keep reading this one")
	}
}

func wantRefused(t *testing.T, what string, files folder, name string) (message string) {
	t.Helper()
	fsys := files.write(vfs.NewMem(), "data")
	got, err := openAndRead(fsys)
	if err == nil || diag.IsPassing(err) || !strings.Contains(err.Error(), filepath.Join("data", name)) {
		t.Fatalf("%s: got %q and the error %v, want one that names %s", what, got, err, name)
	}
	if after := readFolder(fsys, "data"); !maps.Equal(after.with(lockName, ""), files.with(lockName, "")) {
		t.Fatalf("%s: the folder was changed", what)
	}
	return err.Error()
}

func TestDamageAnywhereIsRefused(t *testing.T) {
	files := sample()
	for name, data := range files {
		if name == lockName {
			continue
		}
		missing := files.with("00000009.data", "left over")
		delete(missing, name)
		wantRefused(t, name+" missing", missing, name)
		for at := range len(data) {
			wantRefused(t, fmt.Sprint(name, " cut at ", at), missing.with(name, data[:at]), name)
			for _, bits := range []byte{1, 0x80, 0xff} {
				flipped := files.with(name, data[:at]+string([]byte{data[at] ^ bits})+data[at+1:])
				if isSeal := name == manifestName && at >= versionBytes && at < manifestHeaderBytes; !isSeal {
					wantRefused(t, fmt.Sprint(name, " changed at ", at), flipped, name)
				} else if got, err := openAndRead(flipped.write(vfs.NewMem(), "data")); err != nil || !reflect.DeepEqual(got, sampleModel) {
					t.Fatalf("a torn seal should lose nothing, but got %q and %v", got, err)
				}
			}
		}
	}
}

func TestMisplacedDataIsRefused(t *testing.T) {
	const first, second = "00000001.data", "00000003.data"
	files := sample()
	wantRefused(t, "another file", files.with(second, files[first]), second)
	data, one := files[first], dataHeaderBytes+frameHeaderBytes+len("one")
	two := one + frameHeaderBytes + len("two")
	wantRefused(t, "swapped frames", files.with(first, data[:dataHeaderBytes]+data[one:two]+data[dataHeaderBytes:one]+data[two:]), first)
}

func TestAStoreOfOnlyKeysMissesItsManifest(t *testing.T) {
	wantRefused(t, "only the lock", folder{lockName: sample()[lockName]}, manifestName)
}

func TestOnlyTheLastUnsealedRecordMayBeTorn(t *testing.T) {
	files := sample()
	log := files[manifestName]
	record := func(log string) string {
		return string(recordFrame([]change{{kind: putKey, name: "new", value: []byte(`"x"`)}}, int64(len(log)-manifestHeaderBytes)))
	}
	for whole, n := record(log), 0; n <= len(whole); n++ {
		want := maps.Clone(sampleModel)
		if n == len(whole) {
			want["new"] = []string{"x"}
		}
		if got, err := openAndRead(files.with(manifestName, log+whole[:n]).write(vfs.NewMem(), "data")); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("with %d bytes of a record: got %q and %v", n, got, err)
		}
	}
	log += strings.Replace(record(log), "new", "NEW", 1)
	wantRefused(t, "a good record after a bad one", files.with(manifestName, log+record(log)), manifestName)
}

func TestALaterVersionIsRefusedByName(t *testing.T) {
	files := sample()
	for _, name := range []string{manifestName, "00000001.data"} {
		later := slices.Replace([]byte(files[name]), 8, 9, version+1)
		if message := wantRefused(t, name, files.with(name, string(later)), name); !strings.Contains(message, "format version 2") {
			t.Errorf("got %s", message)
		}
	}
}

func TestSomebodyElsesFolderIsLeftAlone(t *testing.T) {
	for _, files := range []folder{{"notes.txt": "mine"}, {manifestName: "lib/Module.pm\n"}} {
		fsys := files.write(vfs.NewMem(), "data")
		if _, err := Open(fsys, "data"); err == nil || !strings.Contains(err.Error(), "data folder") {
			t.Errorf("got %v", err)
		}
		if !maps.Equal(readFolder(fsys, "data"), files) || must(fsys.Stat("data")).Mode().Perm() != 0o755 {
			t.Error("the folder was changed")
		}
	}
}
