package repl

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/chzyer/readline"

	"stsql/internal/engine"
)

const ctrlC = "\x03"

// typist is a lineEditor that types its lines and then Ctrl-D.
type typist struct{ lines, history []string }

func (*typist) SetPrompt(string) {}

func (t *typist) Readline() (string, error) {
	if len(t.lines) == 0 {
		return "", io.EOF
	}
	line := t.lines[0]
	t.lines = t.lines[1:]
	if line == ctrlC {
		return "", readline.ErrInterrupt
	}
	return line, nil
}

func (t *typist) SaveHistory(entry string) error {
	t.history = append(t.history, entry)
	return nil
}

func TestShell(t *testing.T) {
	tests := []struct {
		name           string
		lines, history []string
		stdout, stderr string
	}{
		{
			name:    "a statement spans lines",
			lines:   []string{"-- why", "SELECT ';  --' AS -- it's a name", "  quit", ";"},
			history: []string{"SELECT ';  --' AS quit ;"},
			stdout:  "quit\n;  --\n",
		},
		{name: "a string spans lines", lines: []string{"SELECT 'x", "y' AS a;"}, stdout: "a\n\"x\ny\"\n"},
		{
			name:    "an error ends only its input",
			lines:   []string{"SELEC 1; SELECT 2 AS a;", "SELECT 3 AS a;"},
			history: []string{"SELEC 1; SELECT 2 AS a;", "SELECT 3 AS a;"},
			stdout:  "a\n3\n",
			stderr:  "error: ",
		},
		{
			name:    "Ctrl-C clears the input",
			lines:   []string{"SELECT 1 +", ctrlC, "SELECT 2 AS a;"},
			history: []string{"SELECT 2 AS a;"},
			stdout:  "a\n2\n",
		},
		{name: "help", lines: []string{`\?`}, stderr: "Ctrl-D"},
		{name: "unknown command", lines: []string{`\x`}, stderr: "unknown command"},
		{name: "backslash q", lines: []string{"SELECT", `\q`, "1;"}},
		{name: "exit", lines: []string{"EXIT;", "SELECT 1;"}},
		{name: "quit", lines: []string{"quit", "SELECT 1;"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var stdout, stderr strings.Builder
			runner := Runner{Session: engine.New(engine.Config{}), Format: "csv", Stdout: &stdout, Stderr: &stderr}
			user := &typist{lines: test.lines}
			if err := runner.converse(t.Context(), user); err != nil {
				t.Fatal(err)
			}
			if stdout.String() != test.stdout || !strings.Contains(stderr.String(), test.stderr) {
				t.Errorf("stdout %q, stderr %q; want %q and %q", &stdout, &stderr, test.stdout, test.stderr)
			}
			if !slices.Equal(user.history, test.history) {
				t.Errorf("history %q, want %q", user.history, test.history)
			}
		})
	}
}
