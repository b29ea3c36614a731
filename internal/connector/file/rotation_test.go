package file

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestRotationByRename(t *testing.T) {
	for _, path := range []string{"x", "x*"} {
		f := follow(t, optionMap{"path": path}, "x", "a\n1\n")
		f.expect("x:2:1")
		old := f.writer("x")
		must(old.WriteString("2\n"))
		f.rename("x", "x.1")
		f.append("x", "b,a\n0,3\n")
		f.expect("x:3:2 x:2:3")
		f.clock.Advance(grace - time.Second)
		must(old.WriteString("4\n5"))
		f.check(old.Close())
		f.expect("x:4:4")
		f.clock.Advance(grace - time.Second)
		f.expect("")
		f.expectSplits("x x")
		f.clock.Advance(time.Second)
		f.expect("x:5:5")
		f.rename("x.1", "x.2")
		f.clock.Advance(time.Hour)
		f.expect("")
		f.expectSplits("x")
	}
}

func TestRenamedFileThatGrowsAgain(t *testing.T) {
	f := follow(t, optionMap{"path": "."}, "x", "a\n1\n")
	f.rename("x", "y")
	f.expect("x:2:1")
	f.clock.Advance(grace)
	f.expect("")
	f.expectSplits("")
	f.append("y", "2\n")
	if got := fmt.Sprint(f.await(1)); got != "[y:3:2]" {
		t.Errorf("got %s", got)
	}
}

func TestRotatedFileWithoutRows(t *testing.T) {
	for _, content := range []string{"", "a", "a\n"} {
		f := follow(t, optionMap{"path": "."}, "x", content)
		f.rename("x", "y")
		f.expect("")
		f.clock.Advance(grace)
		f.expect("")
		f.expect("")
		f.expectSplits("")
	}
}

func TestRotationByDeletion(t *testing.T) {
	f := follow(t, optionMap{"path": "x"}, "x", "a\n1\n")
	f.expect("x:2:1")
	f.append("x", "2\n")
	f.remove("x")
	f.append("x", "a\n1\n2\n")
	f.expect("x:3:2 x:2:1 x:3:2")
	f.clock.Advance(grace)
	f.expect("")
	f.expectSplits("x")
}

func TestTruncation(t *testing.T) {
	long := "a\n" + strings.Repeat("0\n", 2*headAfterLine)
	for _, test := range []struct{ before, after string }{
		{"a\n1\n2\n", "a\n1\n"},
		{"a\n1\n", "a\n2\n"},
		{"a\n1\n", "b,a\n0,2\n0,3\n"},
		{long + "1\n", long + "2\n3\n"},
	} {
		f := follow(t, optionMap{"path": "x"}, "x", test.before)
		f.readNow()
		f.overwrite("x", test.after)
		if rows := f.read(true); len(rows) > 0 || !f.listingWoken.Load() {
			t.Errorf("before the listing was asked, got %d rows or no call for it", len(rows))
		}
		f.expectSplits("x")
		f.expect(strings.Join(follow(t, optionMap{"path": "x"}, "x", test.after).readNow(), " "))
		f.expectSplits("x")
	}
}

func TestRotationByCopy(t *testing.T) {
	for _, path := range []string{"x", "x*"} {
		f := follow(t, optionMap{"path": path}, "x", "a\n1\n")
		f.expect("x:2:1")
		for _, part := range []string{"", "a", "\n1\n"} {
			f.append("x.1", part)
			f.expect("")
		}
		f.append("x", "2\n")
		f.append("x.1", "2\n")
		f.overwrite("x", "a\n3\n")
		if got := fmt.Sprint(slices.Sorted(slices.Values(f.readNow()))); got != "[x.1:3:2 x:2:3]" {
			t.Fatalf("%s: got %s", path, got)
		}

		// This time more has been read than the copy has.
		f.rename("x.1", "x.2")
		f.append("x.1", f.content("x"))
		f.append("x", "4\n")
		f.expect("x:3:4")
		f.overwrite("x", "")
		f.expect("")
		f.clock.Advance(grace)
		f.expect("")
		f.expectSplits("x")
	}
}

func TestPeekLosesNothing(t *testing.T) {
	f := follow(t, optionMap{"path": "."}, "x", "a\n1\n", "y", "a\n2\n", "z", "a\n3\n")
	f.remove("x")
	must(0, f.listing.(*follower).survey())
	f.clock.Advance(grace)
	f.list()
	f.remove("y")
	f.append("z.1", f.content("z"))
	f.overwrite("z", "")
	f.expect("x:2:1 y:2:2 z.1:2:3")
}

func TestFilesThatAreNoCopies(t *testing.T) {
	header := strings.Repeat("b", 5000) + ",a\n"
	f := follow(t, optionMap{"path": "*.csv"}, "x.csv", header+"0,1\n", "all", header+"0,1\n0,9\n")
	f.expect("x.csv:2:1")
	f.append("y.csv", header)
	f.expect("")
	f.append("y.csv", "0,2\n")
	f.expect("y.csv:2:2")
	f.append("z.csv", f.content("y.csv"))
	f.overwrite("x.csv", "")
	f.expect("")
	f.clock.Advance(grace)
	f.expect("z.csv:2:2")
}

func compress(text string) string {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	must(w.Write([]byte(text)))
	must(0, w.Close())
	return compressed.String()
}

func TestCompressedCopy(t *testing.T) {
	f := follow(t, optionMap{"path": "x*"}, "x", "a\n1\n")
	f.expect("x:2:1")
	f.append("x", "2\n")
	f.rename("x", "x.1")
	f.expect("x:3:2")
	for _, c := range []byte(compress("a\n1\n2\n")) {
		f.append("x.1.gz", string([]byte{c}))
		f.expect("")
	}
	f.remove("x.1")
	f.expect("")
	f.clock.Advance(time.Hour)
	f.expect("")
	f.rename("x.1.gz", "x.2.gz")
	f.expect("")
	f.expectSplits("")

	f.append("x.other.gz", compress("a\n7\n"))
	f.list()
	_, _, err := f.splits[0].cursor.Next()
	wantError(t, err, "since it is compressed with gzip")
}

// A writer rotates in every way, and is looked at now and then. Each row has to come once.
func TestRandomRotation(t *testing.T) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 9))
		f := follow(t, optionMap{"path": pick(r, "x", "x*")}, "x", "a\n")
		var got []string
		written := 0
		write := func() {
			f.append("x", fmt.Sprintln(written))
			written++
		}
		for round := range 12 {
			// A content that was never seen cannot be traced.
			write()
			got = append(got, f.readNow()...)
			for range r.IntN(4) {
				if write(); r.IntN(3) == 0 {
					got = append(got, f.readNow()...)
				}
			}
			switch old := fmt.Sprint("x.", round); r.IntN(3) {
			case 0:
				f.rename("x", old)
			case 1:
				f.remove("x")
			case 2:
				if f.append(old, f.content("x")); r.IntN(2) == 0 {
					got = append(got, f.readNow()...)
				}
			}
			f.overwrite("x", "a\n")
			got = append(got, f.readNow()...)
			f.clock.Advance(time.Duration(r.IntN(3)) * grace / 2)
		}
		f.clock.Advance(grace)
		checkEachOnce(t, append(got, f.readNow()...), written)
		f.expectSplits("x")
	}
}

func TestRotationWhileReading(t *testing.T) {
	const rows = 3000
	f, done := follow(t, optionMap{"path": "x*"}), make(chan struct{})
	go func() {
		defer close(done)
		for i := range rows {
			if f.append("x", fmt.Sprintf("{\"a\":%d}\n", i)); i%100 == 99 {
				f.rename("x", fmt.Sprint("x.", i))
			}
		}
	}()
	got := f.await(rows)
	<-done
	got = append(got, f.readNow()...)
	f.clock.Advance(grace)
	checkEachOnce(t, append(got, f.readNow()...), rows)
}

func checkEachOnce(t *testing.T, rows []string, n int) {
	t.Helper()
	counts := map[string]int{}
	for _, r := range rows {
		counts[r[strings.LastIndex(r, ":")+1:]]++
	}
	for i := range n {
		if count := counts[fmt.Sprint(i)]; count != 1 || len(counts) > n {
			t.Fatalf("row %d came %d times, among %d of %d", i, count, len(counts), n)
		}
	}
}
