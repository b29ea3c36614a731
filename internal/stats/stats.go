// Package stats counts the rows that a query leaves out, so that none vanishes unreported, and
// summarises those that it takes, so that it can explain itself.
package stats

import (
	"cmp"
	"encoding/json"
	"fmt"
	"sync"

	"stsql/internal/column"
	"stsql/internal/diag"
)

// Size is how much state an operator holds.
type Size struct {
	Rows, Bytes int
	// Spilled is how many of Bytes are on disk.
	Spilled int
	// Indivisible is the most bytes that one key has had, if that was beyond the memory limit.
	Indivisible int
}

// Plus returns the size of both.
func (s Size) Plus(other Size) Size {
	return Size{s.Rows + other.Rows, s.Bytes + other.Bytes, s.Spilled + other.Spilled, max(s.Indivisible, other.Indivisible)}
}

// Max returns the greater of each figure.
func (s Size) Max(other Size) Size {
	return Size{max(s.Rows, other.Rows), max(s.Bytes, other.Bytes), max(s.Spilled, other.Spilled), max(s.Indivisible, other.Indivisible)}
}

// Late counts the late rows of one operator. It is safe for concurrent use.
type Late struct {
	// Keep, if set, is lent each late row.
	Keep func(b *column.Batch, row int)

	mu     sync.Mutex
	rows   int64
	behind int64
}

// Add counts a row whose time was that many microseconds behind its arrival watermark.
// The batch starts with the columns of the operator's input.
func (l *Late) Add(b *column.Batch, row int, behind int64) {
	if l.Keep != nil {
		l.Keep(b, row)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.rows++
	l.behind = max(l.behind, behind)
}

// Reset sets what Total returns.
func (l *Late) Reset(rows, behind int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.rows, l.behind = rows, behind
}

// Total returns the number of late rows and the furthest that one was behind.
func (l *Late) Total() (rows, behind int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.rows, l.behind
}

// RowError is what is wrong with one row, and where the row was read if that is known.
type RowError struct {
	Split, Unit string
	Line        int64
	Cause       error
	// Raw is the row's record, if that was kept.
	Raw string
}

// Place returns the error of a fault in b.
func Place(b *column.Batch, fault column.Fault) RowError {
	if len(b.Origin.Lines) == 0 {
		return RowError{Cause: fault.Err}
	}
	e := RowError{Split: b.Origin.Split, Unit: b.Origin.Unit, Line: b.Origin.Lines[fault.Row], Cause: fault.Err}
	if b.Origin.Records != nil {
		e.Raw = b.Origin.Records.Record(e.Line)
	}
	return e
}

// Position is the row's place, or empty if that is unknown.
func (e RowError) Position() string {
	if e.Split == "" {
		return ""
	}
	return fmt.Sprintf("%s, %s %d", e.Split, e.Unit, e.Line)
}

// Message is the cause, after the row's place.
func (e RowError) Message() string {
	message := diag.From(e.Cause).Message
	if e.Split == "" {
		return message
	}
	return e.Position() + ": " + message
}

// Fatal returns the error with which the row stops a statement.
func (e RowError) Fatal() error {
	err := diag.From(e.Cause)
	err.Message = e.Message()
	if err.Hint == "" && e.Split != "" {
		err.Hint = "to leave out bad rows and count them, SET on_error = 'skip'"
	}
	return diag.Classify(err, diag.BadRow)
}

type storedRowError struct {
	Split, Unit string `json:",omitempty"`
	Line        int64  `json:",omitempty"`
	Cause       string `json:",omitempty"`
}

// MarshalJSON writes the place and the message.
func (e RowError) MarshalJSON() ([]byte, error) {
	stored := storedRowError{Split: e.Split, Unit: e.Unit, Line: e.Line}
	if e.Cause != nil {
		stored.Cause = diag.From(e.Cause).Message
	}
	return json.Marshal(stored)
}

// UnmarshalJSON reads what MarshalJSON has written.
func (e *RowError) UnmarshalJSON(data []byte) error {
	var stored storedRowError
	err := json.Unmarshal(data, &stored)
	*e = RowError{Split: stored.Split, Unit: stored.Unit, Line: stored.Line, Cause: diag.Errorf("%s", stored.Cause)}
	return err
}

func (e RowError) before(other RowError) bool {
	if order := cmp.Or(cmp.Compare(e.Split, other.Split), cmp.Compare(e.Line, other.Line)); order != 0 {
		return order < 0
	}
	return e.Message() < other.Message()
}

// Rows counts rows that have something wrong with them. It keeps one as an example, chosen so
// that it does not depend on the order in which they were counted. It is safe for concurrent use.
type Rows struct {
	// Keep, if set, is given each example.
	Keep func(RowError)

	mu      sync.Mutex
	count   int64
	example RowError
}

// Add counts n rows, of which example is one.
func (r *Rows) Add(n int, example RowError) {
	if r.Keep != nil {
		r.Keep(example)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.count == 0 || example.before(r.example) {
		r.example = example
	}
	r.count += int64(n)
}

// Total returns the number of rows and the example.
func (r *Rows) Total() (int64, RowError) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.count, r.example
}
