package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"stsql/internal/diag"
	"stsql/parser"
	"stsql/parser/ast"
)

// maxSourceDepth stops a script that sources itself, by whatever path.
const maxSourceDepth = 32

// Scripts is a client's place among the files that SOURCE runs.
type Scripts struct {
	// Dir is where relative paths start.
	Dir   string
	depth int
}

// Source has run execute each statement of a file, while Dir is that file's folder.
func (s *Scripts) Source(statement *ast.Source, run func(parser.Text) error) error {
	path := resolve(s.Dir, statement.Path.Text)
	if s.depth == maxSourceDepth {
		return diag.At(statement.Path.Pos, "SOURCE is nested %d deep", maxSourceDepth).Hintf("check that %s does not source itself", statement.Path.Text)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return diag.At(statement.Path.Pos, "cannot read the script %s: %v", diag.Quote(path), errors.Unwrap(err))
	}
	defer func(outer Scripts) { *s = outer }(*s)
	s.Dir, s.depth = filepath.Dir(path), s.depth+1
	for _, part := range parser.Split(&diag.Source{Name: path, Text: string(text)}) {
		if err := run(part); err != nil {
			return err
		}
	}
	return nil
}

// ReadScripts parses some files, and those that they SOURCE. It gives take each other statement, with the folder in which its paths start.
func ReadScripts(paths []string, take func(statement ast.Statement, text parser.Text, dir string) error) error {
	var scripts Scripts
	var read func(parser.Text) error
	read = func(text parser.Text) error {
		statement, err := parser.Parse(text)
		if source, ok := statement.(*ast.Source); ok {
			return scripts.Source(source, read)
		} else if err != nil {
			return err
		}
		return take(statement, text, scripts.Dir)
	}
	for _, path := range paths {
		if err := scripts.Source(&ast.Source{Path: &ast.Literal{Text: path}}, read); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) source(ctx context.Context, statement *ast.Source, out Output) error {
	if err := s.confinementOf(s.origin()).checkPath(resolve(s.scripts.Dir, statement.Path.Text)); err != nil {
		return diag.Locate(err, statement.Path.Pos)
	}
	return s.scripts.Source(statement, func(text parser.Text) error { return s.Run(ctx, text, out) })
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
