package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"stsql/catalog"
	"stsql/internal/background"
	"stsql/internal/column"
	"stsql/internal/connector/local"
	"stsql/internal/diag"
	"stsql/internal/store"
	"stsql/parser/ast"
	"stsql/planner"
)

// insert adds all of a query's rows to a stream or a table or, if it fails, none.
func (s *Session) insert(ctx context.Context, insert *ast.Insert, out Output) error {
	if emit := insert.Query.Emit; emit != nil {
		return diag.At(emit.Pos, "INSERT cannot have EMIT, since it adds its rows only once it has them all").
			Hintf("to keep inserting, write CREATE JOB name AS INSERT …")
	}
	t, err := s.target(insert.Target, insert.Columns)
	if err != nil {
		return err
	}
	plan, err := planner.Insert(s.environment(ctx), insert.Query, t.Target)
	if err != nil {
		return err
	}
	s.warnBefore(plan, out)
	if !t.isLocal() && t.key == nil {
		return s.writeOutside(ctx, t, out, func(write func(*column.Batch) error) error {
			return s.runAndWarn(ctx, plan, writerOf{write: write}, out)
		})
	}
	rows, err := s.collect(ctx, plan, out)
	if err != nil {
		return diag.Locate(err, insert.Target.Pos)
	}
	return s.add(ctx, t, rows, out)
}

// add writes rows that have the target's Fields, and waits for their effect.
func (s *Session) add(ctx context.Context, t *target, rows *column.Batch, out Output) error {
	if err := t.checkKeys(rows); err != nil {
		return diag.Locate(err, t.Name.Pos)
	}
	return s.apply(ctx, t, rows, out)
}

// apply is add with no check, for rows that may also be taken back.
func (s *Session) apply(ctx context.Context, t *target, rows *column.Batch, out Output) error {
	if err := s.write(ctx, t, rows, out); err != nil {
		return diag.Locate(err, t.Name.Pos)
	}
	s.written = int64(rows.Rows)
	err := s.spread(ctx, out, t.Name.Text)
	// An error would invite the client to write the rows again.
	if err != nil && ctx.Err() != nil {
		out.Warn("the rows are stored, but the jobs that read them were not waited for")
		err = nil
	}
	return err
}

// Load is an INSERT of the rows that read returns. It is told their fields: the named columns, or else all.
func (s *Session) Load(ctx context.Context, name ast.Name, columns []ast.Name, out Output, read func([]column.Field) (*column.Batch, error)) error {
	return s.statement(ctx, out, func() error {
		t, err := s.target(name, columns)
		if err != nil {
			return err
		}
		rows, err := read(t.Fields)
		if err != nil {
			return err
		}
		return s.add(ctx, t, rows, out)
	})
}

// write commits rows that have the target's Fields.
func (s *Session) write(ctx context.Context, t *target, rows *column.Batch, out Output) error {
	switch to := t.sink.(type) {
	case *local.Table:
		return s.commitRows(t.Name.Text, func(txn *store.Txn) error { return to.Apply(txn, t.widen(rows)) })
	case *local.Stream:
		shares, err := byPartition(t.column(rows, partitionField), to.Partitions())
		if err != nil {
			return err
		}
		all := t.widen(rows)
		selected := make([]*column.Batch, len(shares))
		for partition, selection := range shares {
			selected[partition] = column.NewBatch(all.Types())
			selected[partition].Select(all, selection)
		}
		return s.commitRows(t.Name.Text, func(txn *store.Txn) error { return to.Append(txn, selected...) })
	}
	return s.writeOutside(ctx, t, out, func(write func(*column.Batch) error) error { return write(rows) })
}

// writeOutside writes to a file, a topic or a server as a job would that takes just one checkpoint. It is stored as
// a job that has been dropped, so that whatever stops it, it is either completed or cleared away.
func (s *Session) writeOutside(ctx context.Context, t *target, out Output, fill func(write func(*column.Batch) error) error) error {
	r := s.newRecord(&catalog.Job{Target: t.Name.Text}, false)
	r.Job, r.Dropped = new(jobRecord), true
	s.inserts.Store(r.ID, nil)
	defer s.inserts.Delete(r.ID)
	if err := s.change(r.put); err != nil {
		return diag.Locate(err, t.Name.Pos)
	}
	err := s.outputOf(t, r, s.settings).WriteOnce(ctx, fill)
	if errors.As(err, new(background.UnpublishedError)) {
		s.untidy.Store(true)
		out.Warn(fmt.Sprintf("the rows are stored, but not all in %s yet: %s; %s", t.Name.Text, diag.From(err).Message, triesAgain))
		return nil
	}
	// After a fault of the disk, only a later writer can tell what this one has left.
	if diag.IsPassing(err) && s.Durable() && len(s.store.Keys(r.jobPrefix())) > 0 || s.change(r.delete) != nil {
		s.untidy.Store(true)
	}
	return diag.Locate(err, t.Name.Pos)
}

// byPartition selects each partition's rows. NULL picks partition 0.
func byPartition(numbers *column.Vector, partitions int) ([][]int32, error) {
	shares := make([][]int32, partitions)
	for row, number := range numbers.Ints {
		if numbers.IsNull(row) {
			number = 0
		}
		if number < 0 || number >= int64(partitions) {
			return nil, diag.Errorf("there is no partition %d: the stream has %s, numbered from 0", number, diag.Count(partitions, "partition")).
				Hintf("create it WITH (partitions = n)")
		}
		shares[number] = append(shares[number], int32(row))
	}
	return shares, nil
}

func (t *target) checkKeys(rows *column.Batch) error {
	for i, field := range t.Fields {
		if row := slices.Index(rows.Columns[i].Nulls, true); row >= 0 && slices.Contains(t.Key, field.Name) {
			return diag.Errorf("row %d has NULL for %s, which is in the primary key of %s", row+1, field.Name, t.Name.Text).OfKind(diag.NullKey).
				Hintf("leave such rows out with WHERE, or give them a key with COALESCE")
		}
	}
	return nil
}

func (s *Session) delete(ctx context.Context, statement *ast.Delete, out Output) error {
	name := statement.Target
	if object := s.catalog.Lookup(name.Text); object != nil && object.Kind() != "table" {
		return diag.At(name.Pos, "cannot DELETE from %s %s", object.Kind(), object.ObjectName()).Hintf("only the rows of a table can be deleted")
	}
	t, err := s.target(name, nil)
	if err != nil {
		return err
	}
	plan, err := planner.Query(s.environment(ctx), t.rowsToDelete(statement))
	if err != nil {
		return err
	}
	rows, err := s.collect(ctx, plan, out)
	if err != nil {
		return err
	}
	rows.Weights = slices.Repeat([]int64{-1}, rows.Rows)
	return s.apply(ctx, t, rows, out)
}

// rowsToDelete returns the query of the rows that a DELETE means.
func (t *target) rowsToDelete(statement *ast.Delete) *ast.Query {
	name := statement.Target
	matching := &ast.Select{Pos: statement.Pos, From: &ast.Table{Pos: name.Pos, Name: name.Text}, Where: statement.Where}
	for _, field := range t.Fields {
		matching.Items = append(matching.Items, ast.SelectItem{Pos: name.Pos, Expr: &ast.Column{Pos: name.Pos, Name: field.Name}})
	}
	return &ast.Query{Pos: statement.Pos, Body: matching}
}
