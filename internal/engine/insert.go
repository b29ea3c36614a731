package engine

import (
	"context"
	"slices"
	"strings"

	"stsql/catalog"
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/parser/ast"
	"stsql/planner"
)

// partitionField is the column through which an inserted row picks its partition.
var partitionField = column.Field{Name: "_partition", Type: column.Int}

// insert adds all of a query's rows to a local stream or, if it fails, none.
func (s *Session) insert(ctx context.Context, insert *ast.Insert, out Output) error {
	object, err := s.catalog.Find(insert.Target.Text)
	if err != nil {
		return diag.Locate(err, insert.Target.Pos)
	}
	stream, _ := object.(*catalog.Stream)
	target, isLocal := s.sources.local[stream]
	if !isLocal {
		return diag.At(insert.Target.Pos, "INSERT into %s is not supported: it is not a local stream", object.ObjectName()).
			Hintf("insert into a stream that has no connector, or write a file with COPY (query) TO 'path'")
	}
	given, err := insertedFields(stream, insert.Columns)
	if err != nil {
		return err
	}
	plan, err := planner.Insert(s.environment(ctx), insert.Query, given)
	if err != nil {
		return err
	}
	rows := &collector{column.NewBatch(column.Types(given))}
	if err := s.run(ctx, plan, rows, out); err != nil {
		return err
	}
	shares, err := byPartition(rows.column(given, partitionField), target.Partitions())
	if err != nil {
		return diag.Locate(err, insert.Target.Pos)
	}
	all := &column.Batch{Rows: rows.Rows}
	for _, field := range stream.Stored() {
		all.Columns = append(all.Columns, rows.column(given, field))
	}
	share := column.NewBatch(all.Types())
	for partition, selection := range shares {
		if share.Select(all, selection); share.Rows > 0 {
			target.Append(partition, share)
		}
	}
	return nil
}

func insertedFields(stream *catalog.Stream, names []ast.Name) ([]column.Field, error) {
	if len(names) == 0 {
		return stream.Stored(), nil
	}
	var given []column.Field
	available := append(stream.Stored(), partitionField)
	for _, name := range names {
		if slices.ContainsFunc(stream.Columns, func(c catalog.Column) bool { return c.Computed != nil && strings.EqualFold(c.Name, name.Text) }) {
			return nil, diag.At(name.Pos, "column %s is computed, so it takes no value", name.Text)
		}
		i, err := findField(available, name, stream.Name)
		if err != nil {
			return nil, err
		}
		if slices.Contains(given, available[i]) {
			return nil, diag.At(name.Pos, "INSERT names column %s twice", name.Text)
		}
		given = append(given, available[i])
	}
	return given, nil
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

// collector is a writer that keeps the rows.
type collector struct{ *column.Batch }

func (c *collector) Write(b *column.Batch) error {
	c.Append(b)
	return nil
}

func (c *collector) Flush() error { return nil }
func (c *collector) Close() error { return nil }

// column returns the values of a field, which are NULL if it is not among those given.
func (c *collector) column(given []column.Field, field column.Field) *column.Vector {
	if i := slices.Index(given, field); i >= 0 {
		return c.Columns[i]
	}
	v := column.NewVector(field.Type)
	v.AppendNulls(c.Rows)
	return v
}
