package engine

import (
	"context"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/format"
)

// EventKind says which call of an Output, or of its writer, an Event stands for.
type EventKind int

// The kinds of event.
const (
	ResultBegins EventKind = iota
	RowsArrive
	RowsPause
	ResultEnds
	TextArrives
	WarningArrives
)

// Event is one thing that a statement gives. Its rows belong to whoever takes it.
type Event struct {
	Kind   EventKind
	Result Result
	Rows   *column.Batch
	Text   string
}

// Cursor runs a statement in a goroutine of its own, for a client that pulls what it gives.
// The statement waits whenever the client does. It must be closed, which any goroutine may do.
type Cursor struct {
	// Events is closed once the statement has ended.
	Events <-chan Event
	// Stop ends the statement with an error. It may still give warnings.
	Stop context.CancelCauseFunc
	err  error
}

// Start returns the cursor of run, which is to execute a statement.
func Start(ctx context.Context, run func(context.Context, Output) error) *Cursor {
	ctx, stop := context.WithCancelCause(ctx)
	events := make(chan Event)
	c := &Cursor{Events: events, Stop: stop}
	go func() {
		defer close(events)
		defer stop(nil)
		defer diag.Recover(&c.err)
		if c.err = run(ctx, sender{ctx, events}); c.err != nil && ctx.Err() != nil {
			c.err = context.Cause(ctx)
		}
	}()
	return c
}

// Close stops the statement if it is still running, and returns its error.
func (c *Cursor) Close() error {
	c.Stop(nil)
	for range c.Events {
	}
	return c.err
}

// sender is the Output of a cursor's statement, and the writer of its results.
type sender struct {
	ctx    context.Context
	events chan<- Event
}

func (s sender) Rows(result Result) format.Writer {
	s.events <- Event{Kind: ResultBegins, Result: result}
	return s
}

func (s sender) Text(text string) error {
	s.events <- Event{Kind: TextArrives, Text: text}
	return nil
}

func (s sender) Warn(message string) { s.events <- Event{Kind: WarningArrives, Text: message} }

func (s sender) Write(b *column.Batch) error {
	if b.Rows == 0 {
		return nil
	}
	own := column.NewBatch(b.Types())
	own.Append(b)
	return s.offer(Event{Kind: RowsArrive, Rows: own})
}

func (s sender) Flush() error { return s.offer(Event{Kind: RowsPause}) }
func (s sender) Close() error { return s.offer(Event{Kind: ResultEnds}) }

// offer gives up once the statement is stopped, so that it lets go of its sources even if nobody takes its rows.
func (s sender) offer(e Event) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	select {
	case s.events <- e:
		return nil
	case <-s.ctx.Done():
		return s.ctx.Err()
	}
}
