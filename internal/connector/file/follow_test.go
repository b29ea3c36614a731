package file

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestFollowWaitsForWholeRecords(t *testing.T) {
	f := follow(t, optionMap{"path": "x", "delimiter": ";"}, "x", "\xEF\xBB")
	f.expect("")
	for _, step := range [][2]string{
		{"\xBF\n\"b\n", ""}, {"\";a", ""}, {"\n", ""}, {"0;1\n0;2", "x:4:1"}, {"2\n0;\"3\n", "x:5:22"}, {"\"", ""}, {"\"4\"\r", ""},
		{"\n0;5\n", "x:6:3\n\"4 x:8:5"},
	} {
		f.append("x", step[0])
		f.expect(step[1])
	}
	f.clock.Advance(time.Hour)
	f.expect("")
	f.expectSplits("x")
}

// However a file's bytes arrive, following gives the rows that reading the finished file does.
func TestFollowAgainstFinishedFile(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for round := range 60 {
		content, parts := "a;b\n", []string{"1;2\n", "\"x\n\"\"\";y\r\n", "\n", "bad\n", strings.Repeat("z", 9000) + ";\n"}
		if round%2 == 0 {
			content, parts = "{}\n", []string{"{\"a\":1}\n", "{\"a\":\"\\n\"}\r\n", "\n", "bad\n", "{\"a\":\"" + strings.Repeat("z", 9000) + "\"}\n"}
		}
		for range 30 {
			content += pick(r, parts...)
		}
		// The rows that are wanted are those after the last whole record of the start.
		start, given, skipped := r.IntN(len(content)), optionMap{"path": "x"}, 0
		if round%3 == 0 {
			given["start"], skipped = "latest", len(follow(t, optionMap{"path": "x"}, "x", content[:start]).readNow())
		}
		want := follow(t, optionMap{"path": "x"}, "x", content).readNow()[skipped:]
		f := follow(t, given, "x", content[:start])
		var got []string
		for rest := content[start:]; rest != ""; {
			n := 1 + r.IntN(min(len(rest), 1<<r.IntN(16)))
			f.append("x", rest[:n])
			got, rest = append(got, f.readNow()...), rest[n:]
		}
		finished := must(readAll(must(New(optionMap{"path": "x"}, f.dir)), requestOf("a VARCHAR")))
		if fmt.Sprint(got) != fmt.Sprint(want) || len(finished) != skipped+len(got) {
			t.Fatalf("round %d: got %d rows after %d, want %d of %d", round, len(got), skipped, len(want), len(finished))
		}
	}
}

func TestStartLatest(t *testing.T) {
	f := follow(t, optionMap{"path": ".", "start": "latest"}, "x.csv", "b,a\n0,\"1\n\"\n0,\"2\n", "y.csv", "a\n1\n", "old.gz", gzipMagic)
	f.append("z.csv", "a\n7\n")
	f.overwrite("y.csv", "a\n8\n9\n")
	f.expect("y.csv:2:8 y.csv:3:9 z.csv:2:7")
	f.append("x.csv", "3\"\n0,4\n")
	f.expect("x.csv:4:2\n3 x.csv:6:4")
}

func TestFollowedStreamWithoutFollowing(t *testing.T) {
	dir := folder(t, "a.csv", "a\n1\n2x", "b.csv", "a", "c.csv", "")
	source := must(New(optionMap{"path": ".", "follow": "true", "start": "latest"}, dir))
	if got := showFields(must(source.Infer(nil))); got != "a BIGINT" || !source.Endless() {
		t.Errorf("inferred %s, and Endless is %v", got, source.Endless())
	}
	request := requestOf("a VARCHAR")
	if got := showRows(must(readAll(source, request))); got != "2: 1" {
		t.Errorf("got %q", got)
	}
	request.Follow = true
	if got := showRows(must(readAll(must(New(optionMap{"path": "."}, dir)), request))); got != "2: 1\n3: 2x" {
		t.Errorf("without the option, got %q", got)
	}
	_, err := must(New(optionMap{"path": "missing", "follow": "true"}, dir)).Infer(nil)
	wantError(t, err, "to wait for a file, declare")
}

func TestFollowWakes(t *testing.T) {
	for _, path := range []string{"logs/day/x.csv", "logs", "logs/*/*.csv"} {
		f := follow(t, optionMap{"path": path})
		f.expect("")
		for _, step := range []struct {
			change func()
			want   string
		}{
			{func() { f.append("logs/day/x.csv", "a\n1\n") }, "2:1"},
			{func() { f.append("logs/day/x.csv", "2\n") }, "3:2"},
			{func() { f.overwrite("logs/day/x.csv", "a\n3\n") }, "2:3"},
			{func() { f.remove("logs"); f.append("logs/day/x.csv", "a\n4\n") }, "2:4"},
			{func() { f.append("logs/day/x.csv", "5\n6") }, "3:5"},
			{func() { f.remove("logs"); f.expect(""); f.clock.Advance(grace) }, "4:6"},
		} {
			step.change()
			if got := fmt.Sprint(f.await(1)); got != "[logs/day/x.csv:"+step.want+"]" {
				t.Fatalf("%s: got %s, want %s", path, got, step.want)
			}
		}
	}
}

func TestFollowManyFiles(t *testing.T) {
	var files []string
	for i := range 5 * maxHandles {
		files = append(files, fmt.Sprintf("%d.csv", i), fmt.Sprintf("a\n%d\n", i))
	}
	f := follow(t, optionMap{"path": "*.csv"}, files...)
	state := f.listing.(*follower)
	if rows := f.readNow(); len(rows) != 5*maxHandles || len(state.open) > maxHandles {
		t.Fatalf("got %d rows, with %d files open", len(rows), len(state.open))
	}
	f.append("7.csv", "x\n")
	surveys := f.surveys
	if f.await(1); f.surveys > surveys {
		t.Error("an append woke the listing")
	}

	// Files are found again by their identity, whether or not they were open.
	for i := range 5 * maxHandles {
		f.append(files[2*i], "y\n")
		f.rename(files[2*i], files[2*i]+".old")
	}
	if rows := f.readNow(); len(rows) != 5*maxHandles {
		t.Fatalf("got %d rows after renaming", len(rows))
	}
	for _, wait := range []time.Duration{grace, 0, 2 * memory} {
		f.clock.Advance(wait)
		f.expect("")
	}
	if len(f.splits)+len(state.open)+len(state.tails) > 0 {
		t.Errorf("%d splits, %d handles and %d tails are left", len(f.splits), len(state.open), len(state.tails))
	}
}
