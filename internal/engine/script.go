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

// source runs the statements of a file, whose relative paths start at its own folder.
func (s *Session) source(ctx context.Context, statement *ast.Source, out Output) error {
	path := s.resolve(statement.Path.Text)
	if s.sourceDepth == maxSourceDepth {
		return diag.At(statement.Path.Pos, "SOURCE is nested %d deep", maxSourceDepth).Hintf("check that %s does not source itself", statement.Path.Text)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return diag.At(statement.Path.Pos, "cannot read the script %s: %v", diag.Quote(path), errors.Unwrap(err))
	}
	defer func(dir string) { s.config.Dir, s.sourceDepth = dir, s.sourceDepth-1 }(s.config.Dir)
	s.config.Dir, s.sourceDepth = filepath.Dir(path), s.sourceDepth+1
	for _, part := range parser.Split(&diag.Source{Name: path, Text: string(text)}) {
		parsed, err := parser.Parse(part)
		if err == nil {
			err = ctx.Err()
		}
		if err == nil {
			err = s.Execute(ctx, parsed, out)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// resolve returns the path that a statement means.
func (s *Session) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.config.Dir, path)
}
