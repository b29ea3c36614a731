package repl

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/format"
	"stsql/internal/format/output"
	"stsql/parser"
	"stsql/repl/live"
)

// printer is the engine.Output of one statement, which has several results if it runs a file.
type printer struct {
	*Runner
	ctx      context.Context
	progress func() (engine.Progress, bool)
	// keep, if set, is given each result that ends or has rows.
	keep      func(*kept)
	display   *live.Display
	open      *result
	hadResult bool
	// couldFollow says that the last result was to go on, but ended with its files.
	couldFollow bool
}

func (r *Runner) newPrinter(ctx context.Context, progress func() (engine.Progress, bool)) *printer {
	if !r.messagesOnScreen {
		progress = noProgress
	}
	return &printer{Runner: r, ctx: ctx, progress: progress}
}

func (p *printer) run(text parser.Text) error {
	p.display = live.Start(p.screen, p.progress)
	err := p.session.Run(p.ctx, text, p)
	p.abandon()
	p.display.Stop()
	if err == nil && p.couldFollow && p.messagesOnScreen {
		p.note("The files have been read. To go on as they grow, declare a stream WITH (connector = 'file', path = '…', follow = true).")
	}
	return err
}

func (p *printer) Rows(described engine.Result) format.Writer {
	if p.hadResult {
		p.display.Stop()
		p.display = live.Start(p.screen, p.progress)
	}
	r := &result{printer: p, described: described}
	inPlace := described.Updating && p.format == "table" && p.resultsOnScreen
	if inPlace || described.Updating && p.keep != nil {
		r.table = live.NewTable(described)
	}
	if inPlace {
		p.display.Describe(described, r.table)
	} else {
		p.display.Describe(described, nil)
		r.rows = p.writer(described)
	}
	if p.keep != nil {
		r.kept = newKept(described)
	}
	p.open, p.hadResult, p.couldFollow = r, true, described.EndsWithFiles
	return r
}

func (r *Runner) writer(described engine.Result) format.Writer {
	if r.format == "table" {
		return output.NewTable(r.results, described.Fields, described.Zone, resultWidth)
	}
	writer, _ := output.New(r.format, r.results, described.Fields, described.Zone) // setFormat has tried it
	return writer
}

func (p *printer) Text(text string) error {
	if p.hadResult = true; p.piped {
		p.display.Stop()
	}
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	// A definition is there to be copied, and a line break could change it.
	if width := resultWidth(); width > 0 && !strings.HasPrefix(strings.ToUpper(text), "CREATE ") {
		lines = wrapLines(lines, width)
	}
	_, err := fmt.Fprintln(p.results, strings.Join(lines, "\n"))
	return err
}

// wrapLines breaks long lines between words, and indents the rest of each a little more than its start.
func wrapLines(lines []string, width int) (wrapped []string) {
	for _, line := range lines {
		line = diag.Printable(line)
		text := strings.TrimLeft(line, " ")
		if output.Width(line) <= width {
			wrapped = append(wrapped, line)
			continue
		}
		indent := strings.Repeat(" ", min(len(line)-len(text), width/2))
		for i, part := range output.Wrap(text, width-len(indent)-2) {
			wrapped = append(wrapped, indent+strings.Repeat("  ", min(i, 1))+part)
		}
	}
	return wrapped
}

func (p *printer) Warn(message string) {
	if p.ctx.Err() != nil {
		p.abandon() // so that the warnings of a stopped query follow its rows
	}
	p.warn(message)
}

// abandon rounds off a result that the engine will not close. Its errors would hide the statement's own.
func (p *printer) abandon() {
	if r := p.open; r != nil && (r.flushed || r.written && p.ctx.Err() != nil) {
		_ = r.finish()
	}
	p.open = nil
}

// result prints rows as they come, or shows them in place and prints them at the end.
type result struct {
	*printer
	described engine.Result
	rows      format.Writer // nil if the table is shown in place
	table     *live.Table   // nil unless an updating result is to be added up
	kept      *kept
	// written says that there have been rows, and flushed that some have been shown.
	written, flushed, finished bool
}

func (r *result) Write(b *column.Batch) error {
	if err := r.ctx.Err(); err != nil || b.Rows == 0 {
		return err
	}
	if r.written = true; r.piped {
		r.display.Stop()
	}
	r.display.SawRows()
	if r.rows == nil {
		return r.table.Write(b)
	}
	if r.table != nil && r.table.Write(b) != nil {
		r.table, r.kept = nil, nil // too large to chart, which is no reason to stop printing
	}
	if r.kept != nil && r.table == nil {
		r.kept.add(b)
	}
	return r.rows.Write(b)
}

func (r *result) Flush() (err error) {
	if r.finished {
		return nil
	}
	r.flushed = r.written
	// After a Write was refused, the changes would not add up.
	if r.table != nil && r.ctx.Err() == nil {
		err = r.table.Flush()
	}
	if r.rows != nil && err == nil {
		err = r.rows.Flush()
	}
	return err
}

func (r *result) Close() error {
	if r.table != nil && r.ctx.Err() == nil {
		if err := r.table.Flush(); err != nil {
			return err
		}
	}
	return r.finish()
}

func (r *result) finish() error {
	if r.finished {
		return nil
	}
	r.finished, r.open = true, nil
	if r.piped || r.rows == nil || r.ctx.Err() != nil {
		r.display.Stop()
	}
	if r.keep != nil {
		if r.table != nil {
			r.kept.addUp(r.table)
		}
		r.keep(r.kept)
	}
	if r.rows != nil {
		return r.rows.Close()
	}
	return r.printTable()
}

// printTable prints all of a table that was shown in place, unless a further Ctrl-C cuts that short.
func (r *result) printTable() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	rows := r.writer(engine.Result{Fields: r.table.Fields, Zone: r.described.Zone})
	err := r.table.Emit(func(b *column.Batch) error { return errors.Join(rows.Write(b), ctx.Err()) })
	closed := rows.Close()
	if ctx.Err() != nil {
		r.note("the rest of the table was not printed")
		return closed
	}
	return errors.Join(err, closed)
}
