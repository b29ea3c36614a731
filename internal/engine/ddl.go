package engine

import (
	"context"
	"slices"
	"strings"

	"stsql/catalog"
	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/connector/local"
	"stsql/internal/diag"
	"stsql/parser/ast"
	"stsql/planner"
)

const maxPartitions = 1024

// mayCreate reports whether a CREATE statement has work to do.
func (s *Session) mayCreate(create ast.Creation, kind string) (bool, error) {
	switch existing := s.catalog.Lookup(create.Name.Text); {
	case existing == nil || create.OrReplace && existing.Kind() == kind:
		return true, nil
	case create.IfNotExists:
		return false, nil
	case existing.Kind() == kind:
		return false, diag.At(create.Name.Pos, "%s %s already exists", kind, existing.ObjectName()).Hintf("use CREATE OR REPLACE, or drop it first")
	default:
		return false, diag.At(create.Name.Pos, "%s already exists as a %s", existing.ObjectName(), existing.Kind()).Hintf("drop it first")
	}
}

func (s *Session) createStream(ctx context.Context, create *ast.CreateStream) error {
	if wanted, err := s.mayCreate(create.Creation, "stream"); !wanted {
		return err
	}
	stream := &catalog.Stream{Name: create.Name.Text, Dir: s.config.Dir, Options: map[string]string{}, MaxFuture: catalog.DefaultMaxFuture}
	partitions, err := readStreamOptions(stream, create.Options)
	if err != nil {
		return err
	}
	if err := s.defineColumns(ctx, stream, create.Columns); err != nil {
		return err
	}
	if stream.Options["connector"] == "" {
		s.sources.local[stream] = local.New(stream.Stored(), partitions)
	}
	if err := s.checkStream(ctx, stream, create.Watermark); err != nil {
		return err
	}
	old, _ := s.catalog.Lookup(stream.Name).(*catalog.Stream)
	if err := s.keepRows(old, stream); err != nil {
		return err
	}
	return s.put(ctx, stream)
}

// put adds an object, unless it replaces one in a way that breaks a view.
func (s *Session) put(ctx context.Context, object catalog.Object) error {
	old, views := s.catalog.Lookup(object.ObjectName()), s.catalog.Users(object)
	s.catalog.Put(object)
	uses := make([][]string, len(views))
	for i, view := range views {
		var err error
		if uses[i], err = planner.CheckView(s.environment(ctx), view); err != nil {
			s.catalog.Put(old)
			return diag.Errorf("replacing %s would break view %s: %s", old.ObjectName(), view.Name, diag.From(err).Message).
				Hintf("drop or change that view first")
		}
	}
	for i, view := range views {
		view.Uses = uses[i]
	}
	return nil
}

// keepRows hands the rows of a local stream to the one that replaces it. It never discards any.
func (s *Session) keepRows(old, stream *catalog.Stream) error {
	rows, isLocal := s.sources.local[old]
	if !isLocal {
		return nil
	}
	if replacement := s.sources.local[stream]; replacement == nil || replacement.Partitions() != rows.Partitions() || !slices.Equal(old.Stored(), stream.Stored()) {
		return diag.Errorf("cannot replace %s with a stream of other columns, partitions or connector, since its rows would be lost", old.Name).
			Hintf("DROP STREAM %s first", old.Name)
	}
	s.sources.local[stream] = rows
	return nil
}

// readStreamOptions checks the options that are not a connector's, and returns a local stream's partitions.
func readStreamOptions(stream *catalog.Stream, options []ast.Option) (partitions int, err error) {
	for _, option := range options {
		stream.Options[option.Name.Text] = option.Value
	}
	partitions, isLocal := 1, stream.Options["connector"] == ""
	for _, option := range options {
		switch name, value := option.Name.Text, option.Value; {
		case name == "connector":
			stream.Options[name], err = parseConnector(value)
		case name == "on_error":
			stream.OnError, err = parseOnError(value)
		case name == "max_future":
			stream.MaxFuture, err = parseMaxFuture(value)
		case name == "idle_timeout" || name == "advance_when_idle" || name == "retention":
			err = diag.At(option.Name.Pos, "the option %s is not supported yet", name)
		case isLocal && name == "partitions":
			partitions, err = parseCount(name, value, maxPartitions)
		case isLocal:
			err = diag.At(option.Name.Pos, "a stream with no connector has no option %s", name).
				Hintf("to read files, add connector = 'file'").Suggest(name, []string{"connector", "partitions", "on_error", "max_future"})
		}
		if err != nil {
			return 0, diag.Locate(err, option.ValuePos)
		}
	}
	return partitions, nil
}

func parseConnector(value string) (string, error) {
	switch name := strings.ToLower(value); name {
	case "file", "stdin":
		return name, nil
	case "kafka", "generator", "redis", "postgres", "mysql":
		return "", diag.Errorf("the connector %s is not supported yet", name)
	}
	return "", diag.Errorf("unknown connector %s", diag.Quote(value)).Hintf("the connectors are 'file' and 'stdin'")
}

func parseMaxFuture(value string) (int64, error) {
	d, err := calendar.ParseDuration(value)
	if err == nil && d.Longest() < 0 {
		err = diag.Errorf("max_future cannot be negative")
	}
	return d.Longest(), err
}

func (s *Session) defineColumns(ctx context.Context, stream *catalog.Stream, definitions []ast.ColumnDef) error {
	if !slices.ContainsFunc(definitions, func(d ast.ColumnDef) bool { return d.Computed == nil }) {
		if stream.Options["connector"] == "" {
			return diag.Errorf("a stream with no connector needs its columns").Hintf("list them, as in CREATE STREAM %s (id BIGINT, ts TIMESTAMP)", stream.Name)
		}
		source, err := s.sources.openFile(stream)
		if err == nil {
			err = s.sources.during(ctx).inferColumns(stream, source)
		}
		if err != nil {
			return err
		}
	}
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

func (s *Session) createView(ctx context.Context, create *ast.CreateView) error {
	if wanted, err := s.mayCreate(create.Creation, "view"); !wanted {
		return err
	}
	view := &catalog.View{Name: create.Name.Text, Columns: create.Columns, Query: create.Query, QueryText: create.QueryText, Dir: s.config.Dir}
	uses, err := planner.CheckView(s.environment(ctx), view)
	if err != nil {
		return err
	}
	view.Uses = uses
	return s.put(ctx, view)
}

func (s *Session) drop(drop *ast.Drop) error {
	object, err := s.catalog.Find(drop.Name.Text)
	switch {
	case err != nil && drop.IfExists:
		return nil
	case err != nil:
		return err
	case !strings.EqualFold(object.Kind(), drop.Kind):
		return diag.Errorf("%s is a %s", object.ObjectName(), object.Kind()).Hintf("use DROP %s", strings.ToUpper(object.Kind()))
	}
	return s.catalog.Drop(object)
}
