package engine

import (
	"context"
	"maps"
	"slices"
	"strings"

	"stsql/catalog"
	"stsql/internal/background"
	"stsql/internal/connector"
	"stsql/internal/connector/local"
	"stsql/internal/diag"
	"stsql/internal/sink"
	"stsql/parser/ast"
	"stsql/planner"
)

// maxBadRun is how many bad rows in a row fail a job: by then the data has changed, not just some rows.
const maxBadRun = 1000

// jobOptions is what WITH (…) says about a job.
type jobOptions struct {
	settings
	written map[string]string
	reset   bool
}

// readJobOptions starts from the session's settings, any of which an option may change for the job.
func (s *Session) readJobOptions(options []ast.Option) (o jobOptions, err error) {
	o = jobOptions{settings: s.settings, written: map[string]string{}}
	for _, option := range options {
		switch name := option.Name.Text; name {
		case "reset":
			o.reset, err = parseSwitch(name, option.Value)
		case "connectors":
			err = diag.Errorf("connectors is a setting of the session, not an option of a job")
		default:
			o.written[name], err = option.Value, o.set(name, option.Value)
		}
		if err != nil {
			return o, diag.Locate(err, option.Name.Pos)
		}
	}
	return o, nil
}

func (s *Session) jobEnvironment(ctx context.Context, o jobOptions) planner.Environment {
	env := s.environmentWith(ctx, o.settings)
	env.IsJob, env.SkipsErrors = true, o.onError != "fail"
	return env
}

func (s *Session) createMaterializedView(ctx context.Context, create *ast.CreateMaterializedView, out Output) error {
	if wanted, err := s.mayCreate(create.Creation, "materialized view"); !wanted {
		return err
	}
	options, err := s.readJobOptions(create.Options)
	if err != nil {
		return err
	}
	view := &catalog.MaterializedView{View: s.newView(&create.CreateView), Options: options.written}
	plan, err := planner.Materialize(s.jobEnvironment(ctx, options), view)
	if err != nil {
		return err
	}
	var rows interface {
		connector.Source
		sink.Sink
	}
	if view.Updates {
		rows, err = local.OpenTable(s.sources.store, newPrefix(), local.TableSpec{Name: view.Name, Fields: plan.Fields, Relays: plan.Relays})
	} else {
		rows, err = local.OpenStream(s.sources.store, newPrefix(), local.StreamSpec{Name: view.Name, Fields: plan.Fields})
	}
	if err != nil {
		return err
	}
	s.sources.kept[view.Result] = rows
	return s.startJob(ctx, jobStart{view, view.Name, plan, options, func() background.Target { return s.sources.newOutput(rows, view.Name, plan.Fields, plan.Relays) }}, out)
}

func (s *Session) createJob(ctx context.Context, create *ast.CreateJob, out Output) error {
	if wanted, err := s.mayCreate(create.Creation, "job"); !wanted {
		return err
	}
	options, err := s.readJobOptions(create.Options)
	if err != nil {
		return err
	}
	t, err := s.target(create.Insert.Target, create.Insert.Columns)
	if err != nil {
		return err
	}
	if slices.Contains(t.Fields, partitionField) && !slices.Contains(t.stored, partitionField) {
		return diag.At(t.Name.Pos, "a job cannot choose a _partition, since its output is a split of its own").Hintf("leave the column out")
	}
	plan, err := planner.Insert(s.jobEnvironment(ctx, options), create.Insert.Query, t.Target)
	if err != nil {
		return err
	}
	definition := &catalog.Job{
		Name: create.Name.Text, Options: options.written, Target: s.catalog.Lookup(t.Name.Text).ObjectName(), InsertText: create.InsertText, Uses: plan.Uses,
	}
	return s.startJob(ctx, jobStart{definition, definition.Target, plan, options, func() background.Target { return t.newOutput(s.sources, definition.Name, plan.Relays) }}, out)
}

// jobStart is all that it takes to start a job. Output is called only once nothing can fail.
type jobStart struct {
	definition catalog.Object
	target     string
	plan       *planner.Plan
	options    jobOptions
	output     func() background.Target
}

func (s *Session) startJob(ctx context.Context, start jobStart, out Output) error {
	j := &job{name: start.definition.ObjectName(), target: start.target, reads: start.plan.Uses}
	old := s.jobs.named(j.name)
	if old != nil && !start.options.reset {
		if state, _ := old.State(); state != background.Failed && s.catalog.Lookup(j.name).SQL() == start.definition.SQL() {
			return nil
		}
		return diag.Errorf("changing job %s while keeping its positions and its state is not supported yet", old.name).
			Hintf("to start it again from the first row, add WITH (reset = true)")
	}
	if err := s.refuseCycle(j); err != nil {
		return err
	}
	config := s.execConfig(start.options.settings)
	config.Diagnoses, config.MaxBadRun = true, maxBadRun
	if j.writes(rejectedName) {
		config.Rejected = s.sources.rejectionsOf(j.name)
	}
	var err error
	if j.Job, err = background.New(start.plan, config); err != nil {
		return err
	}
	if err := s.put(ctx, start.definition); err != nil {
		j.Discard()
		return err
	}
	for _, warning := range start.plan.Warnings {
		out.Warn(warning)
	}
	// The new output comes first, so that the target's watermark has a holder all along.
	output := start.output()
	if old != nil {
		s.jobs.remove(old)
	}
	s.jobs[strings.ToLower(j.name)] = j
	j.Start(output)
	return s.jobs.catchUp(ctx, out, isLocal, func(other *job) bool { return other == j })
}

func (s *Session) refuseCycle(j *job) error {
	others, target := maps.Clone(s.jobs), strings.ToLower(j.target)
	delete(others, strings.ToLower(j.name))
	cycle := []string{j.name}
	for _, feeder := range others.upstreamOf(j.reads) {
		if slices.Contains(feeder.reads, target) || slices.ContainsFunc(others.upstreamOf(feeder.reads), func(o *job) bool { return slices.Contains(o.reads, target) }) {
			cycle = append(cycle, feeder.name)
		}
	}
	if len(cycle) == 1 && !slices.Contains(j.reads, target) {
		return nil
	}
	return diag.Errorf("%s would be fed by its own rows, in a cycle of jobs: %s", j.target, strings.Join(cycle, ", ")).Hintf("write to another stream or table")
}
