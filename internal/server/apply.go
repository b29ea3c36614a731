package server

import (
	"log/slog"
	"slices"
	"strings"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/format"
	"stsql/parser"
	"stsql/parser/ast"
)

// step is one statement of the server's files, or of one that they SOURCE.
type step struct {
	ast.Statement
	dir string
}

// readScripts parses all the files, so that a mistake in one changes nothing.
func readScripts(paths []string) (steps []step, err error) {
	err = engine.ReadScripts(paths, func(statement ast.Statement, _ parser.Text, dir string) error {
		switch s := statement.(type) {
		case *ast.Query:
			if s.Emit != nil {
				return diag.At(s.Emit.Pos, "a file of a server cannot have a query with EMIT, which would never end").Hintf("make it a job or a materialized view")
			}
		case interface{ Head() *ast.Creation }:
			s.Head().OrReplace = !s.Head().IfNotExists
		}
		steps = append(steps, step{statement, dir})
		return nil
	})
	return steps, err
}

// apply runs statements in a session of their own, up to the first error.
func (s *Server) apply(steps []step) error {
	session := s.first.Attach(engine.Client{})
	for _, each := range steps {
		out := logOutput{s.config.Log.With("at", each.Position().String())}
		if insert, ok := each.Statement.(*ast.Insert); ok && slices.ContainsFunc(session.Objects(), func(o engine.Object) bool {
			return o.Kind == "stream" && strings.EqualFold(o.Name, insert.Target.Text)
		}) {
			out.Warn("this INSERT adds its rows again at each start and each reload; run it from a shell instead")
		}
		session.SetDir(each.dir)
		if err := session.Execute(s.ctx, each.Statement, out); err != nil {
			return err
		}
	}
	if len(s.config.Files) > 0 {
		s.config.Log.Info("files applied", "files", s.config.Files, "statements", len(steps))
	}
	return nil
}

// reload applies the files again. An error stops only that: all that ran before goes on.
func (s *Server) reload() {
	steps, err := readScripts(s.config.Files)
	if err == nil {
		err = s.apply(steps)
	}
	if err != nil && s.ctx.Err() == nil {
		LogError(s.config.Log, "reload failed", err)
	}
}

// logOutput is the Output of a statement whose result nobody sees.
type logOutput struct{ log *slog.Logger }

func (o logOutput) Rows(engine.Result) format.Writer {
	o.Warn("the result of this statement is discarded")
	return o
}

func (o logOutput) Text(text string) error {
	o.log.Info("result", "text", text)
	return nil
}

func (o logOutput) Warn(message string)     { o.log.Warn("warning", "message", message) }
func (logOutput) Write(*column.Batch) error { return nil }
func (logOutput) Flush() error              { return nil }
func (logOutput) Close() error              { return nil }
