package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"stsql/catalog"
	"stsql/exec"
	"stsql/internal/background"
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/store"
	"stsql/parser/ast"
	"stsql/planner"
)

func (s *Session) createMaterializedView(ctx context.Context, create *ast.CreateMaterializedView, out Output) error {
	view := &catalog.MaterializedView{View: s.newView(&create.CreateView), Options: map[string]string{}}
	return s.createInBackground(ctx, create.Creation, view, view.Options, create.Options, out)
}

func (s *Session) createJob(ctx context.Context, create *ast.CreateJob, out Output) error {
	job := &catalog.Job{Name: create.Name.Text, Options: map[string]string{}, Insert: create.Insert, InsertText: create.InsertText, Origin: s.objectOrigin()}
	return s.createInBackground(ctx, create.Creation, job, job.Options, create.Options, out)
}

// readJobOptions checks WITH (…), in which any setting may be changed for the job, and copies those to written.
func (s *Session) readJobOptions(options []ast.Option, written map[string]string) (reset bool, err error) {
	trial := s.settings
	for _, option := range options {
		switch name := option.Name.Text; name {
		case "reset":
			reset, err = parseSwitch(name, option.Value)
		case "connectors":
			err = diag.Errorf("connectors is a setting of the session, not an option of a job")
		default:
			written[name], err = option.Value, trial.set(name, option.Value)
		}
		if err != nil {
			return false, diag.Locate(err, option.Name.Pos)
		}
	}
	return reset, nil
}

func (s *Session) createInBackground(ctx context.Context, create ast.Creation, object catalog.Object, written map[string]string, options []ast.Option, out Output) error {
	var started *job
	err := s.changing(ctx, func() (err error) {
		started, err = s.defineJob(ctx, create, object, written, options, out)
		return err
	})
	if started == nil {
		return err
	}
	return s.jobs.catchUp(ctx, out, waitForLocal, only(started))
}

// defineJob returns the job that it has started, if any.
func (s *Session) defineJob(ctx context.Context, create ast.Creation, object catalog.Object, written map[string]string, options []ast.Option, out Output) (*job, error) {
	if wanted, err := s.mayCreate(create, object.Kind()); !wanted {
		return nil, err
	}
	reset, err := s.readJobOptions(options, written)
	if err != nil {
		return nil, err
	}
	r, old := s.newRecord(object, !reset), s.recordOf(object.ObjectName())
	r.Job = &jobRecord{Settings: s.jobSettings(), Sampled: map[string][]column.Field{}}
	maps.Copy(r.Job.Settings, written)
	if old != nil && !reset {
		if old.object.SQL() == object.SQL() && maps.Equal(old.Job.Settings, r.Job.Settings) && (len(old.Job.Sampled) == 0 || dirOf(old.object) == dirOf(object)) {
			s.jobs.named(object.ObjectName()).warnIfStalled(out)
			return nil, nil
		}
		maps.Copy(r.Job.Sampled, old.Job.Sampled)
		r.Job.Revision = old.Job.Revision + 1
	}
	config, err := s.planJob(ctx, r)
	if err == nil {
		err = s.refuseCycle(object, config.Plan)
	}
	if err == nil && old != nil {
		err = s.checkReplacement(old, r, config.Plan)
	}
	if err == nil {
		err = s.startJob(ctx, old, r, config, out)
	}
	if err != nil {
		return nil, err
	}
	for _, warning := range config.Plan.Warnings {
		out.Warn(warning)
	}
	return s.jobs.named(object.ObjectName()), nil
}

func dirOf(object catalog.Object) string {
	if job, ok := object.(*catalog.Job); ok {
		return job.Dir
	}
	return object.(*catalog.MaterializedView).Dir
}

// checkReplacement refuses a job that cannot take the place of an old one: with a new ID it starts
// afresh, and else it keeps the positions and the state.
func (s *Session) checkReplacement(old, r *record, plan *planner.Plan) error {
	if old.ID != r.ID {
		return s.refuseInUse(old.object)
	}
	running := s.jobs.named(r.object.ObjectName())
	var cause error
	switch state, _ := running.State(); {
	case state == background.Finished:
		cause = diag.Errorf("it has finished")
	case running.Plan == nil || state == background.Failed && !s.Durable():
		cause = diag.Errorf("it has failed, and has no state that a changed query could be checked against")
	case old.Job.Settings["time_zone"] != r.Job.Settings["time_zone"]:
		cause = diag.Errorf("its time_zone is %s", old.Job.Settings["time_zone"])
	default:
		if cause = planner.CheckReplacement(running.Plan, plan); cause == nil {
			cause = checkSameResult(old.object, r.object)
		}
	}
	if cause != nil {
		return diag.Errorf("cannot change job %s and keep its state: %s", running.name, diag.From(cause).Message).Hintf("%s", exec.ResetAdvice)
	}
	return nil
}

func checkSameResult(old, replacement catalog.Object) error {
	if job, ok := old.(*catalog.Job); ok {
		if !strings.EqualFold(job.Target, replacement.(*catalog.Job).Target) {
			return diag.Errorf("it writes to %s", job.Target)
		}
		return nil
	}
	was, is := old.(*catalog.MaterializedView), replacement.(*catalog.MaterializedView)
	if !slices.Equal(was.Result.Stored(), is.Result.Stored()) {
		return diag.Errorf("its rows so far have other columns: %s", diag.List(column.Names(was.Result.Stored())))
	}
	if was.Updates != is.Updates || !slices.EqualFunc(was.Times, is.Times, func(a, b catalog.Time) bool { return a.Column == b.Column && a.Low == b.Low }) {
		return diag.Errorf("its rows so far have another event time, or another EMIT")
	}
	if was.IsResequenced != is.IsResequenced {
		return diag.Errorf("its rows so far have another order")
	}
	return nil
}

// startJob starts the job of a new record, in the place of old's if that is set. If it fails, that one goes on.
func (s *Session) startJob(ctx context.Context, old, r *record, config background.Config, out Output) error {
	if view, ok := r.object.(*catalog.MaterializedView); ok {
		if old != nil && old.ID == r.ID {
			s.sources.kept[view.Result] = s.sources.kept[rowsOf(old.object)]
			view.IsScattered = old.object.(*catalog.MaterializedView).IsScattered // the plans of its readers rest on that
		} else if err := s.openRows(r); err != nil {
			return err
		}
		config.Target = s.resultOutput(r, config)
	}
	var running *background.Job
	var unrepeatable []string
	var earlier []exec.SavedScan
	var replaced *record
	err := s.put(ctx, r, func(define func(*store.Txn)) (err error) {
		if old != nil {
			s.jobs.named(old.object.ObjectName()).Stop(context.WithoutCancel(ctx), true)
			earlier = s.positionsOf(old)
		}
		if old != nil && old.ID != r.ID {
			replaced, err = s.handOver(ctx, old, r)
		}
		if err == nil {
			running, unrepeatable, err = background.Create(ctx, config, func(txn *store.Txn) {
				if define(txn); replaced != nil {
					replaced.put(txn)
				}
			})
		}
		if err != nil && old != nil {
			stopped := s.jobs.named(old.object.ObjectName())
			stopped.Job = stopped.Again()
		}
		return err
	})
	if err != nil {
		s.untidy.Store(true) // its writers may have stored something
		return err
	}
	if s.addJob(r, running); replaced != nil {
		s.retireOrWarn(ctx, replaced, out)
	} else {
		keys, scans := exec.ScanKeys(config.Plan)
		for i, scan := range scans {
			if old != nil && scan.Stream != "" && !slices.ContainsFunc(earlier, func(saved exec.SavedScan) bool { return saved.Key == keys[i] }) {
				out.Warn(fmt.Sprintf("job %s did not read %s before, and so reads it from its start", r.object.ObjectName(), scan.Stream))
			}
		}
		s.track(r, slices.DeleteFunc(earlier, func(scan exec.SavedScan) bool { return slices.Contains(keys, scan.Key) }), false)
	}
	if len(unrepeatable) > 0 && s.Durable() {
		out.Warn(fmt.Sprintf("%s cannot be read again, so a crash loses the rows that job %s has read since its last checkpoint", diag.List(unrepeatable), r.object.ObjectName()))
	}
	return nil
}
