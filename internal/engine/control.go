package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"stsql/exec"
	"stsql/internal/background"
	"stsql/internal/connector"
	"stsql/internal/connector/generator"
	"stsql/internal/diag"
	"stsql/internal/diagnose"
	"stsql/parser/ast"
)

func (s *Session) jobCommand(ctx context.Context, command *ast.JobCommand, out Output) error {
	j, err := s.jobs.find(command.Name)
	if err != nil {
		return err
	}
	switch state, _ := j.State(); {
	case command.Verb == "EXPLAIN":
		return out.Text(s.explainJob(j))
	case command.Verb == "WAIT":
		err = s.waitFor(ctx, j, out)
	case state == background.Finished:
		out.Warn(fmt.Sprintf("job %s has finished", j.name))
	case state == background.Failed && (command.Verb == "PAUSE" || !s.Durable()):
		err = j.failure(s.Durable())
	case command.Verb == "PAUSE":
		err = j.Pause(ctx)
	default:
		err = s.resume(ctx, j, out)
	}
	return diag.Locate(err, command.Name.Pos)
}

func (s *Session) resume(ctx context.Context, j *job, out Output) error {
	err := s.changing(ctx, func() (err error) {
		if j, err = s.jobs.find(ast.Name{Text: j.name}); err == nil && j.Plan == nil {
			j.Kill()
			s.recoverJob(ctx, s.recordOf(j.name))
			j = s.jobs.named(j.name)
		}
		return err
	})
	if err != nil {
		return err
	}
	if j.Plan == nil {
		j.toldFailure = true
		return j.failure(true)
	}
	j.toldFailure, j.toldStall = true, true // the statement's own error tells
	if err := cmp.Or(j.Resume(ctx), s.jobs.catchUp(ctx, out, waitForLocal, only(j))); err != nil {
		return err
	}
	return j.failure(s.Durable())
}

// failure returns the error of a job that has failed, and else nil.
func (j *job) failure(isDurable bool) error {
	state, cause := j.State()
	if state != background.Failed {
		return nil
	}
	remedy := "create it again with OR REPLACE and WITH (reset = true)"
	if isDurable {
		remedy = "RESUME JOB " + j.name + " goes on from its last checkpoint, and so does CREATE OR REPLACE"
	}
	if hint := diag.From(cause).Hint; strings.Contains(hint, "reset = true") || strings.Contains(hint, "CREATE OR REPLACE") {
		remedy = hint
	} else if hint != "" {
		remedy = hint + "; then " + remedy
	}
	return diag.Errorf("job %s has failed: %s", j.name, diag.From(cause).Message).Hintf("%s", remedy)
}

// waitFor waits for the jobs upstream too, since their output is on its way.
func (s *Session) waitFor(ctx context.Context, j *job, out Output) error {
	if state, _ := j.State(); state == background.Paused {
		return diag.Errorf("job %s is paused, so it would never catch up", j.name).Hintf("RESUME JOB %s first", j.name)
	}
	if err := j.failure(s.Durable()); err != nil {
		j.toldFailure = true
		return err
	}
	awaited := append(s.jobs.upstreamOf(j.reads), j)
	for _, each := range awaited {
		each.warnIfStalled(out) // before a wait that may be long
	}
	j.toldStall = true // if it fails, that is the statement's error
	if err := s.jobs.catchUp(ctx, out, waitForGood, func(other *job) bool { return slices.Contains(awaited, other) }); err != nil {
		return err
	}
	for _, warning := range j.warnings() {
		out.Warn(warning)
	}
	return j.failure(s.Durable())
}

// warnings tells of the rows that the job has left out, unless nothing has changed since the last call.
func (j *job) warnings() (fresh []string) {
	all := diagnose.Warnings(j.snapshot())
	for _, warning := range all {
		if !slices.Contains(j.warned, warning) {
			fresh = append(fresh, "job "+diag.Printable(j.name)+": "+warning)
		}
	}
	j.warned = all
	return fresh
}

// stallFindings tells which of a job and those upstream of it are not running, and why.
func (s *Session) stallFindings(j *job) (findings []string) {
	for _, each := range append(s.jobs.upstreamOf(j.reads), j) {
		if err := each.failure(s.Durable()); err != nil {
			findings = append(findings, fmt.Sprintf("The %s. To go on: %s.", diag.From(err).Message, diag.From(err).Hint))
		} else if state, cause := each.State(); state == background.Retrying {
			findings = append(findings, fmt.Sprintf("The job %s is retrying: %s. It goes on by itself once that is over.", each.name, diag.From(cause).Message))
		} else if state == background.Paused {
			findings = append(findings, fmt.Sprintf("The job %s is paused. RESUME JOB %[1]s lets it catch up.", each.name))
		}
	}
	return findings
}

func (s *Session) explainJob(j *job) string {
	state, _ := j.State()
	return diag.Printable(fmt.Sprintf("Job %s, writing to %s: %s", j.name, j.target, state)) + "\n" + diagnose.Report(j.snapshot(), s.stallFindings(j)...)
}

// ActiveJobs names the jobs that would be lost if the session ended.
func (s *Session) ActiveJobs() (names []string) {
	for _, j := range s.jobs.byName() {
		if state, _ := j.State(); !s.Durable() && state != background.Finished && state != background.Failed {
			names = append(names, j.name)
		}
	}
	return names
}

func (j *job) lastNotice(isDurable bool) []string {
	if err := j.failure(isDurable); err != nil && !j.toldFailure {
		return []string{diag.Printable(diag.From(err).Message)}
	}
	if left := j.workLeft(isDurable); left != "" {
		return []string{diag.Printable(fmt.Sprintf("job %s was stopped with work left: %s", j.name, left))}
	}
	return nil
}

// isReal is false for a generator that makes rows for ever, since none of those is waiting.
func isReal(source connector.Source) bool {
	_, isGenerated := source.(*generator.Source)
	return !isGenerated || !source.Endless()
}

// workLeft says what a job that has been stopped had not done, if anything.
func (j *job) workLeft(keepsState bool) string {
	state, cause := j.State()
	switch unread := j.unreadStream(isReal); {
	case state == background.Finished || state == background.Failed:
	case state == background.Retrying:
		return "it was retrying: " + diag.From(cause).Message
	case unread != "":
		return "unread rows of " + unread + "; WAIT FOR JOB " + j.name + " would have let it read them"
	case !keepsState && slices.ContainsFunc(j.snapshot().Operators, exec.Operator.HoldsResults):
		return "results that were still waiting for the watermark"
	}
	return ""
}
