package sqltest

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"stsql/internal/vfs"
)

// edit replaces a span of the script.
type edit struct {
	span
	text string
}

// correction makes the step expect the rows that it got.
func (s *step) correction(got *outcome) edit {
	script, newline := s.text.Source.Text, "\n"
	if first, _, _ := strings.Cut(script, "\n"); strings.HasSuffix(first, "\r") {
		newline = "\r\n"
	}
	lines := []string{"-- expect nothing"}
	if len(got.lines) > 0 {
		lines[0] = "-- expect:"
	}
	for _, line := range got.lines {
		lines = append(lines, strings.TrimRight("-- "+line, " "))
	}
	e := edit{span{s.lineEnd, s.lineEnd}, strings.Join(lines, newline)}
	if s.rows != nil {
		e.span = s.rows.span
	} else {
		e.text = newline + e.text
	}
	// A further line break keeps what follows out of the new comments: a statement on the same
	// line, or a remark that would be read as a row.
	rest := script[e.end:]
	sameLine := rest != "" && rest[0] != '\r' && rest[0] != '\n'
	following := findComments(commentLines.FindString(rest))
	switch {
	case sameLine:
		e.text += newline
	case len(following) == 0 || meantAsExpectation.MatchString(following[0].text):
	case len(s.texts) == 0:
		e.text += newline
	default:
		// A blank line would cut off the expectations below the remark, so the rows go after those.
		e.end += len(commentLines.FindString(rest))
		e.text = strings.TrimLeft(script[s.rows.end:e.end], " \t\r\n") + newline + e.text
	}
	return e
}

// applyEdits makes edits that are in the order of the script. With none it returns "".
func applyEdits(script string, edits []edit) string {
	if len(edits) == 0 {
		return ""
	}
	var b strings.Builder
	copied := 0
	for _, e := range edits {
		b.WriteString(script[copied:e.start])
		b.WriteString(e.text)
		copied = e.end
	}
	b.WriteString(script[copied:])
	return b.String()
}

// replaceFile changes a file all at once or not at all, and keeps its permissions and symbolic links to it.
func replaceFile(path, text string) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), ".stsql-update-*")
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	_, err = temporary.WriteString(text)
	if err := errors.Join(err, temporary.Chmod(info.Mode().Perm()), temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	return vfs.OS.Rename(temporary.Name(), path)
}
