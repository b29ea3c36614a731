package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"stsql/catalog"
	"stsql/internal/aggregate"
	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/function"
	"stsql/parser/ast"
	"stsql/planner"
)

func (s *Session) explain(ctx context.Context, explain *ast.Explain, out Output) error {
	plan, err := planner.Query(s.environment(ctx), explain.Query)
	if err != nil {
		return err
	}
	for _, warning := range plan.Warnings {
		out.Warn(warning)
	}
	return out.Text(plan.Explain(s.settings.parallelism))
}

func (s *Session) show(show *ast.Show, out Output) error {
	var rows [][]string
	switch show.What {
	case "SETTINGS":
		for _, each := range allSettings {
			rows = append(rows, []string{each.name, each.get(&s.settings), each.summary})
		}
		return s.writeTexts(out, []string{"name", "value", "summary"}, rows)
	case "FUNCTIONS":
		for name, doc := range aggregate.Docs {
			rows = append(rows, []string{name, doc.Signature, doc.Summary})
		}
		for _, doc := range function.All() {
			rows = append(rows, []string{doc.Name, doc.Signature, doc.Summary})
		}
		slices.SortFunc(rows, slices.Compare)
		return s.writeTexts(out, []string{"name", "signature", "summary"}, rows)
	case "VIEWS":
		for _, object := range s.catalog.All() {
			if view, ok := object.(*catalog.View); ok {
				rows = append(rows, []string{view.Name})
			}
		}
		return s.writeTexts(out, []string{"name"}, rows)
	}
	for _, object := range s.catalog.All() {
		if stream, ok := object.(*catalog.Stream); ok {
			rows = append(rows, []string{stream.Name, cmp.Or(stream.Options["connector"], "local")})
		}
	}
	return s.writeTexts(out, []string{"name", "connector"}, rows)
}

func (s *Session) showCreate(show *ast.ShowCreate, out Output) error {
	object, err := s.catalog.Find(show.Name.Text)
	if err != nil {
		return diag.Locate(err, show.Name.Pos)
	}
	lines := strings.Split(object.SQL(), "\n")
	for i, line := range lines {
		lines[i] = diag.Printable(strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", "  "))
	}
	return out.Text(strings.Join(lines, "\n"))
}

func (s *Session) describe(ctx context.Context, describe *ast.Describe, out Output) error {
	table := describe.Table
	all := &ast.Query{Pos: table.Pos, Body: &ast.Select{Pos: table.Pos, Items: []ast.SelectItem{{Pos: table.Pos}}, From: table}}
	plan, err := planner.Query(s.environment(ctx), all)
	if err != nil {
		return err
	}
	stream, _ := s.catalog.Lookup(table.Name).(*catalog.Stream)
	var rows [][]string
	for i, field := range plan.Fields {
		var notes []string
		if stream != nil && !table.IsPath {
			if c := stream.Columns[i]; c.Computed != nil {
				notes = append(notes, "AS "+c.ComputedText)
			}
			if w := stream.Watermark; w != nil && w.Column == field.Name {
				notes = append(notes, "WATERMARK LAG "+calendar.Span(w.Lag))
			}
		}
		rows = append(rows, []string{field.Name, field.Type.String(), strings.Join(notes, ", ")})
	}
	return s.writeTexts(out, []string{"name", "type", "note"}, rows)
}

// writeTexts gives a result whose columns are all VARCHAR.
func (s *Session) writeTexts(out Output, names []string, rows [][]string) error {
	var fields []column.Field
	for _, name := range names {
		fields = append(fields, column.Field{Name: name, Type: column.Varchar})
	}
	b := column.NewBatch(column.Types(fields))
	for _, row := range rows {
		for i, text := range row {
			b.Columns[i].AppendText([]byte(text))
		}
		b.Rows++
	}
	w := out.Rows(Result{Fields: fields, Zone: s.settings.zone})
	if err := w.Write(b); err != nil {
		return err
	}
	return w.Close()
}
