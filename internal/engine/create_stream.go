package engine

import (
	"context"
	"slices"
	"strings"

	"stsql/catalog"
	"stsql/internal/column"
	"stsql/internal/connector/local"
	"stsql/internal/diag"
	"stsql/parser/ast"
	"stsql/planner"
)

func (s *Session) createStream(ctx context.Context, create *ast.CreateStream) error {
	if wanted, err := s.mayCreate(create.Creation, "stream"); !wanted {
		return err
	}
	stream := catalog.NewStream(create.Name.Text, s.config.Dir)
	partitions, err := readStreamOptions(stream, s.withoutConnector(create.Options))
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(create.Columns, func(d ast.ColumnDef) bool { return d.Computed == nil }) {
		if err := s.sources.during(ctx, s.settings.zone).inferColumns(stream); err != nil {
			return err
		}
	}
	if err := defineColumns(stream, create.Columns); err != nil {
		return err
	}
	if stream.Options["connector"] == "" {
		spec := local.StreamSpec{Name: stream.Name, Fields: stream.Stored(), Partitions: partitions}
		if s.sources.kept[stream], err = local.OpenStream(s.sources.store, newPrefix(), spec); err != nil {
			return err
		}
	}
	if err := s.checkStream(ctx, stream, create.Watermark); err != nil {
		return err
	}
	old, _ := s.catalog.Lookup(stream.Name).(*catalog.Stream)
	if rows, isLocal := s.sources.kept[old].(*local.Stream); isLocal {
		replacement, _ := s.sources.kept[stream].(*local.Stream)
		if replacement == nil || replacement.Partitions() != rows.Partitions() || !slices.Equal(old.Stored(), stream.Stored()) {
			return diag.Errorf("cannot replace %s with a stream of other columns, partitions or connector, since its rows would be lost", old.Name).
				Hintf("DROP STREAM %s first", old.Name)
		}
		s.sources.kept[stream] = rows
	}
	return s.put(ctx, stream)
}

func (s *Session) createTable(ctx context.Context, create *ast.CreateTable) error {
	if wanted, err := s.mayCreate(create.Creation, "table"); !wanted {
		return err
	}
	for _, option := range s.withoutConnector(create.Options) {
		if option.Name.Text == "connector" {
			return diag.At(option.Name.Pos, "a table with a connector is not supported yet").
				Hintf("read the rows as a stream, and put them into a table with INSERT or CREATE JOB")
		} else if !s.settings.connectorsOff {
			return diag.At(option.Name.Pos, "a table with no connector has no option %s", option.Name.Text)
		}
	}
	if create.Watermark != nil {
		return diag.At(create.Watermark.Pos, "a table with a WATERMARK is not supported yet")
	}
	if len(create.PrimaryKey) == 0 {
		return diag.Errorf("a table needs a PRIMARY KEY").Hintf("add one, as in PRIMARY KEY (id); for rows that are only ever added, use CREATE STREAM")
	}
	table := &catalog.Table{Stream: *catalog.NewStream(create.Name.Text, s.config.Dir)}
	if err := defineColumns(&table.Stream, create.Columns); err != nil {
		return err
	}
	fields := table.Stored()
	key, err := placesOf(&table.Stream, fields, create.PrimaryKey, "PRIMARY KEY")
	if err != nil {
		return err
	}
	for _, i := range key {
		table.PrimaryKey = append(table.PrimaryKey, fields[i].Name)
	}
	rows, err := local.OpenTable(s.sources.store, newPrefix(), local.TableSpec{Name: table.Name, Fields: fields, Key: key})
	if err != nil {
		return err
	}
	if old, ok := s.catalog.Lookup(table.Name).(*catalog.Table); ok {
		if !slices.Equal(old.Stored(), fields) || !slices.Equal(old.PrimaryKey, table.PrimaryKey) {
			return diag.Errorf("cannot replace %s with a table of other columns or another key, since its rows would be lost", old.Name).
				Hintf("DROP TABLE %s first", old.Name)
		}
		rows = s.sources.kept[&old.Stream].(*local.Table)
	}
	s.sources.kept[&table.Stream] = rows
	if err := s.checkStream(ctx, &table.Stream, nil); err != nil {
		return err
	}
	return s.put(ctx, table)
}

func defineColumns(stream *catalog.Stream, definitions []ast.ColumnDef) error {
	for _, d := range definitions {
		if slices.ContainsFunc(stream.Columns, func(c catalog.Column) bool { return strings.EqualFold(c.Name, d.Name.Text) }) {
			return diag.At(d.Name.Pos, "there are two columns named %s", d.Name.Text)
		}
		c := catalog.Column{Field: column.Field{Name: d.Name.Text}, Computed: d.Computed, ComputedText: d.ComputedText}
		if d.Computed == nil {
			var err error
			if c.Type, err = column.ParseType(d.Type.Name, d.Type.Args); err != nil {
				return diag.Locate(err, d.Type.Pos)
			}
		}
		stream.Columns = append(stream.Columns, c)
	}
	return nil
}

// checkStream finds the types of a stream's computed columns and gives it its watermark.
func (s *Session) checkStream(ctx context.Context, stream *catalog.Stream, clause *ast.Watermark) error {
	fields, err := planner.CheckStream(s.environment(ctx), stream)
	if err != nil {
		return err
	}
	for i, field := range fields {
		stream.Columns[i].Type = field.Type
	}
	if clause == nil {
		return nil
	}
	i, err := findField(fields, ast.Name{Pos: clause.Column.Pos, Text: clause.Column.Name}, stream.Name)
	if err != nil {
		return err
	}
	lag, err := planner.Lag(clause)
	if err != nil {
		return err
	}
	stream.Watermark = &catalog.Watermark{Column: fields[i].Name, Lag: lag}
	_, err = planner.CheckStream(s.environment(ctx), stream)
	return diag.Locate(err, clause.Column.Pos)
}

func findField(fields []column.Field, name ast.Name, stream string) (int, error) {
	i := slices.IndexFunc(fields, func(f column.Field) bool { return strings.EqualFold(f.Name, name.Text) })
	if names := column.Names(fields); i < 0 {
		return i, diag.At(name.Pos, "%s has no column %s", stream, name.Text).Hintf("the columns are %s", diag.List(names)).Suggest(name.Text, names)
	}
	return i, nil
}

// placesOf finds the stored columns that a clause names.
func placesOf(stream *catalog.Stream, fields []column.Field, names []ast.Name, clause string) (places []int, err error) {
	for _, name := range names {
		if slices.ContainsFunc(stream.Columns, func(c catalog.Column) bool { return c.Computed != nil && strings.EqualFold(c.Name, name.Text) }) {
			return nil, diag.At(name.Pos, "column %s is computed, so %s cannot name it", name.Text, clause)
		}
		i, err := findField(fields, name, stream.Name)
		if err != nil {
			return nil, err
		}
		if slices.Contains(places, i) {
			return nil, diag.At(name.Pos, "%s names column %s twice", clause, name.Text)
		}
		places = append(places, i)
	}
	return places, nil
}
