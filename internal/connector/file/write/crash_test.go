package write

import (
	"math/rand/v2"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"stsql/internal/diag"
	"stsql/internal/format/binaryfile"
	"stsql/internal/vfs"
)

const totalRows, partRows = 20, 4

// run goes on from the last commit. Like a job, it writes further rows while a Part is stored, and
// tries a failed Publish again.
func (j *job) run() error {
	if err := j.open(); err != nil {
		return err
	}
	at := j.committed()
	if err := j.write(at, min(at+1, totalRows)); err != nil {
		return err
	}
	for ; at < totalRows; at += partRows {
		if err := j.write(at+1, at+partRows); err != nil {
			return err
		}
		j.clock.Advance(time.Second)
		end := at + partRows
		part, err := j.writer.Prepare(end == totalRows)
		if err != nil {
			return err
		}
		if err := j.write(end, min(end+1, totalRows)); err != nil {
			return err
		}
		if err := j.commit(part, end); err != nil {
			return err
		}
		if part.Publish(j.Context()) != nil {
			if err := part.Publish(j.Context()); err != nil {
				return err
			}
		}
	}
	return nil
}

// check compares each partition with the committed rows, of which it may show only the first unless it is to be whole.
func (j *job) check(whole bool) {
	j.Helper()
	got, want := map[string]string{}, map[string]string{}
	for n := range j.committed() {
		folder := "out"
		if j.sink.PartitionBy != nil {
			folder = filepath.Join("out", []string{"k=0", "k=1"}[n%2])
		}
		want[folder] += line(n)
	}
	visible, hidden := j.files("out")
	for _, path := range visible {
		text := j.content(path)
		if j.sink.Binary != nil {
			text = asCSV(j.sink.Binary, text)
		}
		if j.sink.OneFile && !whole {
			// A write may be torn, and a power cut may leave holes in it.
			text, _, _ = strings.Cut(text, "\x00")
			text += "n,k\n"[min(len(text), 4):]
		}
		rows, hasHeader := strings.CutPrefix(text, "n,k\n")
		if got[filepath.Dir(path)] += rows; !hasHeader || !j.sink.OneFile && !strings.HasSuffix(rows, "\n") {
			j.Fatalf("%s has %q", path, text)
		}
	}
	for _, folder := range []string{"out", filepath.Join("out", "k=0"), filepath.Join("out", "k=1")} {
		if !strings.HasPrefix(want[folder], got[folder]) || whole && got[folder] != want[folder] {
			j.Fatalf("%s shows %q of the committed %q", folder, got[folder], want[folder])
		}
	}
	if whole && (len(hidden) > 0 || j.committed() != totalRows) {
		j.Fatalf("%v is left after %d rows", hidden, j.committed())
	}
}

func TestFaultAtEveryOperation(t *testing.T) {
	for name, test := range map[string]struct {
		path   string
		layout Layout
	}{
		"folder":      {"out", Layout{}},
		"by size":     {"out", Layout{RollSize: 30}},
		"small files": {"out", Layout{RollSize: 10}},
		"partitioned": {"out", Layout{RollInterval: 2 * time.Second, PartitionBy: []string{"k"}}},
		"one file":    {"out/all.csv", Layout{}},
		"avro":        {"out", Layout{RollInterval: 2 * time.Second}},
		"parquet":     {"out", Layout{}},
	} {
		for _, fault := range []string{"full disk", "kill", "power cut", "full disk and power cut"} {
			t.Run(name+"/"+fault, func(t *testing.T) {
				for at, struck := 0, true; struck; at++ {
					for seed := range uint64(2) {
						j := newJob(t, test.path, test.layout)
						if j.sink.Binary = binaryfile.Named(name); j.sink.Binary != nil {
							j.sink.Suffix = name
						}
						struck = j.survive(fault, at, rand.New(rand.NewPCG(seed, uint64(at))))
					}
					if !struck && at < 30 {
						t.Fatalf("there were only %d operations", at)
					}
				}
			})
		}
	}
}

// survive has a fault strike at one operation, and then again during the recovery. It reports whether there were so many.
func (j *job) survive(fault string, at int, random *rand.Rand) (struck bool) {
	for _, left := range []int{at, random.IntN(12)} {
		var after *vfs.Mem
		j.fs.Inject(func(op vfs.Op) error {
			if (op.Kind == vfs.OpRemove || op.Kind == vfs.OpRename) && j.fs.IsOpen(op.Name) {
				j.Errorf("Windows would refuse %v", op)
			}
			if left--; left != -1 {
				return nil
			}
			switch struck = true; fault {
			case "kill":
				after = j.fs.Crash(nil)
			case "power cut":
				after = j.fs.Crash(random)
			}
			return syscall.ENOSPC
		})
		if err := j.run(); err != nil && !diag.IsPassing(err) {
			j.Fatalf("at operation %d: %v", at, err)
		}
		j.close()
		if j.fs.Inject(nil); fault == "full disk and power cut" {
			after = j.fs.Crash(random)
		}
		if after != nil {
			j.boot(after)
		}
		if j.check(false); !struck {
			return false
		}
	}
	if err := j.run(); err != nil {
		j.Fatalf("after a fault at operation %d: %v", at, err)
	}
	j.close()
	j.check(true)
	return true
}
