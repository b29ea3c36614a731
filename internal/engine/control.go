package engine

import (
	"context"
	"fmt"
	"slices"

	"stsql/internal/background"
	"stsql/internal/diag"
	"stsql/internal/diagnose"
	"stsql/internal/operator"
	"stsql/internal/source"
	"stsql/parser/ast"
)

func (s *Session) jobCommand(ctx context.Context, command *ast.JobCommand, out Output) error {
	j, err := s.jobs.find(command.Name)
	if err != nil {
		return err
	}
	isThis := func(other *job) bool { return other == j }
	switch state, _ := j.State(); {
	case command.Verb == "EXPLAIN":
		return out.Text(s.explainJob(j))
	case command.Verb == "WAIT":
		return diag.Locate(s.waitFor(ctx, j, out), command.Name.Pos)
	case state == background.Failed:
		return diag.Locate(j.failure(), command.Name.Pos)
	case state == background.Finished:
		out.Warn(fmt.Sprintf("job %s has finished", j.name))
		return nil
	case command.Verb == "PAUSE":
		return j.Pause(ctx)
	}
	if err := j.Resume(ctx); err != nil {
		return err
	}
	return s.jobs.catchUp(ctx, out, isLocal, isThis)
}

// failure returns the error of a job that has failed, and else nil.
func (j *job) failure() error {
	_, cause := j.State()
	if cause == nil {
		return nil
	}
	remedy := "create it again with OR REPLACE and WITH (reset = true)"
	if hint := diag.From(cause).Hint; hint != "" {
		remedy = hint + "; then " + remedy
	}
	return diag.Errorf("job %s has failed: %s", j.name, diag.From(cause).Message).Hintf("%s", remedy)
}

// waitFor waits for the jobs upstream too, since their output is on its way.
func (s *Session) waitFor(ctx context.Context, j *job, out Output) error {
	if state, _ := j.State(); state == background.Paused {
		return diag.Errorf("job %s is paused, so it would never catch up", j.name).Hintf("RESUME JOB %s first", j.name)
	}
	if err := j.failure(); err != nil {
		return err
	}
	awaited := append(s.jobs.upstreamOf(j.reads), j)
	if err := s.jobs.catchUp(ctx, out, everySource, func(other *job) bool { return slices.Contains(awaited, other) }); err != nil {
		return err
	}
	for _, warning := range j.warnings() {
		out.Warn(warning)
	}
	return j.failure()
}

// warnings tells of the rows that the job has left out, unless nothing has changed since the last call.
func (j *job) warnings() (fresh []string) {
	all := diagnose.Warnings(j.Snapshot())
	for _, warning := range all {
		if !slices.Contains(j.warned, warning) {
			fresh = append(fresh, "job "+diag.Printable(j.name)+": "+warning)
		}
	}
	j.warned = all
	return fresh
}

func (s *Session) explainJob(j *job) string {
	var findings []string
	for _, each := range append(s.jobs.upstreamOf(j.reads), j) {
		if err := each.failure(); err != nil {
			findings = append(findings, fmt.Sprintf("The %s. To go on, %s.", diag.From(err).Message, diag.From(err).Hint))
		} else if state, _ := each.State(); state == background.Paused {
			findings = append(findings, fmt.Sprintf("The job %s is paused. RESUME JOB %[1]s lets it catch up.", each.name))
		}
	}
	state, _ := j.State()
	return diag.Printable(fmt.Sprintf("Job %s, writing to %s: %s", j.name, j.target, state)) + "\n" + diagnose.Report(j.Snapshot(), findings...)
}

// ActiveJobs names the jobs that are running or paused.
func (s *Session) ActiveJobs() (names []string) {
	for _, j := range s.jobs.byName() {
		if state, _ := j.State(); state == background.Running || state == background.Paused {
			names = append(names, j.name)
		}
	}
	return names
}

// Close stops all jobs. It returns a notice for each that had work left, had failed, or had left rows out.
func (s *Session) Close() (notices []string) {
	// Those downstream go first: the end of a job's output would close their windows.
	for _, j := range slices.Backward(s.jobs.inOrder()) {
		s.jobs.remove(j)
		notices = slices.Concat(j.lastNotice(), j.warnings(), notices)
	}
	return notices
}

func (j *job) lastNotice() []string {
	if err := j.failure(); err != nil {
		return []string{diag.Printable(diag.From(err).Message)}
	}
	if state, _ := j.State(); state == background.Finished {
		return nil
	}
	snapshot, left := j.Snapshot(), ""
	for _, o := range snapshot.Operators {
		if o.Due != operator.End {
			left = "results that were still waiting for the watermark"
		}
	}
	for _, scan := range snapshot.Scans {
		if slices.ContainsFunc(scan.Splits, func(s source.SplitReport) bool { return s.Backlog > 0 || s.State == source.Reading }) {
			left = "unread rows of " + scan.Stream + "; WAIT FOR JOB " + j.name + " lets it read them first"
		}
	}
	if left == "" {
		return nil
	}
	return []string{diag.Printable(fmt.Sprintf("job %s was stopped with work left: %s", j.name, left))}
}
