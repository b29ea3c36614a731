package repl

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"stsql/internal/diag"
	"stsql/internal/format/output"
	"stsql/parser"
	"stsql/repl/live"
	"stsql/repl/screen"
)

// watch repeats a query, which follows the command or is the unfinished one before it, or else shows the jobs.
func (s *shell) watch(ctx context.Context, argument string) error {
	interval := time.Second
	first, query, _ := strings.Cut(argument, " ")
	if seconds, err := strconv.ParseFloat(strings.TrimSuffix(first, "s"), 64); err != nil {
		query = argument
	} else if seconds >= 0.1 && seconds <= 86400 {
		interval = time.Duration(seconds * float64(time.Second))
	} else {
		return diag.Errorf(`\watch repeats every 0.1 to 86400 seconds, not %s`, first)
	}
	if query == "" {
		query, s.draft = s.draft, ""
	}
	w := watcher{shell: s, interval: interval}
	switch texts := parser.Split(&diag.Source{Text: query}); len(texts) {
	case 0:
		w.text, w.jobs = statement(live.JobsQuery), &live.Jobs{}
	case 1:
		w.text = texts[0]
	default:
		return diag.Errorf(`\watch repeats one statement, not %d`, len(texts))
	}
	return w.run(ctx)
}

type watcher struct {
	*shell
	text     parser.Text
	interval time.Duration
	jobs     *live.Jobs // nil when a query is watched
	grid     *output.Grid
}

func (w *watcher) run(ctx context.Context) error {
	var lines []string
	if w.messagesOnScreen {
		w.screen.Show([]string{w.footer()})
		// The last look stays on the screen.
		defer func() {
			if w.screen.Clear(); len(lines) > 0 {
				fmt.Fprintln(w.messages, strings.Join(lines, "\n"))
			}
		}()
	}
	for ticks := time.Tick(w.interval); ; {
		seen, err := w.look(ctx, w.text)
		if err != nil {
			return err
		}
		if seen.rows == nil && seen.texts == nil {
			return diag.Errorf("the statement ran once, but has no result to watch")
		}
		if lines = w.frame(seen); w.messagesOnScreen {
			w.screen.Show(append(lines, w.footer()))
		} else {
			fmt.Fprintln(w.messages, strings.Join(lines, "\n"))
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticks:
		}
	}
}

func (w *watcher) footer() string {
	width, _ := screen.Size(os.Stderr)
	return w.paint(screen.Dim, output.Fit(fmt.Sprintf("every %v · Ctrl-C stops", w.interval), width))
}

func (w *watcher) frame(seen *look) []string {
	width, height := screen.Size(os.Stderr)
	wrap := func(style screen.Style, texts []string) []string {
		lines := wrapLines(texts, width)
		for i, line := range lines {
			lines[i] = w.paint(style, line)
		}
		return lines
	}
	warnings := wrap(screen.Yellow, seen.warnings)
	height -= len(warnings) + 2 // and the footer and the cursor
	switch rows := seen.rows; {
	case rows == nil:
		lines := wrap(screen.Plain, seen.texts)
		if shown := max(height-1, 0); len(lines) > height {
			lines = append(lines[:shown], wrap(screen.Dim, []string{"(" + diag.Count(len(lines)-shown, "more line") + " not shown)"})...)
		}
		return append(lines, warnings...)
	case w.jobs != nil:
		return w.jobs.Frame(rows.Rows, rows.Zone, time.Now(), width, height)
	default:
		if w.last = rows; w.grid == nil {
			w.grid = output.NewGrid(rows.Fields)
		}
		var cells [][]string
		for row := range min(rows.Rows.Rows, height) {
			cells = append(cells, output.Cells(rows.Rows, row, rows.Zone))
		}
		return append(live.Fit(w.grid, cells, rows.total, width, height), warnings...)
	}
}
