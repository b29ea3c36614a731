package engine

import (
	"context"
	"os"
	"strings"

	"stsql/catalog"
	"stsql/exec"
	"stsql/internal/background"
	"stsql/internal/diag"
	"stsql/internal/store"
	"stsql/internal/vfs"
	"stsql/parser/ast"
	"stsql/planner"
)

// Blueprint is a query planned as a job would be, for another engine to run.
type Blueprint struct {
	Plan *planner.Plan
	// Target is nil if the rows go nowhere.
	Target *catalog.Stream
	// Settings has the value of each, by name.
	Settings map[string]string
}

// Draft plans a job with some options, and starts nothing. The name of insert's target may be empty.
func (s *Session) Draft(ctx context.Context, insert *ast.Insert, options []ast.Option) (b Blueprint, err error) {
	err = s.statement(ctx, new(heading), func() error {
		written, with := map[string]string{}, s.settings
		if _, err := s.readJobOptions(options, written); err != nil {
			return err
		}
		b.Settings = map[string]string{}
		for _, each := range allSettings {
			if value, ok := written[each.name]; ok {
				_ = with.set(each.name, value) // it has been tried
			}
			b.Settings[each.name] = each.get(&with)
		}
		env := s.environmentWith(ctx, with)
		if env.IsJob = true; insert.Target.Text == "" {
			b.Plan, err = planner.Query(env, insert.Query)
			return err
		}
		_, b.Plan, err = s.planInsert(env, &catalog.Job{Insert: insert})
		b.Target = s.Definition(insert.Target.Text)
		return err
	})
	return b, err
}

// Definition returns that of a stream or a table, or nil.
func (s *Session) Definition(name string) *catalog.Stream { return rowsOf(s.catalog.Lookup(name)) }

// ConnectorOptions returns those of a stream, with each ${NAME} replaced.
func (s *Session) ConnectorOptions(stream *catalog.Stream) (map[string]string, error) {
	return s.connectorOptions(stream)
}

// StoppedJob is a job or a materialized view in a data folder, as of its last checkpoint.
type StoppedJob struct {
	// Text is its INSERT or its query, as written.
	Text  string
	Scans []exec.SavedScan
}

// StoppedJobs returns those of a folder that no process has open, by name in lower case. It starts none.
func StoppedJobs(dir string) (map[string]StoppedJob, error) {
	if entries, _ := os.ReadDir(dir); len(entries) == 0 {
		return nil, diag.Errorf("%s is not a data folder", dir)
	}
	stored, err := store.Open(vfs.OS, dir)
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	all := map[string]StoppedJob{}
	for _, key := range stored.Keys(definitionsPrefix) {
		r, err := loadRecord(stored, key)
		if err != nil {
			return nil, err
		}
		last, err := background.Load(stored, r.jobPrefix())
		if err != nil {
			return nil, err
		}
		if last == nil || r.Dropped {
			continue
		}
		job := StoppedJob{Scans: last.Scans}
		switch o := r.object.(type) {
		case *catalog.Job:
			job.Text = o.InsertText
		case *catalog.MaterializedView:
			job.Text = o.QueryText
		}
		all[strings.ToLower(r.object.ObjectName())] = job
	}
	return all, nil
}
