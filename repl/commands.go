package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/format/output"
	"stsql/parser"
	"stsql/repl/chart"
	"stsql/repl/screen"
	"stsql/repl/syntax"
)

// command is an instruction to the shell itself.
type command struct {
	name, arguments, summary string
	run                      func(s *shell, ctx context.Context, argument string) error
}

func commands() []command {
	return []command{
		{`\d`, "[NAME]", "list streams, tables, views and jobs, or describe one", (*shell).describe},
		{`\watch`, "[SECONDS] [QUERY]", "show the jobs live, or repeat a query", (*shell).watch},
		{`\chart`, "[bar|line] [[X] Y]", "draw the last result", (*shell).chart},
		{`\e`, "[FILE]", "edit the last statement, or a file, and run it", (*shell).edit},
		{`\i`, "FILE", "run the statements in a file", (*shell).include},
		{`\format`, "[NAME]", "print results as " + strings.Join(output.Names(), ", "), (*shell).chooseFormat},
		{`\timing`, "[on|off]", "say how long each statement takes", (*shell).chooseTiming},
		{`\detach`, "", "leave, and hand the jobs to a server in the background", (*shell).detach},
		{`\?`, "", "this help", (*shell).help},
		{`\q`, "", "leave; so do exit, quit and Ctrl-D", func(*shell, context.Context, string) error { return errLeave }},
	}
}

// command leaves an unfinished statement before it as the draft, for the command or the next prompt to take.
func (s *shell) command(ctx context.Context, part syntax.Part) error {
	s.draft = part.SQL()
	for i, suggestion := range s.tour {
		if part.Command == tourCommand(i) {
			s.draft = suggestion.Input
			return nil
		}
	}
	var known []string
	for _, c := range commands() {
		if strings.EqualFold(c.name, part.Command) {
			return c.run(s, ctx, part.Argument)
		}
		known = append(known, c.name)
	}
	problem := diag.Errorf("unknown command %s", diag.Shorten(part.Command, 20)).Hintf(`\? lists the commands`)
	if len(part.Command) > len(`\xy`) {
		problem = problem.Suggest(part.Command, known)
	}
	return problem
}

func (s *shell) help(context.Context, string) error {
	if len(s.tour) > 0 {
		s.showTour()
	}
	var usages [][2]string
	for _, c := range commands() {
		usages = append(usages, [2]string{c.name + " " + c.arguments, c.summary})
	}
	s.note("A statement may span lines and ends with a semicolon. For the SQL, type help.")
	s.list(usages)
	s.list([][2]string{
		{"Tab", "complete a keyword, a name or a path"},
		{"Up, Down, Ctrl-R", "recall and search the history"},
		{"Alt-Enter", "break a line without running it"},
		{"Ctrl-C", "clear the input, or stop the query; jobs go on"},
	})
	return nil
}

// list prints terms and their meanings, side by side if there is room.
func (s *shell) list(entries [][2]string) {
	const termWidth = 28
	text := "\n"
	for _, entry := range entries {
		term, indent, width := "  "+s.paint(screen.Bold, entry[0]), termWidth, max(terminalWidth(os.Stderr), 20)
		if width < 2*termWidth {
			text, term, indent = text+term+"\n", "", 4
		}
		for _, line := range output.Wrap(entry[1], width-indent) {
			text, term = text+output.Pad(term, indent)+line+"\n", ""
		}
	}
	fmt.Fprint(s.messages, text)
}

func (s *shell) describe(ctx context.Context, name string) error {
	if name != "" {
		return s.newPrinter(ctx, s.progress).run(statement("DESCRIBE " + name))
	}
	fields := []column.Field{{Name: "name", Type: column.Varchar}, {Name: "kind", Type: column.Varchar}, {Name: "columns", Type: column.Varchar}}
	b := column.NewBatch(column.Types(fields))
	for _, object := range s.session.Objects() {
		if object.Kind == "system table" {
			continue
		}
		for i, text := range []string{object.Name, object.Kind, strings.Join(column.Names(object.Columns), ", ")} {
			b.Columns[i].AppendText([]byte(text))
		}
		b.Rows++
	}
	if b.Rows == 0 {
		s.note("There are no streams, tables, views or jobs yet. A file needs no declaring: SELECT * FROM 'orders.jsonl';")
		return nil
	}
	rows := s.writer(engine.Result{Fields: fields, Zone: time.UTC})
	return errors.Join(rows.Write(b), rows.Close())
}

func (s *shell) include(ctx context.Context, argument string) error {
	if argument == "" {
		return diag.Errorf(`\i needs a file`).Hintf(`for example \i streams.sql`)
	}
	return s.run(ctx, statement("SOURCE "+parser.QuoteString(syntax.Path(argument))))
}

func (s *shell) detach(context.Context, string) error {
	return cmp.Or(s.CheckDetach(), ErrDetach)
}

func (s *shell) chooseFormat(_ context.Context, name string) error {
	if name != "" {
		if err := s.setFormat(name); err != nil {
			return err
		}
	}
	s.note("the format is %s", s.format)
	return nil
}

func (s *shell) chooseTiming(_ context.Context, argument string) error {
	switch state := strings.ToLower(argument); {
	case state == "on", state == "" && !s.timing:
		s.timing = true
		s.note("timing is on")
	case state == "off", state == "":
		s.timing = false
		s.note("timing is off")
	default:
		return diag.Errorf(`\timing takes on or off, not %s`, diag.Quote(argument))
	}
	return nil
}

func (s *shell) chart(_ context.Context, argument string) error {
	if s.last == nil {
		return diag.Errorf("there is no result to draw").Hintf("run a query first")
	}
	canvas := chart.Canvas{}
	if canvas.Width, canvas.Height = screen.Size(os.Stderr); s.messagesOnScreen {
		canvas.Screen = s.screen
	}
	lines, err := chart.Draw(s.last.Data, syntax.Arguments(argument), canvas)
	if err != nil {
		return err
	}
	fmt.Fprintln(s.messages, strings.Join(lines, "\n"))
	if end := "first"; s.last.total > int64(s.last.Rows.Rows) {
		if s.last.keepsLast {
			end = "last"
		}
		s.note("(only the %s %d of %d rows were kept for the chart)", end, s.last.Rows.Rows, s.last.total)
	}
	return nil
}
