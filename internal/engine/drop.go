package engine

import (
	"context"
	"fmt"
	"strings"

	"stsql/catalog"
	"stsql/exec"
	"stsql/internal/background"
	"stsql/internal/connector"
	"stsql/internal/diag"
	"stsql/parser/ast"
)

func (s *Session) drop(ctx context.Context, drop *ast.Drop, out Output) error {
	var stopped *job
	err := s.changing(ctx, func() (err error) {
		stopped, err = s.remove(ctx, drop, out)
		return err
	})
	if stopped == nil {
		return err
	}
	return s.spread(ctx, out, stopped.target)
}

// remove returns the job that it has stopped, if any.
func (s *Session) remove(ctx context.Context, drop *ast.Drop, out Output) (*job, error) {
	object, err := s.catalog.Find(drop.Name.Text)
	switch {
	case err != nil && drop.IfExists:
		return nil, nil
	case err != nil && drop.Kind == "JOB":
		_, err = s.jobs.find(drop.Name)
		return nil, err
	case err != nil:
		return nil, err
	case !strings.EqualFold(object.Kind(), drop.Kind):
		return nil, diag.Errorf("%s is a %s", object.ObjectName(), object.Kind()).Hintf("use DROP %s", strings.ToUpper(object.Kind()))
	}
	if users := s.catalog.Users(object); len(users) > 0 {
		return nil, diag.Errorf("cannot drop %s %s: it is used by %s", object.Kind(), object.ObjectName(), catalog.List(users)).OfKind(diag.InUse).Hintf("drop those first")
	}
	r, j := s.recordOf(object.ObjectName()), s.jobs.named(object.ObjectName())
	change := r.delete
	if j != nil {
		change = r.dropped().put
	}
	err = s.reshape(func() error {
		if err := s.change(change); err != nil {
			return err
		}
		s.catalog.Remove(object)
		delete(s.records, strings.ToLower(object.ObjectName()))
		delete(s.jobs, strings.ToLower(object.ObjectName()))
		return nil
	})
	if err != nil || j == nil {
		return nil, err
	}
	j.Stop(ctx, false)
	if left := j.workLeft(false); left != "" && object.Kind() == "job" {
		out.Warn(fmt.Sprintf("job %s was dropped with work left, which %s will not get: %s", j.name, j.target, left))
	}
	s.retireOrWarn(ctx, r.dropped(), out)
	return j, nil
}

// positionsOf returns the scans of a job's last checkpoint, unless the job is done with them.
func (s *Session) positionsOf(r *record) []exec.SavedScan {
	// A checkpoint that cannot be read fails the job when it starts.
	if c, err := background.Load(s.store, r.jobPrefix()); err == nil && c != nil && !c.Done {
		return c.Scans
	}
	return nil
}

// track tells local objects which of their rows some scans of a job still need, or that they need none.
func (s *Session) track(r *record, scans []exec.SavedScan, needed bool) {
	for _, scan := range scans {
		source := s.sources.kept[rowsOf(s.catalog.Lookup(scan.Object))]
		if scan.Object == rejectedName {
			source = s.rejected
		}
		if tracker, ok := source.(connector.Tracker); ok && isLocal(source) {
			if !needed {
				scan.Listing = nil
			}
			tracker.Track(background.Reader(r.ID, scan.Key), scan.Listing)
		}
	}
}
