package crash

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"stsql/internal/clock"
	"stsql/internal/store"
	"stsql/internal/vfs"
)

var (
	allPoints = flag.Bool("all", false, "try a fault at every operation of the disk, and not at a sample")
	seed      = flag.Uint64("seed", 1, "picks the sample, and what a power cut forgets")
)

// reference is what the workload gives when nothing goes wrong.
type reference struct {
	script []string
	// inputs and results are those before each statement, and at the end.
	inputs, results [][]string
	written         []string
	operations      int
}

func newReference(t *testing.T) *reference {
	r, disk := &reference{script: workload()}, vfs.NewMem()
	var operations atomic.Int64
	disk.Inject(func(vfs.Op) error {
		operations.Add(1)
		return nil
	})
	s := mustOpen(t, disk, clock.NewManual(epoch), 2)
	replays := false
	for _, statement := range slices.Concat([]string{""}, r.script) {
		if s.run(statement); slices.ContainsFunc(s.warnings, func(w string) bool { return strings.Contains(w, "dropped, but") }) {
			t.Errorf("%.60s warns: %q", statement, s.warnings)
		}
		r.inputs, r.results = append(r.inputs, s.inputs()), append(r.results, s.results())
		replays = replays || slices.ContainsFunc(savedOperators(t, disk), hasInputToReplay)
	}
	r.written, r.operations = s.written(), int(operations.Load())
	if !replays {
		t.Error("no checkpoint is a base with input after it")
	}
	all := strings.Join(slices.Concat(s.results(), r.written), "\n")
	for _, part := range []string{"counts |", "paid |", "totals |", "| late", "cannot read 'none'", "city=Rome: ", "/out: 4,-"} {
		if !strings.Contains(all, part) {
			t.Errorf("the workload's results have no %q", part)
		}
	}
	r.checkEnd(s)
	return r
}

// forPoints runs a subtest for each operation of the disk, or for a sample. Jobs run at once, so
// that a number does not always stand for the same operation.
func forPoints(t *testing.T, try func(t *testing.T, r *reference, point int64, random *rand.Rand)) {
	sample := 30
	if testing.Short() {
		sample = 8
	}
	r := newReference(t)
	points := rand.New(rand.NewPCG(*seed, uint64(len(t.Name())))).Perm(r.operations)
	if !*allPoints {
		points = points[:sample]
	}
	t.Logf("%d of %d operations", len(points), r.operations)
	for _, point := range points {
		t.Run(fmt.Sprint(point+1), func(t *testing.T) {
			t.Parallel()
			try(t, r, int64(point+1), rand.New(rand.NewPCG(*seed, uint64(point))))
		})
	}
}

// untilFault runs the workload until the disk's operation number point, at which it calls fault. If that lasts,
// it is called for all later ones too. Statement is the one that was running, or -1, and s is nil, if the folder was being opened.
func (r *reference) untilFault(t *testing.T, disk *vfs.Mem, now clock.Clock, point int64, lasts bool, fault func() error) (s *session, statement int, err error) {
	var operations atomic.Int64
	disk.Inject(func(op vfs.Op) error {
		n := operations.Add(1)
		if n == point {
			t.Logf("the fault is at: %s %s", op.Kind, op.Name)
		}
		if n == point || n > point && lasts {
			return fault()
		}
		return nil
	})
	s, err = open(t, disk, now, 2)
	for statement = -1; err == nil && operations.Load() < point && statement+1 < len(r.script); {
		statement++
		_, err = s.try(r.script[statement])
	}
	if operations.Load() < point {
		if disk.Inject(nil); err != nil {
			t.Fatal(err)
		}
	} else if statement >= 0 {
		t.Logf("during statement %d, %.60q, which gave: %v", statement, r.script[statement], err)
	}
	return s, statement, err
}

func TestPowerCut(t *testing.T) {
	forPoints(t, func(t *testing.T, r *reference, point int64, random *rand.Rand) {
		disk, now := vfs.NewMem(), clock.NewManual(epoch)
		s, statement, err := r.untilFault(t, disk, now, point, true, func() error {
			disk.Crash(nil)
			return vfs.ErrCrashed
		})
		if disk.Crash(nil); s != nil {
			s.Close()
		}
		// First the process alone is killed, and the power goes only while it recovers or soon after.
		killed := disk.Crash(nil)
		var operations atomic.Int64
		last := random.Int64N(40)
		killed.Inject(func(vfs.Op) error {
			if operations.Add(1) > last {
				killed.Crash(nil)
			}
			return nil
		})
		if s, failed := open(t, killed, now, 3); failed == nil {
			_, _ = s.try("ADVANCE CLOCK BY 0 SECONDS") // lets the jobs work, without waiting for a disk that is gone
			killed.Crash(nil)
			s.Close()
		}
		for _, after := range []*vfs.Mem{killed.Crash(random), disk.Crash(random), disk.Crash(random)} {
			r.goOn(mustOpen(t, after, clock.NewManual(now.Now()), 1+random.IntN(5)), statement, err == nil)
		}
	})
}

func TestOneFailedOperation(t *testing.T) { testFullDisk(t, false) }
func TestFullDisk(t *testing.T)           { testFullDisk(t, true) }

func testFullDisk(t *testing.T, lasts bool) {
	forPoints(t, func(t *testing.T, r *reference, point int64, _ *rand.Rand) {
		disk, now := vfs.NewMem(), clock.NewManual(epoch)
		s, statement, err := r.untilFault(t, disk, now, point, lasts, func() error { return syscall.ENOSPC })
		if err != nil && !strings.Contains(err.Error(), syscall.ENOSPC.Error()) {
			t.Errorf("the error does not give its cause: %v", err)
		}
		if s != nil && err == nil && lasts {
			r.checkRetrying(s, statement)
		}
		if disk.Inject(nil); s == nil {
			s = mustOpen(t, disk, now, 2)
		}
		if statement >= 0 && err != nil {
			if diff := difference(s.inputs(), r.inputs[statement]); diff != "" {
				t.Fatalf("the statement has failed, and yet had an effect: %s", diff)
			}
		}
		r.goOn(s, statement, err == nil)
	})
}

// checkRetrying makes sure that results are not out of date in silence.
func (r *reference) checkRetrying(s *session, statement int) {
	toldOfDrop := slices.ContainsFunc(s.warnings, func(w string) bool { return strings.Contains(w, "is dropped, but") })
	retrying := s.run("SELECT error FROM sys.jobs WHERE state = 'retrying'")
	for _, reason := range retrying {
		if !strings.Contains(reason, syscall.ENOSPC.Error()) {
			s.t.Errorf("a job is retrying because of: %s", reason)
		}
	}
	if diff := difference(s.results(), r.results[statement+1]); diff != "" && len(retrying) == 0 && !toldOfDrop {
		s.t.Errorf("no job is retrying, though %s", diff)
	}
}

// goOn runs the rest of the workload after a fault in one statement, which is repeated if it has not happened.
func (r *reference) goOn(s *session, statement int, acknowledged bool) {
	s.settle()
	next, inputs := statement+1, s.inputs()
	if !acknowledged && statement >= 0 && slices.Equal(inputs, r.inputs[statement]) {
		s.run(r.script[statement])
		inputs = s.inputs()
	}
	if diff := difference(inputs, r.inputs[next]); diff != "" {
		s.t.Fatalf("the statement has been lost, or has happened in part: %s", diff)
	}
	if diff := difference(s.results(), r.results[next]); diff != "" {
		s.t.Fatalf("after recovery %s", diff)
	}
	for _, each := range r.script[next:] {
		s.run(each)
	}
	r.checkEnd(s)
}

// checkEnd compares the results, and then drops all objects to see that nothing is left of them.
func (r *reference) checkEnd(s *session) {
	t := s.t
	if stalled := s.run("SELECT name, state, error FROM sys.jobs WHERE state <> 'running'"); len(stalled) > 0 {
		t.Errorf("at the end not all jobs are running: %q", stalled)
	}
	if diff := difference(slices.Concat(s.results(), s.written()), slices.Concat(r.results[len(r.script)], r.written)); diff != "" {
		t.Fatalf("at the end %s", diff)
	}
	s.run(dropAll)
	if notices := s.Close(); len(notices) > 0 || s.disk.Handles() > 0 {
		t.Errorf("closing leaves %d files open, and says %q", s.disk.Handles(), notices)
	}
	var leaked []string
	for path := range filesUnder(t, s.disk, outputFolder) {
		// A lock that could not be removed is empty, and the next writer takes it.
		if isHidden(path) && !strings.HasSuffix(path, ".lock") {
			leaked = append(leaked, path)
		}
	}
	onDisk := len(filesUnder(t, s.disk, dataFolder))
	left, err := store.Open(s.disk, dataFolder)
	if err != nil {
		t.Fatal(err)
	}
	defer left.Close()
	for _, name := range slices.Concat(left.Keys(""), left.Files("")) {
		if !strings.HasPrefix(name, "rejected/") {
			leaked = append(leaked, name)
		}
	}
	if wanted := len(left.Files("")) + len([]string{"LOCK", "MANIFEST"}); len(leaked) > 0 || onDisk != wanted {
		t.Errorf("the data folder has %d files and needs %d; left over: %q", onDisk, wanted, leaked)
	}
}
