// Package repl runs statements for a person, from a script or at a prompt, and prints their results.
// It is not part of the public API.
package repl

import (
	"context"
	"fmt"
	"io"
	"strings"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/format"
	"stsql/internal/format/output"
	"stsql/parser"
)

// Runner runs statements in one session. Results go to Stdout and all else to Stderr.
type Runner struct {
	Session        *engine.Session
	Format         string // one of output.Names
	Stdout, Stderr io.Writer
}

// Script runs the statements of source and stops at the first error.
func (r *Runner) Script(ctx context.Context, source *diag.Source) error {
	for _, text := range parser.Split(source) {
		if _, err := r.execute(ctx, text); err != nil {
			return err
		}
	}
	return nil
}

func (r *Runner) execute(ctx context.Context, text parser.Text) (hadResult bool, err error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	statement, err := parser.Parse(text)
	if err != nil {
		return false, err
	}
	out := &printer{runner: r}
	err = r.Session.Execute(ctx, statement, out)
	return out.hadResult, err
}

// PrintError shows an error as the command and the shell both do.
func PrintError(w io.Writer, err error) {
	fmt.Fprintf(w, "error: %v\n", diag.From(err))
}

// printer is the engine.Output of one statement.
type printer struct {
	runner    *Runner
	hadResult bool
}

func (p *printer) Rows(result engine.Result) format.Writer {
	p.hadResult = true
	writer, err := output.New(p.runner.Format, p.runner.Stdout, result.Fields, result.Zone)
	if err != nil {
		return failedWriter{err}
	}
	return writer
}

func (p *printer) Text(text string) error {
	p.hadResult = true
	_, err := fmt.Fprintln(p.runner.Stdout, strings.TrimSuffix(text, "\n"))
	return err
}

func (p *printer) Warn(message string) {
	lines := strings.Split(message, "\n")
	for i, line := range lines {
		lines[i] = diag.Printable(line)
	}
	fmt.Fprintf(p.runner.Stderr, "warning: %s\n", strings.Join(lines, "\n"))
}

// failedWriter carries an error out of Rows, which cannot return one.
type failedWriter struct{ err error }

func (f failedWriter) Write(*column.Batch) error { return f.err }
func (f failedWriter) Flush() error              { return f.err }
func (f failedWriter) Close() error              { return f.err }
