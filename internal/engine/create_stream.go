package engine

import (
	"context"
	"maps"
	"slices"
	"strings"

	"stsql/catalog"
	"stsql/internal/column"
	"stsql/internal/connector/local"
	"stsql/internal/diag"
	"stsql/internal/store"
	"stsql/parser/ast"
	"stsql/planner"
)

func (s *Session) createStream(ctx context.Context, create *ast.CreateStream) error {
	if wanted, err := s.mayCreate(create.Creation, "stream"); !wanted {
		return err
	}
	stream := catalog.NewStream(create.Name.Text, s.objectOrigin())
	if err := readStreamOptions(stream, s.withoutConnector(create.Options)); err != nil {
		return err
	}
	old, _ := s.catalog.Lookup(stream.Name).(*catalog.Stream)
	isSameSource := old != nil && hasSameRows(old, stream)
	if stream.Created = s.config.Clock.Now(); isSameSource {
		stream.Created = old.Created
	}
	switch hasColumns := slices.ContainsFunc(create.Columns, func(d ast.ColumnDef) bool { return d.Computed == nil }); {
	case hasColumns:
	case isSameSource && old.Inferred && len(s.jobsUsing(old)) > 0:
		stream.Inferred = true
		stream.Store(old.Stored())
	default:
		if err := s.sources.during(ctx, s.settings).inferColumns(stream); err != nil {
			return err
		}
	}
	if err := defineColumns(stream, create.Columns); err != nil {
		return err
	}
	if err := s.checkStream(ctx, stream, create.Watermark); err != nil {
		return err
	}
	if old != nil {
		if err := s.checkStreamReplacement(old, stream); err != nil {
			return err
		}
	}
	return s.putWithRows(ctx, stream)
}

// checkStreamReplacement refuses a change that would lose a local stream's rows, or alter what running jobs read.
func (s *Session) checkStreamReplacement(old, stream *catalog.Stream) error {
	if old.Partitions > 0 && (old.Partitions != stream.Partitions || !startsWith(stream.Stored(), old.Stored())) {
		return diag.Errorf("cannot replace %s with a stream of other columns, partitions or connector, since its rows would be lost", old.Name).
			Hintf("new columns can only be added at the end; for any other change, DROP STREAM %s first", old.Name)
	}
	narrowed := *stream
	narrowed.Columns, narrowed.Options = stream.Columns[:min(len(old.Columns), len(stream.Columns))], old.Options
	if narrowed.SQL() == old.SQL() && hasSameRows(old, stream) {
		return nil
	}
	if err := s.refuseInUse(old); err != nil {
		return diag.From(err).Hintf("a stream in use can only gain columns at its end, and change options that do not say which rows it has; else drop those first")
	}
	return nil
}

// hasSameRows reports whether the positions that jobs have in one stream are also good for another.
func hasSameRows(old, stream *catalog.Stream) bool {
	for _, name := range []string{"connector", "topic", "path", "follow", "format", "header", "delimiter", "encoding", "multiline", "skip_lines", "quoted",
		"partitions", "dataset", "rate", "rows", "seed", "start", "lookup"} {
		if old.Options[name] != stream.Options[name] {
			return false
		}
	}
	// If the folder of the script is gone, the files have moved with it.
	return old.Dir == stream.Dir || old.Options["connector"] != "file" || checkFolder(old) != nil
}

func startsWith(fields, first []column.Field) bool {
	return len(fields) >= len(first) && slices.Equal(fields[:len(first)], first)
}

// putWithRows adds a stream or a table. If it is local, it takes the rows of the one that it replaces.
func (s *Session) putWithRows(ctx context.Context, object catalog.Object) error {
	stream, r := rowsOf(object), s.newRecord(object, true)
	old := rowsOf(s.catalog.Lookup(stream.Name))
	kept := s.sources.kept[old]
	if isLocal(kept) {
		s.sources.kept[stream] = kept
	} else if err := s.openRows(r); err != nil {
		return err
	}
	save := func(define func(*store.Txn)) error {
		return s.commit(func(txn *store.Txn) error {
			define(txn)
			if rows, ok := kept.(*local.Stream); ok {
				return rows.Alter(txn, s.streamSpec(stream))
			}
			return nil
		})
	}
	err := s.reshape(func() error { return s.put(ctx, r, save) })
	if err != nil || old == nil || maps.Equal(old.Options, stream.Options) && old.Dir == stream.Dir {
		return err
	}
	// Jobs take up the new options as they would after a restart.
	for _, user := range s.jobsUsing(object) {
		s.jobs.named(user.ObjectName()).Stop(context.WithoutCancel(ctx), true)
		s.recoverJob(ctx, s.recordOf(user.ObjectName()))
	}
	return nil
}

func (s *Session) createTable(ctx context.Context, create *ast.CreateTable) error {
	if wanted, err := s.mayCreate(create.Creation, "table"); !wanted {
		return err
	}
	table := &catalog.Table{Stream: *catalog.NewStream(create.Name.Text, s.objectOrigin())}
	if err := readTableOptions(table, s.withoutConnector(create.Options), create.Watermark != nil); err != nil {
		return err
	}
	if connector := table.Options["connector"]; create.Watermark != nil && connector != "" && connector != "kafka" {
		return diag.At(create.Watermark.Pos, "a table with the connector %s has only its current rows, so it takes no WATERMARK", connector).
			Hintf("only local and Kafka tables keep versions")
	}
	if len(create.PrimaryKey) == 0 {
		return diag.Errorf("a table needs a PRIMARY KEY").Hintf("add one, as in PRIMARY KEY (id); for rows that are only ever added, use CREATE STREAM")
	}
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
	if err := s.checkStream(ctx, &table.Stream, create.Watermark); err != nil {
		return err
	}
	if old, ok := s.catalog.Lookup(table.Name).(*catalog.Table); ok && old.SQL() != table.SQL() {
		wasLocal, isLocal := old.Options["connector"] == "", table.Options["connector"] == ""
		if wasLocal && (!isLocal || !slices.Equal(old.Stored(), fields) || !slices.Equal(old.PrimaryKey, table.PrimaryKey)) {
			return diag.Errorf("cannot replace %s with a table of other columns, another key or a connector, since its rows would be lost", old.Name).
				Hintf("DROP TABLE %s first", old.Name)
		}
		if wasLocal && (old.Watermark == nil) != (table.Watermark == nil) {
			return diag.Errorf("cannot add or remove the WATERMARK of %s, since it decides whether versions are kept", old.Name).Hintf("DROP TABLE %s first", old.Name)
		}
		reoptioned := *table
		if reoptioned.Options = old.Options; reoptioned.SQL() != old.SQL() || !hasSameRows(&old.Stream, &table.Stream) || s.movesTarget(old, table) {
			if err := s.refuseInUse(old); err != nil {
				return err
			}
		}
	}
	return s.putWithRows(ctx, table)
}

func defineColumns(stream *catalog.Stream, definitions []ast.ColumnDef) error {
	for _, d := range definitions {
		if slices.ContainsFunc(stream.Columns, func(c catalog.Column) bool { return strings.EqualFold(c.Name, d.Name.Text) }) {
			return diag.At(d.Name.Pos, "there are two columns named %s", d.Name.Text)
		}
		c := catalog.Column{Field: column.Field{Name: d.Name.Text}, Computed: d.Computed, ComputedText: d.ComputedText}
		if d.Computed == nil {
			var err error
			if c.Type, err = planner.Type(d.Type); err != nil {
				return err
			}
		}
		stream.Columns = append(stream.Columns, c)
	}
	return nil
}

// checkStream finds the types of a stream's computed columns and gives it its watermark.
func (s *Session) checkStream(ctx context.Context, stream *catalog.Stream, clause *ast.Watermark) error {
	if stream.Options["connector"] == "" {
		// Planning reads no rows, and a local stream gets its own only once it is known to be sound.
		s.sources.kept[stream] = local.Constant(stream.Stored(), column.NewBatch(column.Types(stream.Stored())))
	}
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
	i := column.FindField(fields, name.Text)
	if names := column.Names(fields); i < 0 {
		return i, diag.At(name.Pos, "%s has no column %s", stream, name.Text).OfKind(diag.UnknownColumn).Hintf("the columns are %s", diag.List(names)).Suggest(name.Text, names)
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
