package file

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"stsql/internal/connector"
)

func (f *following) expectInAnyOrder(want string) {
	f.Helper()
	if got := strings.Join(slices.Sorted(slices.Values(f.readNow())), " "); got != want {
		f.Fatalf("got the rows %q, want %q", got, want)
	}
}

// copyFolder gives every file a new inode and new times, as restoring a backup may.
func (f *following) copyFolder() {
	aside := filepath.Join(f.TempDir(), "aside")
	f.check(os.Rename(f.dir, aside))
	f.check(os.CopyFS(f.dir, os.DirFS(aside)))
}

func TestChangesWhileDown(t *testing.T) {
	rename := func(f *following) { f.rename("x", "x.1"); f.append("x", "b,a\n0,3\n") }
	truncate := func(f *following) { f.append("x.1", f.content("x")); f.overwrite("x", "b,a\n0,3\n") }
	for name, test := range map[string]struct {
		change func(*following)
		want   string
	}{
		"append":              {func(*following) {}, "x:3:2"},
		"rename":              {rename, "x:2:3 x:3:2"},
		"copy and truncate":   {truncate, "x.1:3:2 x:2:3"},
		"replace":             {func(f *following) { f.remove("x"); f.append("x", "a\n7\n8\n") }, "x:2:7 x:3:8"},
		"delete":              {func(f *following) { f.remove("x") }, ""},
		"restore":             {(*following).copyFolder, "x:3:2"},
		"rename, and restore": {func(f *following) { rename(f); f.copyFolder() }, "x.1:3:2 x:2:3"},
	} {
		for _, path := range []string{"x", "x*"} {
			t.Run(name, func(t *testing.T) {
				f := follow(t, optionMap{"path": path}, "x", "a\n1\n")
				f.expect("x:2:1")
				f.restart(func() { f.append("x", "2\n"); test.change(f) })
				f.expectInAnyOrder(test.want)
				for range 3 {
					f.restart(func() { f.clock.Advance(memory) })
					f.expect("")
				}
			})
		}
	}
}

func TestRotationsWhileDown(t *testing.T) {
	for _, rotate := range []func(f *following, from, to string){
		(*following).rename,
		func(f *following, from, to string) { f.append(to, f.content(from)) },
	} {
		f := follow(t, optionMap{"path": "x"}, "x", "a\n1\n", "x.9", "a\n0\n")
		age := func(name string, hours time.Duration) {
			f.check(os.Chtimes(f.path(name), time.Time{}, time.Now().Add(-hours*time.Hour)))
		}
		age("x.9", 9)
		f.expect("x:2:1")
		f.restart(func() {
			f.append("x", "2\n")
			rotate(f, "x", "x.2")
			age("x.2", 2)
			f.overwrite("x", "a\n3\n")
			rotate(f, "x", "x.1")
			f.overwrite("x", "a\n4\n")
			f.append("x.notes", "a\n5\n")
		})
		var values []string
		for _, r := range f.readNow() {
			values = append(values, r[len(r)-1:])
		}
		if slices.Sort(values); fmt.Sprint(values) != "[2 3 4]" {
			t.Errorf("got %v", values)
		}
		f.restart(func() {})
		f.expect("")
	}
}

func TestLatestIsResolvedOnce(t *testing.T) {
	f := follow(t, optionMap{"path": ".", "start": "latest"}, "x", "a\n1\n2")
	f.restart(func() { f.append("x", "2\n3\n"); f.append("y", "a\n4\n") })
	f.expect("x:3:22 x:4:3 y:2:4")
}

func TestGoneRowsAreABadRow(t *testing.T) {
	f := follow(t, optionMap{"path": "."}, "x", "a\n1\n", "y", "a\n5\n", "z", "a\n")
	f.expect("x:2:1 y:2:5")
	f.append("x", "2\n")
	f.append("y", "6\n")
	f.list()
	f.overwrite("y", "")
	f.restart(func() { f.remove("x"); f.remove("z") })
	f.restart(func() {})
	f.list()
	b, _, _ := f.splits[0].cursor.Next()
	wantError(t, decode(b, f.request.Fields)[0].fault, "with 2 bytes still unread")
	f.expect("x:3:bad y:3:bad")
	f.restart(func() {})
	f.expect("")

	f.append("y", "a\n7\n")
	f.list()
	f.overwrite("y", "")
	f.expect("y:1:bad")
}

func TestCopiesAcrossRestarts(t *testing.T) {
	f := follow(t, optionMap{"path": "x*"}, "x", "a\n1\n")
	f.expect("x:2:1")
	f.append("x.1", f.content("x"))
	f.append("x", "2\n")
	f.expect("x:3:2")
	f.restart(func() { f.overwrite("x", "a\n3\n") })
	f.expect("x:2:3")
	f.restart(func() { f.clock.Advance(grace) })
	f.expect("")
	f.restart(func() { f.append("x.2.gz", compress(f.content("x"))); f.remove("x") })
	f.expect("")
	f.restart(func() { f.clock.Advance(time.Hour) })
	f.expect("")
	f.expectSplits("")
}

func TestSavedFormForgetsFiles(t *testing.T) {
	f := follow(t, optionMap{"path": "."}, "keep\xff", "a\n1\n")
	for i := range 20 {
		f.append("x", fmt.Sprintf("a\n%d\n", i+100))
		f.readNow()
		f.restart(func() { f.remove("x") })
		f.expect("")
	}
	f.clock.Advance(2 * memory)
	f.save()
	if saved := must(decodeScan(f.request.Resume, "", true)); len(saved.Files) != 1 || saved.Files[0].Name != "keep\xff" {
		t.Errorf("saved %s", f.request.Resume)
	}
}

// A writer rotates in every way while the reader runs, reads ahead and is restarted.
func TestRandomRestarts(t *testing.T) {
	for seed := range uint64(25) {
		r := rand.New(rand.NewPCG(seed, 11))
		f := follow(t, optionMap{"path": pick(r, "x", "x*")}, "x", "a\n")
		f.request.BatchRows = 1 + r.IntN(3)
		var got []string
		written := 0
		write := func() {
			f.append("x", fmt.Sprintln(written))
			written++
		}
		read := func() { got = append(got, f.readNow()...) }
		// readAhead reads rows that are never processed.
		readAhead := func() {
			for range 2 {
				f.list()
				for _, s := range f.splits {
					for range r.IntN(4) {
						b, _, err := s.cursor.Next()
						f.check(err)
						decode(b, f.request.Fields)
					}
				}
			}
		}
		for round := range 8 {
			write()
			read()
			rotate := func() {
				for range r.IntN(4) {
					write()
				}
				if old := fmt.Sprint("x.", round); r.IntN(2) == 0 {
					f.rename("x", old)
				} else {
					f.append(old, f.content("x"))
				}
				f.overwrite("x", "a\n")
			}
			switch r.IntN(4) {
			case 0:
				f.restart(rotate)
			case 1:
				f.restart(func() { write(); f.copyFolder() })
				rotate()
			default:
				write()
				readAhead()
				rotate()
				f.list()
				f.clock.Advance(time.Duration(r.IntN(2)) * grace)
				for range 1 + r.IntN(2) {
					readAhead()
					f.restart(func() {})
				}
			}
			read()
			f.clock.Advance(time.Duration(r.IntN(3)) * grace / 2)
		}
		f.clock.Advance(grace)
		read()
		t.Log("seed", seed)
		checkEachOnce(t, append(got, f.readNow()...), written)
		f.expectSplits("x")
		f.stop()
	}
}

// readInterrupted reads a few blocks of some splits, saves and resumes, until all have ended.
func readInterrupted(r *rand.Rand, s *Source, request connector.Request) map[string][]row {
	rows := map[string][]row{}
	for {
		listing := must(s.List(request))
		splits, _, _ := listing.Splits()
		if len(splits) == 0 {
			return rows
		}
		places := make([]connector.Place, len(splits))
		for i, split := range splits {
			c := must(split.Open(nil))
			places[i].Split = split
			for n := r.IntN(4); n > 0 && !hasEnded(places[i]); n-- {
				b, status, err := c.Next()
				must(0, err)
				rows[split.Name()], places[i].Status = append(rows[split.Name()], decode(b, request.Fields)...), &status
			}
			c.Close()
		}
		request.Resume = must(listing.(connector.Saver).Save(places))
		listing.Close()
	}
}

func TestResumedScanEqualsUninterrupted(t *testing.T) {
	for seed := range uint64(30) {
		r := rand.New(rand.NewPCG(seed, 12))
		lines := func(header string, choices ...string) string {
			for range r.IntN(40) {
				header += pick(r, choices...) + pick(r, "\n", "\r\n", "\n\n")
			}
			return header + pick(r, "", choices[0])
		}
		dir := folder(t,
			"a.csv", lines(byteOrderMark+"b;a\n", "1;x", "2;\"y\n;z\"", "oops", "3;\"\"\"\""),
			"b.jsonl", lines("", `{"a":"x","b":1}`, `{"b":2}`, "{"),
			"c", lines("\na\tb\n", "x\t1", "\t"),
			"d.csv", "",
		)
		source, request := must(New(optionMap{"path": "."}, dir)), requestOf("a VARCHAR, b INT, _file VARCHAR, _line BIGINT")
		want := showRows(must(readAll(source, request)))
		request.BatchRows = 1 + r.IntN(5)
		rows := readInterrupted(r, source, request)
		if got := showRows(slices.Concat(rows["a.csv"], rows["b.jsonl"], rows["c"], rows["d.csv"])); got != want {
			t.Fatalf("seed %d: got\n%s\nwant\n%s", seed, got, want)
		}
	}
}

func TestResumedScanKeepsItsFiles(t *testing.T) {
	for content, wantErr := range map[string]string{"a\n1\n2\n3\n": "", "a\n1\n": "has become shorter", "a\n1\n7\n8\n": "has changed", "": "is gone"} {
		dir := folder(t, "x", "a\n1\n2\n")
		source, request := must(New(optionMap{"path": "."}, dir)), requestOf("a INT")
		listing := must(source.List(request))
		splits, _, _ := listing.Splits()
		request.Resume = must(listing.(connector.Saver).Save([]connector.Place{{Split: splits[0]}}))
		must(0, os.Rename(filepath.Join(dir, "x"), filepath.Join(dir, "new")))
		if content != "" {
			must(0, os.WriteFile(filepath.Join(dir, "x"), []byte(content), 0o600))
		}
		if rows, err := readAll(source, request); wantErr != "" {
			wantError(t, err, "cannot go on reading 'x' at line 1: the file "+wantErr)
		} else if got := showRows(rows); got != "2: 1\n3: 2" {
			t.Errorf("got %s, %v", got, err)
		}
	}
}

func TestUnusableSavedScans(t *testing.T) {
	source, request := must(New(optionMap{"path": "."}, folder(t))), requestOf("a INT")
	for saved, want := range map[string]string{`{"version":2,"files":1}`: "has version 2", `{"version":1,`: "damaged", `{"version":1,"follows":true}`: "follow has changed"} {
		request.Resume = []byte(saved)
		_, err := source.List(request)
		wantError(t, err, want)
	}
	request.Resume = nil
	if _, saves := must(must(NewStdin(nil, NewInput(strings.NewReader("")))).List(request)).(connector.Saver); saves {
		t.Error("standard input can be saved")
	}
}
