package engine

import (
	"slices"
	"time"

	"stsql/exec"
	"stsql/internal/background"
	"stsql/internal/diagnose"
)

// JobStatus is a job as a monitor sees it. Its methods may be called from any goroutine.
type JobStatus struct {
	Name, Target string
	State        background.State
	// Cause says why the job is retrying or has failed.
	Cause error
	// Checkpointed is zero if the job's last checkpoint is not known.
	Checkpointed time.Time

	job    *background.Job
	stalls []string
}

// Jobs lists the jobs by name, without waiting for any.
func (s *Session) Jobs() (all []JobStatus) {
	s.refresh()
	for _, j := range s.jobs.byName() {
		status := JobStatus{Name: j.name, Target: j.target, Checkpointed: j.LastCheckpoint(), job: j.Job, stalls: s.stallFindings(j)}
		status.State, status.Cause = j.State()
		all = append(all, status)
	}
	return all
}

// Snapshot returns the job's figures. If it is in a long step, they are those after an earlier one.
func (j JobStatus) Snapshot() *exec.Snapshot { return j.job.Snapshot(50 * time.Millisecond) }

// Findings returns those that EXPLAIN JOB would have, given the job's figures.
func (j JobStatus) Findings(figures *exec.Snapshot) []string {
	return slices.Concat(j.stalls, diagnose.Findings(figures))
}
