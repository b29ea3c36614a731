// Package cli tests the built binary from outside.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	// go test cannot see into the binary. These imports make it run again when the product changes.
	_ "stsql/internal/sqltest"
	_ "stsql/repl"
)

const commandFolder = "../../cmd/stsql"

var binary string

func TestMain(m *testing.M) {
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) error {
	dir, err := os.MkdirTemp("", "stsql-cli")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "stsql")
	if out, err := exec.Command("go", "build", "-o", binary, commandFolder).CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	m.Run()
	return nil
}

// files maps paths to their contents.
type files map[string]string

// command prepares a call in a new folder that holds the given files.
func command(t *testing.T, contents files, args ...string) *exec.Cmd {
	t.Helper()
	// The command's own package cannot be imported, but go test also watches what a test reads.
	if _, err := os.ReadDir(commandFolder); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Dir = t.TempDir()
	for name, text := range contents {
		path := filepath.Join(cmd.Dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return cmd
}

// status returns the exit status of a command, given the result of its Run or Wait.
func status(t *testing.T, err error) int {
	t.Helper()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	if err != nil {
		t.Fatal(err)
	}
	return 0
}

// call is one run of the binary and what must come of it.
type call struct {
	name   string
	args   []string
	files  files
	stdin  string
	status int
	stdout string   // all of it or, after "...", its end
	stderr []string // parts of it; with none it must be empty
}

func check(t *testing.T, calls []call) {
	for _, c := range calls {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.check(t)
		})
	}
}

func (c call) check(t *testing.T) {
	var out, errOut strings.Builder
	cmd := command(t, c.files, c.args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.stdin), &out, &errOut
	if got := status(t, cmd.Run()); got != c.status {
		t.Errorf("status %d, want %d", got, c.status)
	}
	stdout, stderr := out.String(), errOut.String()
	if end, partial := strings.CutPrefix(c.stdout, "..."); stdout != c.stdout && (!partial || !strings.HasSuffix(stdout, end)) {
		t.Errorf("stdout is %q, want %q", stdout, c.stdout)
	}
	if len(c.stderr) == 0 && stderr != "" {
		t.Errorf("stderr is %q, want nothing", stderr)
	}
	for _, part := range c.stderr {
		if !strings.Contains(stderr, part) {
			t.Errorf("stderr is %q, want %q in it", stderr, part)
		}
	}
	const longestError = 1000
	isOneError := strings.HasPrefix(stderr, "error: ") && !strings.Contains(stderr, "\nerror: ") &&
		!strings.Contains(stderr, "internal error") && len(stderr) <= longestError
	if c.status != 0 && stderr != "" && !isOneError {
		t.Errorf("stderr is not one clear error: %.2000s", stderr)
	}
}
