package catalog

import (
	"encoding/json"

	"stsql/internal/diag"
	"stsql/parser"
	"stsql/parser/ast"
)

// Decode reads an object of some kind back from its JSON. The names of the objects' fields are thus a stored
// format. Syntax trees are left out of that, and parsed again from their text.
func Decode(kind string, data []byte) (object Object, err error) {
	switch kind {
	case "stream":
		stream := new(Stream)
		object, err = stream, decodeStream(data, stream, stream)
	case "table":
		table := new(Table)
		object, err = table, decodeStream(data, table, &table.Stream)
	case "view":
		view := new(View)
		object, err = view, decodeView(data, view, view)
	case "materialized view":
		view := new(MaterializedView)
		object, err = view, decodeView(data, view, &view.View)
	case "job":
		job := new(Job)
		if object, err = job, json.Unmarshal(data, job); err == nil && job.InsertText != "" {
			job.Insert, err = parse[*ast.Insert](job.Name, job.InsertText)
		}
	default:
		err = diag.Errorf("there is no kind of object called %s", diag.Quote(kind))
	}
	return object, err
}

func decodeStream(data []byte, whole any, stream *Stream) error {
	if err := json.Unmarshal(data, whole); err != nil {
		return err
	}
	for i, c := range stream.Columns {
		if c.ComputedText == "" {
			continue
		}
		query, err := parse[*ast.Query](stream.Name, "SELECT "+c.ComputedText)
		if err != nil {
			return err
		}
		stream.Columns[i].Computed = query.Body.(*ast.Select).Items[0].Expr
	}
	return nil
}

func decodeView(data []byte, whole any, view *View) (err error) {
	if err := json.Unmarshal(data, whole); err != nil {
		return err
	}
	for _, name := range view.ColumnNames {
		view.Columns = append(view.Columns, ast.Name{Text: name})
	}
	view.Query, err = parse[*ast.Query](view.Name, view.QueryText)
	return err
}

func parse[S ast.Statement](object, text string) (statement S, err error) {
	parsed, err := parser.Parse(parser.Text{Source: &diag.Source{Name: "the definition of " + object, Text: text}, End: len(text)})
	statement, ok := parsed.(S)
	if err == nil && !ok {
		err = diag.Errorf("the definition of %s is another kind of statement", object)
	}
	return statement, err
}
