package engine

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"stsql/catalog"
	"stsql/internal/aggregate"
	"stsql/internal/calendar"
	"stsql/internal/connector/file"
	"stsql/internal/diag"
	"stsql/internal/function"
	"stsql/parser"
	"stsql/parser/ast"
	"stsql/planner"
)

func (s *Session) show(show *ast.Show, out Output) error {
	var rows [][]any
	switch show.What {
	case "SETTINGS":
		for _, each := range allSettings {
			rows = append(rows, []any{each.name, each.get(&s.settings), each.summary})
		}
		return s.writeRows(out, texts("name", "value", "summary"), rows)
	case "FUNCTIONS":
		for name, doc := range aggregate.Docs {
			rows = append(rows, []any{name, doc.Signature, doc.Summary})
		}
		for _, doc := range function.All() {
			rows = append(rows, []any{doc.Name, doc.Signature, doc.Summary})
		}
		slices.SortFunc(rows, func(a, b []any) int { return strings.Compare(a[0].(string), b[0].(string)) })
		return s.writeRows(out, texts("name", "signature", "summary"), rows)
	case "JOBS":
		table := systemTables[jobsName]
		return s.writeRows(out, table.fields, table.rowsOfAll(s.jobs))
	}
	for _, object := range s.catalog.All() {
		// A materialized view is a view too.
		if kinds := strings.ToUpper(object.Kind()) + "S"; strings.HasSuffix(kinds, show.What) {
			connector := "local"
			if stream := rowsOf(object); stream != nil {
				connector = cmp.Or(stream.Options["connector"], connector)
			}
			rows = append(rows, []any{object.ObjectName(), connector})
		}
	}
	if strings.HasSuffix(show.What, "VIEWS") {
		return s.writeRows(out, texts("name"), rows)
	}
	return s.writeRows(out, texts("name", "connector"), rows)
}

func (s *Session) showCreate(show *ast.ShowCreate, out Output) error {
	object, err := s.catalog.Find(show.Name.Text)
	if err != nil {
		return diag.Locate(err, show.Name.Pos)
	}
	return showDefinition(object, out)
}

func showDefinition(object catalog.Object, out Output) error {
	lines := strings.Split(diag.Mask(object.SQL()), "\n")
	for i, line := range lines {
		lines[i] = diag.Printable(strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", "  "))
	}
	return out.Text(strings.Join(lines, "\n"))
}

// describe lists the columns of anything that FROM can name or, for a job, those of its result.
func (s *Session) describe(ctx context.Context, describe *ast.Describe, out Output) error {
	table := describe.Table
	object := s.catalog.Lookup(table.Name)
	if table.IsPath && table.Name != "" || object == nil && strings.EqualFold(table.Name, "stdin") {
		return s.describeUndeclared(ctx, table, out)
	}
	var plan *planner.Plan
	if _, isJob := object.(*catalog.Job); isJob {
		plan = s.jobs.named(table.Name).snapshot().Plan
	} else {
		all := &ast.Query{Pos: table.Pos, Body: &ast.Select{Pos: table.Pos, Items: []ast.SelectItem{{Pos: table.Pos}}, From: table}}
		var err error
		if plan, err = planner.Query(s.environment(ctx), all); err != nil {
			return err
		}
	}
	var rows [][]any
	for i, field := range plan.Fields {
		rows = append(rows, []any{field.Name, field.Type.String(), strings.Join(notes(object, i), ", ")})
	}
	return s.writeRows(out, texts("name", "type", "note"), rows)
}

// describeUndeclared shows what is inferred of a path or of standard input, as the statement that declares it.
func (s *Session) describeUndeclared(ctx context.Context, table *ast.Table, out Output) error {
	path, name := "", "events"
	if table.IsPath {
		path = table.Name
		location, _, _ := strings.Cut(path, "://")
		if base, _, _ := strings.Cut(filepath.Base(location), "."); location == path && parser.QuoteName(base) == base {
			name = base
		}
	}
	inferred, err := s.sources.during(ctx, s.settings).Infer(path, s.objectOrigin())
	if err != nil {
		return diag.Locate(err, table.Pos)
	}
	stream := *inferred
	stream.Name, stream.Options = cmp.Or(stream.Options["topic"], name), maps.Clone(stream.Options)
	if files, ok := s.sources.kept[inferred].(*file.Source); ok {
		options, doubts := files.Inference()
		maps.Copy(stream.Options, options)
		for _, doubt := range doubts {
			out.Warn(diag.Printable(doubt))
		}
	}
	return showDefinition(&stream, out)
}

// notes says what is special about column i of an object, which may be nil.
func notes(object catalog.Object, i int) (notes []string) {
	stream := rowsOf(object)
	if stream == nil {
		return nil
	}
	c := stream.Columns[i]
	if c.Computed != nil {
		notes = append(notes, "AS "+c.ComputedText)
	}
	switch o := object.(type) {
	case *catalog.Stream, *catalog.Table:
		if slices.Contains(stream.PrimaryKey, c.Name) {
			notes = append(notes, "PRIMARY KEY")
		}
		if w := stream.Watermark; w != nil && w.Column == c.Name {
			notes = append(notes, "WATERMARK LAG "+calendar.Span(w.Lag))
		}
	case *catalog.MaterializedView:
		if o.Updates && slices.Contains(slices.Concat(o.Key...), c.Name) {
			notes = append(notes, "key")
		}
		if slices.ContainsFunc(o.Times, func(t catalog.Time) bool { return t.Column == c.Name }) {
			notes = append(notes, "event time")
		}
	}
	return notes
}
