package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"stsql/exec"
	"stsql/internal/background"
	"stsql/internal/connector"
	"stsql/internal/diag"
	"stsql/internal/source"
	"stsql/parser/ast"
)

// job is a running job or materialized view, its place among the others, and what one session has been told of it.
type job struct {
	*background.Job
	name, target string
	// reads has the names, in lower case, of the objects that it reads.
	reads  []string
	warned []string
	// toldStall and toldFailure say that a warning has told of a stall in this statement, and of the present failure.
	toldStall, toldFailure bool
}

// writes reports whether the job adds rows to the object with this name, in lower case.
func (j *job) writes(name string) bool {
	return name == strings.ToLower(j.target) || name == rejectedName && !slices.Contains(j.reads, rejectedName)
}

// warnIfStalled says so if the job's target is not being kept up to date. Out may be nil.
func (j *job) warnIfStalled(out Output) {
	if stall := j.stall(); stall != "" && out != nil && !j.toldStall {
		out.Warn(stall)
		j.toldStall = true
	}
}

func (j *job) stall() string {
	switch state, err := j.State(); state {
	case background.Paused:
		return fmt.Sprintf("job %s is paused, so %s is not up to date; RESUME JOB %[1]s lets it catch up", j.name, j.target)
	case background.Retrying:
		return fmt.Sprintf("job %s is retrying, so %s is not up to date: %s", j.name, j.target, diag.From(err).Message)
	case background.Failed:
		return fmt.Sprintf("job %s has failed, so %s is not up to date: %s", j.name, j.target, diag.From(err).Message)
	}
	return ""
}

// snapshot does not wait long for a step to end.
func (j *job) snapshot() *exec.Snapshot { return j.Snapshot(2 * time.Second) }

// unreadStream names a stream of which the job has not read all that there is, if one is wanted.
func (j *job) unreadStream(wanted func(connector.Source) bool) string {
	for _, scan := range j.snapshot().Scans {
		isUnread := func(s source.SplitReport) bool {
			return s.Backlog > 0 || s.State == source.Reading && !scan.Source.Endless()
		}
		if wanted(scan.Source) && slices.ContainsFunc(scan.Splits, isUnread) {
			return scan.Stream
		}
	}
	return ""
}

// jobs has a session's jobs by their names in lower case.
type jobs map[string]*job

// clone returns the same jobs for a session that has been told nothing of them.
func (all jobs) clone() jobs {
	copies := make(jobs, len(all))
	for name, j := range all {
		copies[name] = &job{Job: j.Job, name: j.name, target: j.target, reads: j.reads}
	}
	return copies
}

func (all jobs) named(name string) *job { return all[strings.ToLower(name)] }

func (all jobs) find(name ast.Name) (*job, error) {
	if j := all.named(name.Text); j != nil {
		return j, nil
	}
	return nil, diag.At(name.Pos, "unknown job %s", name.Text).OfKind(diag.UnknownObject).Hintf("SHOW JOBS lists them").Suggest(name.Text, slices.Sorted(maps.Keys(all)))
}

func (all jobs) byName() []*job {
	var sorted []*job
	for _, name := range slices.Sorted(maps.Keys(all)) {
		sorted = append(sorted, all[name])
	}
	return sorted
}

// endStatement warns of each job that has failed since the last statement.
func (all jobs) endStatement(out Output) {
	for _, j := range all.byName() {
		state, _ := j.State()
		if state == background.Failed && !j.toldFailure {
			j.warnIfStalled(out)
		}
		j.toldStall, j.toldFailure = false, state == background.Failed
	}
}

// upstreamOf returns the jobs that feed some objects, directly or not, each after those that feed it.
func (all jobs) upstreamOf(names []string) []*job { return all.feeding(names, false) }

// feeding is upstreamOf, which may also count sys.rejected as fed by jobs.
func (all jobs) feeding(names []string, withRejected bool) (ordered []*job) {
	candidates, seen := all.byName(), map[string]bool{rejectedName: !withRejected}
	placed := map[*job]bool{}
	var visit func(names []string)
	visit = func(names []string) {
		for _, name := range names {
			if seen[name] {
				continue
			}
			seen[name] = true
			for _, j := range candidates {
				if j.writes(name) && !placed[j] {
					placed[j] = true
					visit(j.reads)
					ordered = append(ordered, j)
				}
			}
		}
	}
	visit(names)
	return ordered
}

// inOrder returns all jobs, each after those that feed it.
func (all jobs) inOrder() []*job {
	var targets []string
	for _, j := range all.byName() {
		targets = append(targets, strings.ToLower(j.target))
	}
	return all.feeding(targets, true)
}

// wait is what catching up waits for: which sources, and whether also a job that is retrying.
type wait struct {
	sources func(connector.Source) bool
	patient bool
}

var (
	waitForLocal = wait{sources: isLocal}
	waitForAll   = wait{sources: everySource}
	waitForGood  = wait{everySource, true}
)

func everySource(connector.Source) bool { return true }
func everyJob(*job) bool                { return true }

func readersOf(name string) func(*job) bool {
	return func(j *job) bool { return slices.Contains(j.reads, name) }
}

func only(j *job) func(*job) bool { return func(other *job) bool { return other == j } }

// catchUp waits until the chosen jobs have processed what their wanted sources hold, and the jobs
// downstream of them their output. A job that is stalled is named, not awaited.
func (all jobs) catchUp(ctx context.Context, out Output, wanted wait, chosen func(*job) bool) error {
	var moved []*job
	for _, j := range all.inOrder() {
		each := wanted
		if !chosen(j) {
			if !slices.ContainsFunc(moved, func(other *job) bool { return slices.ContainsFunc(j.reads, other.writes) }) {
				continue
			}
			each = waitForLocal
		}
		if err := j.CatchUp(ctx, each.sources, each.patient); err != nil {
			return err
		}
		j.warnIfStalled(out)
		moved = append(moved, j)
	}
	return nil
}
