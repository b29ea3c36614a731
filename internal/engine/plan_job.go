package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"stsql/catalog"
	"stsql/internal/background"
	"stsql/internal/diag"
	"stsql/internal/sink"
	"stsql/planner"
)

// maxBadRun is how many bad rows in a row fail a job: by then the data has changed, not just some rows.
const maxBadRun = 1000

// jobSettings returns those of the session's settings that a new job keeps for life. How many cores
// and how large batches it uses is left to each start, and so is any limit that has not been set.
func (s *Session) jobSettings() map[string]string {
	kept, defaults := map[string]string{}, defaultSettings()
	for _, each := range allSettings {
		isFixed := each.name == "time_zone" || each.name == "state_ttl"
		isLimit := each.name == "memory_limit" || each.name == "checkpoint_interval"
		if value := each.get(&s.settings); isFixed || isLimit && value != each.get(&defaults) {
			kept[each.name] = value
		}
	}
	kept["on_error"] = cmp.Or(s.settings.onError, "skip")
	return kept
}

// planJob plans a job or a materialized view from its record, and completes the record if it is new.
// With an error, the config is still fit to show the job as failed.
func (s *Session) planJob(ctx context.Context, r *record) (config background.Config, err error) {
	with := s.settings
	if s.isAttached {
		with = s.atStart // what the job does not keep for life is the server's to say
	}
	for name, value := range r.Job.Settings {
		err = cmp.Or(err, with.set(name, value))
	}
	config = background.Config{ID: r.ID, Prefix: r.jobPrefix(), Exec: s.execConfig(with), Interval: time.Duration(with.checkpointInterval) * time.Microsecond}
	config.Exec.Store, config.Exec.Diagnoses, config.Exec.MaxBadRun = s.store, true, maxBadRun
	if err != nil {
		return config, err
	}
	whole := s.catalog
	s.catalog = s.narrowed(r.Job.Widths)
	defer func() { s.catalog = whole }()
	env := s.environmentWith(ctx, with)
	env.IsJob, env.Revision, env.Sources.(*sources).sampled = true, r.Job.Revision, r.Job.Sampled
	if s.isAttached {
		env.Sources.(*sources).stdin, env.Sources.(*sources).noStdin = nil, "a job in a server would outlast it"
	}
	var plan *planner.Plan
	var t *target
	switch o := r.object.(type) {
	case *catalog.MaterializedView:
		env.Origin = o.Origin
		if o.Result != nil {
			o = new(*o) // a stored view keeps the description of its stored rows
		}
		plan, err = planner.Materialize(env, o)
	case *catalog.Job:
		env.Origin = o.Origin
		t, plan, err = s.planInsert(env, o)
	}
	if err != nil {
		return config, err
	}
	config.Plan, r.Job.Relays = plan, plan.Relays
	if t != nil {
		config.Target = s.outputOf(t, r, with)
	}
	if !slices.Contains(plan.Uses, rejectedName) {
		config.Rejected = new(s.rejectedOutput(r))
	}
	r.Job.Widths = s.widthsOf(r.object)
	return config, nil
}

func (s *Session) planInsert(env planner.Environment, job *catalog.Job) (*target, *planner.Plan, error) {
	t, err := s.target(job.Insert.Target, job.Insert.Columns)
	if err != nil {
		return nil, nil, err
	}
	if slices.Contains(t.Fields, partitionField) && !slices.Contains(t.stored, partitionField) {
		return nil, nil, diag.At(t.Name.Pos, "a job cannot choose a _partition, since its output is a split of its own").Hintf("leave the column out")
	}
	plan, err := planner.Insert(env, job.Insert.Query, t.Target)
	if err == nil {
		job.Target, job.Uses = s.catalog.Lookup(t.Name.Text).ObjectName(), plan.Uses
	}
	return t, plan, err
}

func (s *Session) widthsOf(job catalog.Object) map[string]int {
	widths := map[string]int{}
	for _, name := range job.Needs() {
		if stream, ok := s.catalog.Lookup(name).(*catalog.Stream); ok {
			widths[name] = len(stream.Columns)
		}
	}
	return widths
}

// narrowed returns the catalog without the columns that streams have gained.
func (s *Session) narrowed(widths map[string]int) *catalog.Catalog {
	narrow := s.catalog.Clone()
	for name, width := range widths {
		if stream, ok := narrow.Lookup(name).(*catalog.Stream); ok && width < len(stream.Columns) {
			earlier := *stream
			earlier.Columns = stream.Columns[:width]
			if narrow.Put(&earlier); s.sources.kept[stream] != nil {
				s.sources.kept[&earlier] = s.sources.kept[stream]
			}
		}
	}
	return narrow
}

func (s *Session) sinkRequest(r *record, part string, with settings) sink.Request {
	return sink.Request{ID: r.ID, Name: r.object.ObjectName(), Store: s.store, Prefix: r.jobPrefix() + part, Zone: with.zone, Clock: s.config.Clock}
}

// outputOf returns where a job writes.
func (s *Session) outputOf(t *target, r *record, with settings) background.Output {
	request := s.sinkRequest(r, "target/", with)
	request.Relays = r.Job.Relays
	return t.output(request)
}

// resultOutput returns where the job of a materialized view writes, once its rows are open.
func (s *Session) resultOutput(r *record, config background.Config) background.Output {
	view := r.object.(*catalog.MaterializedView)
	request := s.sinkRequest(r, "target/", settings{zone: config.Exec.Zone})
	request.Fields, request.BreaksTies, request.Relays = view.Result.Stored(), !view.Updates, view.Result.Watermark != nil
	return background.Output{Sink: s.sources.kept[view.Result].(sink.Sink), Request: request, IsLocal: true}
}

func (s *Session) rejectedOutput(r *record) background.Output {
	request := s.sinkRequest(r, "rejected/", s.settings)
	request.Fields = background.RejectedFields
	return background.Output{Sink: s.rejected, Request: request, IsLocal: true}
}

// recoverJob takes a stored job up from its last checkpoint.
func (s *Session) recoverJob(ctx context.Context, r *record) {
	config, err := s.planJob(ctx, r)
	if _, isView := r.object.(*catalog.MaterializedView); isView {
		config.Target = s.resultOutput(r, config)
	}
	s.addJob(r, background.Recover(config, err))
}

func (s *Session) addJob(r *record, running *background.Job) {
	j := &job{Job: running, name: r.object.ObjectName(), target: r.object.ObjectName(), reads: r.object.Needs()}
	if insert, ok := r.object.(*catalog.Job); ok {
		j.target, j.reads = insert.Target, insert.Uses
	}
	s.jobs[strings.ToLower(j.name)] = j
}
