// Package diag builds the errors that users read: a message, its place in the SQL text and a remedy.
package diag

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
)

// Source is a piece of SQL text. Name is its file, or empty for text that was typed.
type Source struct {
	Name string
	Text string
}

// Pos is a byte offset in a source. The zero Pos is no place.
type Pos struct {
	Source *Source
	Offset int
}

// Position returns p. It gives every node that embeds a Pos the same method.
func (p Pos) Position() Pos { return p }

// LineColumn returns the line and the column of p, both counted from 1, the column in characters.
func (p Pos) LineColumn() (line, column int) {
	before, _ := p.lineAround()
	return 1 + strings.Count(p.Source.Text[:p.Offset], "\n"), 1 + utf8.RuneCountInString(before)
}

func (p Pos) String() string {
	line, column := p.LineColumn()
	if p.Source.Name == "" {
		return fmt.Sprintf("line %d, column %d", line, column)
	}
	return fmt.Sprintf("%s, line %d, column %d", p.Source.Name, line, column)
}

func (p Pos) lineAround() (before, after string) {
	before = p.Source.Text[:p.Offset]
	after, _, _ = strings.Cut(p.Source.Text[p.Offset:], "\n")
	return before[strings.LastIndexByte(before, '\n')+1:], strings.TrimSuffix(after, "\r")
}

// excerpt shows the line of p, shortened around p, with a caret below it.
func (p Pos) excerpt() string {
	const context = 60
	before, after := p.lineAround()
	// Masking is slow, and no secret reaches this far.
	const reach = 64 << 10
	before, after = before[max(len(before)-reach, 0):], after[:min(len(after), reach)]
	line := maskInPlace(before + after)
	before, after = line[:len(before)], line[len(before):]
	if runes := []rune(before); len(runes) > context {
		before = "..." + string(runes[len(runes)-context:])
	}
	show := func(s string) string { return Printable(strings.ReplaceAll(s, "\t", " ")) }
	before, after = show(before), show(Shorten(after, context))
	return "  " + before + after + "\n  " + strings.Repeat(" ", runewidth.StringWidth(before)) + "^"
}

// Error is a mistake that the user can correct.
type Error struct {
	Message string
	Hint    string
	Pos     Pos
	Kind    Kind
	// Passing says that the cause may go away by itself, as a full disk or a server that is down.
	Passing bool
}

// Errorf returns an error that has no place in SQL text yet.
func Errorf(format string, args ...any) *Error {
	return &Error{Message: fmt.Sprintf(format, args...)}
}

// At returns an error that points at pos.
func At(pos Pos, format string, args ...any) *Error {
	return &Error{Message: fmt.Sprintf(format, args...), Pos: pos}
}

// Hintf adds the remedy and returns e.
func (e *Error) Hintf(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// Suggest makes the candidate nearest to name the remedy. If none is near, the hint stays as it is.
func (e *Error) Suggest(name string, candidates []string) *Error {
	if nearest := Nearest(name, candidates); nearest != "" {
		e.Hint = fmt.Sprintf("did you mean %s?", nearest)
	}
	return e
}

// Summary is the error without the SQL text that it quotes.
func (e *Error) Summary() string {
	return strings.TrimSpace(e.Message + "\n" + e.Hint)
}

func (e *Error) Error() string {
	text := Printable(e.Message)
	if e.Pos.Source != nil {
		text += "\n  at " + Printable(e.Pos.String()) + "\n" + e.Pos.excerpt()
	}
	if e.Hint != "" {
		text += "\nhint: " + Printable(e.Hint)
	}
	return text
}

// From returns a copy of err as an *Error, which the caller may change.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		clone := *e
		return &clone
	}
	return &Error{Message: err.Error()}
}

// Passing marks err as one that is worth trying again after. It returns nil for nil.
func Passing(err error) error {
	if err == nil {
		return nil
	}
	e := From(err)
	e.Passing = true
	return e
}

// IsPassing reports whether err has that mark.
func IsPassing(err error) bool { return err != nil && From(err).Passing }

// Locate gives err the place pos unless it has one. It returns nil for nil.
func Locate(err error, pos Pos) error {
	if err == nil {
		return nil
	}
	e := From(err)
	if e.Pos.Source == nil {
		e.Pos = pos
	}
	return e
}

// Recover turns a panic into an error, so that a bug fails one statement only. It must be deferred.
func Recover(err *error) {
	if r := recover(); r != nil {
		*err = Errorf("internal error in %s: %v", panicSite(), r).Hintf("this is a bug in stsql; please report it with the statement").OfKind(Internal)
	}
}
