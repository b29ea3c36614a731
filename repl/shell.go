package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/chzyer/readline"

	"stsql/internal/diag"
	"stsql/parser"
)

const (
	firstPrompt = "stsql> "
	morePrompt  = "   ... "
)

const help = `A statement may span lines and ends with a semicolon.

  SELECT * FROM 'orders.jsonl' LIMIT 5;   query a file
  DESCRIBE 'orders.jsonl';                its columns and types
  SHOW STREAMS;                           also VIEWS, FUNCTIONS and SETTINGS
  EXPLAIN SELECT ...;                     a query's plan

  Ctrl-C                                  clear the input, or stop the query
  Ctrl-D, \q, exit, quit                  leave
  \?                                      this help
`

// lineEditor is what the shell needs of readline.
type lineEditor interface {
	SetPrompt(prompt string)
	Readline() (string, error)
	SaveHistory(entry string) error
}

// Shell reads statements from the terminal and runs them, until the user leaves.
func (r *Runner) Shell(ctx context.Context) error {
	editor, err := readline.NewEx(&readline.Config{
		// The prompt is no result, and must stay visible when results are redirected.
		Stdout: r.Stderr,
		// An entry is a whole statement. Besides, readline's own saving races with Readline.
		DisableAutoSaveHistory: true,
		EOFPrompt:              "\n",
	})
	if err != nil {
		return err
	}
	defer editor.Close()

	// Without a standing listener, Ctrl-C between a query and the next prompt would end the process.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)

	fmt.Fprintln(r.Stderr, `Type \? for help and \q to leave.`)
	return r.converse(ctx, editor)
}

func (r *Runner) converse(ctx context.Context, editor lineEditor) error {
	for {
		input, err := r.read(editor)
		switch {
		case errors.Is(err, readline.ErrInterrupt):
			continue
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		if entry, ok := historyEntry(input); ok {
			if err := editor.SaveHistory(entry); err != nil {
				return err
			}
		}
		r.answer(ctx, input)
	}
}

// read collects lines until they end with a complete statement. It returns io.EOF if the user leaves.
func (r *Runner) read(editor lineEditor) (string, error) {
	editor.SetPrompt(firstPrompt)
	for input := ""; ; {
		line, err := editor.Readline()
		if err != nil {
			return "", err
		}
		// Within a statement, a bare word may be a column's name.
		word, atStart := strings.ToLower(strings.Trim(line, " \t;")), input == ""
		switch {
		case word == `\q`, atStart && (word == "exit" || word == "quit"):
			return "", io.EOF
		case word == `\?`, atStart && word == "help":
			fmt.Fprint(r.Stderr, help)
			continue
		case atStart && strings.HasPrefix(word, `\`):
			PrintError(r.Stderr, diag.Errorf("unknown command %s", diag.Quote(word)).Hintf(`\? lists the commands`))
			continue
		}
		input += line + "\n"
		switch texts := parser.Split(&diag.Source{Text: input}); {
		case len(texts) == 0:
			input = ""
		case texts[len(texts)-1].Terminated:
			return input, nil
		default:
			editor.SetPrompt(morePrompt)
		}
	}
}

// answer runs the statements of one input until one fails or the user presses Ctrl-C.
func (r *Runner) answer(ctx context.Context, input string) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	for _, text := range parser.Split(&diag.Source{Text: input}) {
		switch hadResult, err := r.execute(ctx, text); {
		case err != nil && ctx.Err() != nil:
			fmt.Fprintln(r.Stderr, "\nstopped")
			return
		case err != nil:
			PrintError(r.Stderr, err)
			return
		case !hadResult:
			fmt.Fprintln(r.Stderr, "ok")
		}
	}
}
