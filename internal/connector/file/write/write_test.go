package write

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/vfs"
)

func TestRolling(t *testing.T) {
	j := newJob(t, "out", Layout{RollSize: 16, RollInterval: time.Minute})
	must(0, j.open())
	j.step(0, 4, false)
	j.expect("0 1 2")
	j.clock.Advance(time.Minute - 1)
	must(0, j.open())
	j.step(4, 5, false)
	j.expect("0 1 2")
	if some, _, alarm := j.writer.Waiting(); some || !alarm.Equal(time.Unix(60, 0)) {
		t.Errorf("got %v and the alarm %v", some, alarm)
	}
	j.clock.Advance(1)
	if some, _, _ := j.writer.Waiting(); !some {
		t.Error("nothing waits when a file is due")
	}
	j.step(5, 5, false)
	j.expect("0 1 2|3 4")
	if some, _, alarm := j.writer.Waiting(); some || !alarm.IsZero() {
		t.Errorf("got %v and the alarm %v", some, alarm)
	}
	j.step(5, 6, false)
	j.step(6, 6, true)
	j.expect("0 1 2|3 4|5")
}

func TestDraftStaysCutBack(t *testing.T) {
	for seed := range uint64(20) {
		j := newJob(t, "out", Layout{RollSize: 1000})
		must(0, j.open())
		j.step(0, 2, false)
		must(0, j.write(2, 4))
		must(0, must(j.writer.Prepare(false)).Store(j.request.Store.Begin()))
		must(0, j.open())
		j.step(2, 2, true)
		j.boot(j.fs.Crash(rand.New(rand.NewPCG(seed, 0))))
		j.expect("0 1")
	}
}

func TestChangedColumnsFinishTheDraft(t *testing.T) {
	j := newJob(t, "out", Layout{RollSize: 1000})
	must(0, j.open())
	j.step(0, 2, false)
	j.request.Fields[1].Name = "other"
	must(0, j.open())
	j.step(2, 3, false)
	j.expect("0 1")
}

func TestSuccessiveWritersSortInOrder(t *testing.T) {
	for path, want := range map[string]string{"out": "0|1|2|3|4", "out/all.csv": "0 1 2 3 4"} {
		first := newJob(t, path, Layout{})
		for n := range 5 {
			j := first.another(fmt.Sprint("insert", n))
			must(0, j.open())
			j.step(n, n+1, true)
			j.close()
		}
		first.expect(want)
	}
}

func TestOthersDraftsAreLeftAlone(t *testing.T) {
	j := newJob(t, "out", Layout{RollSize: 1000})
	must(0, j.open())
	j.step(0, 1, false)
	other := j.another("second")
	must(0, other.open())
	other.step(5, 6, true)
	other.close()
	j.step(1, 2, true)
	j.expect("0 1|5")
}

func TestEarlierWriterIsFenced(t *testing.T) {
	j := newJob(t, "out", Layout{RollSize: 1000})
	must(0, j.open())
	j.step(0, 1, false)
	earlier := *j
	j.writer = nil
	must(0, j.open())
	j.step(1, 2, false)
	must(0, earlier.write(7, 8))
	_, err := earlier.writer.Prepare(true)
	wantError(t, err, "taken over")
	earlier.close()
	j.step(2, 3, true)
	j.expect("0 1 2")
}

func TestConsumerTakesFiles(t *testing.T) {
	for _, path := range []string{"out", "out/all.csv"} {
		j := newJob(t, path, Layout{})
		take := func() {
			visible, _ := j.files("out")
			must(0, j.fs.Remove(visible[0]))
		}
		must(0, j.open())
		j.step(0, 2, false)
		take()
		must(0, j.open())
		j.step(2, 4, false)
		j.expect("2 3")

		take()
		must(0, j.write(4, 5))
		must(0, j.commit(must(j.writer.Prepare(false)), 5))
		j.boot(j.fs.Crash(nil))
		must(0, j.open())
		j.expect("4")

		must(0, j.write(5, 6))
		part := must(j.writer.Prepare(false))
		must(0, j.commit(part, 6))
		take()
		must(0, part.Publish(t.Context()))
		must(0, j.open())
		j.expect("5")
	}
}

func TestRemovedDraftIsAnError(t *testing.T) {
	j := newJob(t, "out", Layout{RollSize: 1000})
	must(0, j.open())
	j.step(0, 1, false)
	_, hidden := j.files("out")
	must(0, j.fs.Remove(hidden[0]))
	must(0, j.write(1, 2))
	_, err := j.writer.Prepare(false)
	wantError(t, err, "has been removed")
	wantError(t, j.open(), "has been removed")
}

func TestRemovedDraftDoesNotPassForPublished(t *testing.T) {
	for name, final := range map[string]bool{"when it is due": false, "at the end": true} {
		t.Run(name, func(t *testing.T) {
			j := newJob(t, "out", Layout{RollInterval: time.Minute})
			must(0, j.open())
			j.step(0, 1, false)
			_, hidden := j.files("out")
			must(0, j.fs.Remove(hidden[0]))
			if !final {
				j.clock.Advance(time.Minute)
			}
			wantError(t, j.commit(must(j.writer.Prepare(final)), 1), "has been removed")
		})
	}
}

func TestDraftRemovedWhileOpenIsAnError(t *testing.T) {
	j := newJob(t, "out", Layout{RollSize: 1000})
	must(0, j.open())
	must(0, j.write(0, 1))
	part := must(j.writer.Prepare(false))
	_, hidden := j.files("out")
	must(0, j.fs.Remove(hidden[0]))
	wantError(t, j.commit(part, 1), "has been removed")
}

func TestCloseLeavesNoDraftOpen(t *testing.T) {
	j := newJob(t, "out", Layout{RollSize: 1 << 30})
	handles := j.fs.Handles()
	must(0, j.open())
	must(0, j.write(0, 1))
	must(j.writer.Prepare(false))
	must(0, j.write(1, draftBuffer/4))
	if j.close(); j.fs.Handles() != handles {
		t.Errorf("%d files are open, want %d", j.fs.Handles(), handles)
	}
}

func TestPartitionOnAnotherFileSystemIsALastingFault(t *testing.T) {
	j := newJob(t, "out", Layout{PartitionBy: []string{"k"}})
	must(0, j.open())
	must(0, j.write(0, 1))
	part := must(j.writer.Prepare(true))
	must(0, j.commit(part, 1))
	j.fs.Inject(func(op vfs.Op) error { return map[vfs.OpKind]error{vfs.OpRename: syscall.EXDEV}[op.Kind] })
	err := part.Publish(t.Context())
	if wantError(t, err, "another file system"); diag.IsPassing(err) {
		t.Error("it would be tried again for ever")
	}
	j.fs.Inject(nil)
	must(0, j.open())
	j.expect("0")
}

func TestOneFileRefusesOthers(t *testing.T) {
	const path = "out/all.csv"
	for _, content := range []string{"n,k\n0,0\n9,1\n", "n,k\n8,0\n", "n,k\n"} {
		for _, committed := range []bool{false, true} {
			j := newJob(t, path, Layout{})
			must(0, j.open())
			wantError(t, j.another("second").open(), "another job or statement is writing")
			j.step(0, 1, false)
			must(0, j.write(1, 2))
			part := must(j.writer.Prepare(false))
			if committed {
				must(0, j.commit(part, 2))
			}
			must(0, vfs.WriteFile(j.fs, path, []byte(content), 0o600))
			if committed {
				wantError(t, part.Publish(t.Context()), "something else has changed it")
			} else {
				wantError(t, j.commit(part, 2), "something else has changed it")
			}
			wantError(t, j.open(), "something else has changed it")
			if j.content(path) != content {
				t.Errorf("the file now has %q", j.content(path))
			}

			must(0, j.fs.Remove(path))
			if committed {
				wantError(t, j.open(), "cannot tell whether the last rows were written")
			}
			must(0, vfs.WriteFile(j.fs, path, nil, 0o600))
			must(0, j.open())
			j.step(j.committed(), 3, true)
			j.expect("1 2")
		}
	}
}

func TestAppendingToAnExistingFile(t *testing.T) {
	j := newJob(t, "all.csv", Layout{})
	must(0, vfs.WriteFile(j.fs, "all.csv", []byte("k,n\n"), 0o600))
	wantError(t, j.open(), "its header is 'k,n'")
	must(0, vfs.WriteFile(j.fs, "all.csv", []byte("\uFEFFN, k\r\n0,0"), 0o600))
	must(0, j.open())
	j.step(1, 2, true)
	if got := j.content("all.csv"); got != "\uFEFFN, k\r\n0,0\n1,1\n" {
		t.Errorf("got %q", got)
	}
}

func TestManyPartitionsStayBounded(t *testing.T) {
	const partitions = maxUnfinished + 50
	j := newJob(t, "out", Layout{RollInterval: time.Hour, PartitionBy: []string{"N"}})
	j.request.Fields[1].Name = strings.Repeat("k", 2*allBuffers/partitions)
	must(0, j.open())
	handles := j.fs.Handles()
	j.fs.Inject(func(vfs.Op) error {
		if j.fs.Handles() > handles+maxHandles+1 {
			return os.ErrInvalid
		}
		return nil
	})
	must(0, j.write(0, partitions))
	if w := j.writer.(*writer); w.buffered > allBuffers {
		t.Errorf("%d bytes are buffered", w.buffered)
	}
	j.step(0, 0, false)
	if visible, hidden := j.files("out"); len(hidden) != maxUnfinished || len(visible) != 50 || filepath.Base(filepath.Dir(visible[0])) != "n=0" {
		t.Errorf("%d files are published and %d are not", len(visible), len(hidden))
	}
}

func TestPartitionFolders(t *testing.T) {
	long := strings.Repeat("é", 200)
	values := []string{"Oslo", "", "../../x", "..", "a=b%", "\x00\x1b\xff*", "São Paulo ", long + "1", long + "2"}
	b := column.NewBatch([]column.Type{column.Varchar})
	for _, value := range values {
		b.Columns[0].AppendText([]byte(value))
	}
	b.Columns[0].AppendNulls(1)
	b.Rows = len(values) + 1
	var got []string
	for _, p := range must(newPartitions([]string{"_c"}, []column.Field{{Name: "_c", Type: column.Varchar}}, time.UTC)).of(b) {
		got = append(got, strings.TrimPrefix(p.folder, "%5Fc="))
	}
	if want := "Oslo||..%2F..%2Fx|.%2E|a%3Db%25|%00%1B%FF%2A|São Paulo%20"; strings.Join(got[:7], "|") != want || got[9] != nullValue {
		t.Errorf("got %q", got)
	}
	if got[7] == got[8] || len(got[7]) > maxNameBytes || !strings.HasPrefix(got[7], "éé") {
		t.Errorf("got %q", got[7:9])
	}
}
