package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"stsql/exec"
	"stsql/internal/background"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/connector/file"
	"stsql/internal/diagnose"
	"stsql/internal/format"
	"stsql/parser/ast"
	"stsql/planner"
)

// flushInterval is the longest that a busy query keeps rows from its reader.
const flushInterval = 100 * time.Millisecond

func (s *Session) query(ctx context.Context, query *ast.Query, out Output) error {
	plan, err := planner.Query(s.environment(ctx), query)
	if err != nil {
		return err
	}
	s.warnBefore(plan, out)
	rows := out.Rows(s.resultOf(plan))
	if plan.Mode == planner.Early {
		rows = &changeWriter{Writer: rows, op: column.NewVector(column.Varchar)}
	}
	return s.runAndWarn(ctx, plan, rows, out)
}

func (s *Session) resultOf(plan *planner.Plan) Result {
	result := Result{Fields: plan.Fields, Zone: s.settings.zone, Continuous: plan.Mode != planner.Bounded}
	result.EndsWithFiles = result.Continuous && !slices.ContainsFunc(plan.Stages, func(stage *planner.Stage) bool {
		if stage.Scan == nil {
			return false
		}
		_, isFile := stage.Scan.Source.(*file.Source)
		return !isFile || stage.Scan.Source.Endless()
	})
	if plan.Mode != planner.Early {
		return result
	}
	result.Fields = slices.Insert(slices.Clone(plan.Fields), 0, column.Field{Name: "op", Type: column.Varchar})
	result.Updating, result.Order = plan.Updates || len(plan.Order) > 0, exec.SortKeys(plan.Order, plan.Root.Columns())
	for i := range result.Order {
		result.Order[i].Column++
	}
	return result
}

// changeWriter spells the weights of rows out, in a first column.
type changeWriter struct {
	format.Writer
	op   *column.Vector
	view column.Batch
}

func (w *changeWriter) Write(b *column.Batch) error {
	w.op.Reset()
	for row := range b.Rows {
		w.op.Bytes = append(w.op.Bytes, "- +"[b.Weight(row)+1])
		w.op.EndText()
	}
	w.view.Columns, w.view.Rows = append(append(w.view.Columns[:0], w.op), b.Columns...), b.Rows
	return w.Writer.Write(&w.view)
}

// warnBefore gives the warnings of a plan, and names the stalled jobs whose results it reads.
func (s *Session) warnBefore(plan *planner.Plan, out Output) {
	for _, warning := range plan.Warnings {
		out.Warn(warning)
	}
	for _, j := range s.jobs.upstreamOf(plan.Uses) {
		j.warnIfStalled(out)
		if state, _ := j.State(); state != background.Running || plan.Mode != planner.Bounded {
			continue
		}
		if unread := j.unreadStream(func(source connector.Source) bool { return !source.Endless() && !isLocal(source) }); unread != "" {
			out.Warn(fmt.Sprintf("job %s is still reading %s, so %s is not complete; WAIT FOR JOB %[1]s first", j.name, unread, j.target))
		}
	}
}

// runAndWarn writes a plan's result to rows, and to out what it has left out.
func (s *Session) runAndWarn(ctx context.Context, plan *planner.Plan, rows format.Writer, out Output) error {
	snapshot, err := s.run(ctx, plan, rows, plan.Mode != planner.Bounded)
	if snapshot != nil && (err == nil || ctx.Err() != nil) {
		for _, warning := range diagnose.Warnings(snapshot) {
			out.Warn(warning)
		}
	}
	return err
}

// run writes a plan's result to rows. It returns the last figures, if the query could start.
func (s *Session) run(ctx context.Context, plan *planner.Plan, rows format.Writer, diagnoses bool) (*exec.Snapshot, error) {
	config := s.execConfig(s.settings)
	config.Diagnoses = diagnoses
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	f := &foreground{upstream: s.jobs.upstreamOf(plan.Uses), stop: stop}
	for _, name := range plan.Uses {
		if r := s.records[name]; r != nil {
			f.reads = append(f.reads, r)
		}
	}
	s.queries.Store(f, nil)
	defer s.queries.Delete(f)
	f.check(s.latest.Load())
	var err error
	if f.job, err = exec.Start(running, plan, config, rows.Write); err != nil {
		return nil, err
	}
	s.running.Store(f)
	if err = s.drive(f.job, plan, rows); err == nil {
		err = rows.Close()
	} else if ctx.Err() == nil {
		err = cmp.Or(context.Cause(running), err)
	}
	last := f.job.Snapshot(time.Minute)
	s.written = last.RowsOut
	return last, err
}

// checkState fails a network client's query whose state has outgrown its limit, since it could not go to disk.
func (s *Session) checkState(job *exec.Job) error {
	if s.settings.ceiling == nil {
		return nil
	}
	state := job.Snapshot(time.Minute).Totals().State
	return s.checkMemory(int64(state.Bytes-state.Spilled), "state that cannot go to disk takes", "group or join by a key with more values")
}

func (s *Session) drive(job *exec.Job, plan *planner.Plan, rows format.Writer) error {
	defer job.Close()
	defer s.running.Store(nil)
	for flushed, checked := time.Now(), time.Now(); ; {
		if done, err := job.Step(); done || err != nil {
			return err
		}
		if time.Since(checked) >= flushInterval {
			if err := s.checkState(job); err != nil {
				return err
			}
			checked = time.Now()
		}
		switch {
		case job.CaughtUp() && !job.Blocked() && s.config.StopsWhenCaughtUp && plan.Mode != planner.Bounded:
			return nil
		case job.CaughtUp():
			if err := rows.Flush(); err != nil {
				return err
			}
			if err := job.Wait(); err != nil {
				return err
			}
		case time.Since(flushed) < flushInterval:
			continue
		default:
			if err := rows.Flush(); err != nil {
				return err
			}
		}
		flushed = time.Now()
	}
}

func (s *Session) explain(ctx context.Context, explain *ast.Explain, out Output) error {
	plan, err := planner.Query(s.environment(ctx), explain.Query)
	if err != nil {
		return err
	}
	s.warnBefore(plan, out)
	if !explain.Analyze {
		return out.Text(plan.Explain(s.settings.parallelism))
	}
	snapshot, err := s.run(ctx, plan, writerOf{}, true)
	// Ctrl-C is how the analysis of an endless query ends.
	if snapshot == nil || err != nil && ctx.Err() == nil {
		return err
	}
	return cmp.Or(out.Text(diagnose.Report(snapshot)), err)
}

// writerOf is a writer that hands each batch to write, if that is set.
type writerOf struct{ write func(*column.Batch) error }

func (w writerOf) Write(b *column.Batch) error {
	if w.write == nil {
		return nil
	}
	return w.write(b)
}

func (writerOf) Flush() error { return nil }
func (writerOf) Close() error { return nil }

// collect returns all the rows of a plan that ends.
func (s *Session) collect(ctx context.Context, plan *planner.Plan, out Output) (*column.Batch, error) {
	all := column.NewBatch(column.Types(plan.Fields))
	return all, s.runAndWarn(ctx, plan, writerOf{func(b *column.Batch) error {
		all.Append(b)
		return s.CheckRoom(all.Bytes())
	}}, out)
}
