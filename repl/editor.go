package repl

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"stsql/internal/diag"
	"stsql/repl/syntax"
)

// edit opens the user's editor on the unfinished or the last statement, or on a file. What was changed
// and is complete runs; anything else waits at the prompt.
func (s *shell) edit(ctx context.Context, argument string) error {
	path := syntax.Path(argument)
	if path == "" {
		file, err := os.CreateTemp("", "stsql-*.sql")
		if err != nil {
			return err
		}
		path = file.Name()
		defer os.Remove(path)
		_, err = file.WriteString(strings.TrimSpace(cmp.Or(s.draft, s.previous)) + "\n")
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	before, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := s.openEditor(path); err != nil {
		return err
	}
	after, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text := strings.TrimSpace(strings.ReplaceAll(string(after), "\r\n", "\n"))
	switch changed := string(after) != string(before); {
	case argument != "" && changed:
		return s.include(ctx, argument)
	case argument != "":
		s.note("the file is unchanged, and was not run")
	case changed && syntax.Language{}.Ready(text):
		s.draft = ""
		s.note("%s", strings.ReplaceAll(text, "\t", "    "))
		return s.obey(ctx, text)
	default:
		s.draft = text
	}
	return nil
}

func (s *shell) openEditor(path string) error {
	editor := strings.TrimSpace(cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR")))
	// The variable may hold arguments too, as it does for other programs.
	cmd := exec.Command("/bin/sh", "-c", cmp.Or(editor, "vi")+` "$1"`, "sh", path)
	if runtime.GOOS == "windows" {
		words := syntax.Arguments(cmp.Or(editor, "notepad"))
		cmd = exec.Command(words[0], append(words[1:], path)...)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if !IsTerminal(os.Stdout) {
		cmd.Stdout = os.Stderr
	}
	s.unhush()
	err := cmd.Run()
	s.unhush = s.screen.Hush()
	if err != nil {
		return diag.Errorf("the editor failed (%v), so nothing was run", err).Hintf("set EDITOR to the one that you use")
	}
	return nil
}
