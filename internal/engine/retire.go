package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"stsql/catalog"
	"stsql/internal/diag"
	"stsql/internal/store"
	"stsql/parser/ast"
)

const triesAgain = "stsql tries again before later statements, and when it next starts"

func (r *record) dropped() *record {
	marked := *r
	marked.Dropped = true
	return &marked
}

func (s *Session) retireOrWarn(ctx context.Context, r *record, out Output) {
	if isOver, err := s.retire(ctx, r); !isOver {
		s.untidy.Store(true)
		out.Warn(fmt.Sprintf("job %s is dropped, but the last of its output is not in its target yet: %s; %s", r.object.ObjectName(), diag.From(err).Message, triesAgain))
	} else if err != nil {
		out.Warn(lossOf(r, err))
	}
}

func lossOf(r *record, cause error) string {
	if name := r.object.ObjectName(); name != "" {
		return fmt.Sprintf("job %s is dropped, but the last of its output may be missing from its target: %s", name, diag.From(cause).Message)
	}
	return "the rows of an earlier INSERT may be missing from its target: " + diag.From(cause).Message
}

// retire ends the output of a job that has been dropped and stopped, and deletes all that is stored of it.
// Unless it is over, it has to be called again. If it is, an error says why output has been given up.
func (s *Session) retire(ctx context.Context, r *record) (isOver bool, err error) {
	s.track(r, s.positionsOf(r), false)
	if err := s.rejectedOutput(r).WriteOnce(ctx, nil); err != nil {
		return false, err
	}
	t, lost := s.endOutput(ctx, r)
	// A split of a local target must end, or it would hold the watermark for ever.
	if lost != nil && (t != nil && t.isLocal() || diag.IsPassing(lost) && s.Durable() || ctx.Err() != nil) {
		return false, lost
	}
	if err := s.change(r.delete); err != nil {
		return false, err
	}
	return true, lost
}

// endOutput publishes all that a stopped job has stored for its target, if it has one still.
func (s *Session) endOutput(ctx context.Context, r *record) (*target, error) {
	job, ok := r.object.(*catalog.Job)
	if !ok || job.Target == "" {
		return nil, nil
	}
	t, err := s.target(ast.Name{Text: job.Target}, nil)
	if err != nil {
		return nil, err
	}
	return t, s.outputOf(t, r, s.settings).WriteOnce(ctx, nil)
}

// handOver returns the record to retire of a stopped job that another replaces. If they write to the
// same place outside, its output is ended first, since a file takes one writer at a time.
func (s *Session) handOver(ctx context.Context, old, successor *record) (*record, error) {
	dropped := old.dropped()
	was, ok := old.object.(*catalog.Job)
	if !ok || !strings.EqualFold(was.Target, successor.object.(*catalog.Job).Target) || s.jobs.named(was.Name).Target.IsLocal {
		return dropped, nil
	}
	if _, err := s.endOutput(ctx, old); diag.IsPassing(err) {
		return nil, err
	} else if err == nil {
		dropped.object = &catalog.Job{Name: was.Name}
	}
	return dropped, nil
}

// tidyIfDue leaves the work for a later statement if another session is changing objects.
func (s *Session) tidyIfDue(ctx context.Context, warn func(string)) {
	if !s.untidy.Load() {
		return
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
		if s.refresh(); !time.Now().Before(s.tidyAt) {
			s.tidy(ctx, warn)
		}
	default:
	}
}

// tidy finishes what faults and crashes have cut short: it retires the jobs that were dropped, and
// deletes what is stored of objects that were never created.
func (s *Session) tidy(ctx context.Context, warn func(string)) {
	began := time.Now()
	s.untidy.Store(false)
	for _, key := range s.store.Keys(definitionsPrefix) {
		if _, isUnderWay := s.inserts.Load(strings.TrimPrefix(key, definitionsPrefix)); isUnderWay {
			continue
		}
		if r, err := loadRecord(s.store, key); err == nil && r.Dropped {
			if isOver, err := s.retire(ctx, r); !isOver {
				s.untidy.Store(true)
			} else if err != nil {
				warn(lossOf(r, err))
			}
		}
	}
	if s.change(s.deleteOrphans) != nil {
		s.untidy.Store(true)
	}
	// A broker that does not answer must not slow every statement.
	const slow, pauseFactor = time.Second, 20
	if took := time.Since(began); took > slow && s.untidy.Load() {
		s.tidyAt = time.Now().Add(pauseFactor * took)
	}
}

func (s *Session) deleteOrphans(txn *store.Txn) {
	// In this order, what another session's INSERT stores meanwhile is not taken for an orphan.
	stored := slices.Concat(s.store.Keys(objectsPrefix), s.store.Files(objectsPrefix))
	defined := s.store.Keys(definitionsPrefix)
	for _, name := range stored {
		id, _, _ := strings.Cut(strings.TrimPrefix(name, objectsPrefix), "/")
		if _, found := slices.BinarySearch(defined, definitionsPrefix+id); !found {
			txn.Delete(name)
		}
	}
}
