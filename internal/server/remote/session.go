package remote

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"sync/atomic"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/format"
	"stsql/parser"
	"stsql/parser/ast"
)

// Session is an engine.Session in a server, as the shell sees it. SOURCE reads the shell's files; all other paths are the server's.
type Session struct {
	conn     *Conn
	stdin    io.Reader
	scripts  engine.Scripts
	progress atomic.Pointer[engine.Progress]
}

// NewSession starts a session, which takes over the connection. Stdin may be nil.
func NewSession(conn *Conn, settings map[string]string, stdin io.Reader) (*Session, error) {
	s := &Session{conn: conn, stdin: stdin}
	if err := s.ask(context.Background(), helloFrame, greeting{version, settings, stdin != nil}, parser.Text{}, nil); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// SetDir changes where the relative paths of later statements start.
func (s *Session) SetDir(dir string) { s.scripts.Dir = dir }

// Progress reports on the running query, as of a moment ago. Any goroutine may call it.
func (s *Session) Progress() (engine.Progress, bool) {
	if p := s.progress.Load(); p != nil {
		return *p, true
	}
	return engine.Progress{}, false
}

// Objects lists those of the server, or none if it cannot be asked.
func (s *Session) Objects() (objects []engine.Object) {
	_ = s.ask(context.Background(), objectsFrame, nil, parser.Text{}, func(f frame) error { return f.decode(&objects) }) // the next statement tells
	return objects
}

// ActiveJobs returns none, since none ends with the session.
func (*Session) ActiveJobs() []string { return nil }

// Close leaves the server running.
func (s *Session) Close() []string {
	s.conn.Close()
	return nil
}

// Run executes a statement. It returns the context's error if that ends first, and the error of a writer as it is.
func (s *Session) Run(ctx context.Context, text parser.Text, out engine.Output) error {
	statement, err := parser.Parse(text)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	if source, ok := statement.(*ast.Source); ok {
		return s.scripts.Source(source, func(text parser.Text) error { return s.Run(ctx, text, out) })
	}
	dir, err := filepath.Abs(s.scripts.Dir)
	if err != nil {
		return err
	}
	defer s.progress.Store(nil)
	r := &relay{session: s, out: out}
	running, cancel := context.WithCancel(ctx)
	defer cancel()
	err = s.ask(running, runFrame, request{[]byte(text.Source.Text[text.Start:text.End]), dir}, text, func(f frame) error {
		if err := r.take(f); r.err != nil || err != nil {
			cancel()
			return err
		}
		return nil
	})
	if err = cmp.Or(r.err, err); err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// ask sends a request about some text, and gives take each frame of the answer. If ctx ends, the request is cancelled.
func (s *Session) ask(ctx context.Context, kind byte, value any, text parser.Text, take func(frame) error) error {
	if err := send(s.conn, kind, value); err != nil {
		return err
	}
	answered, watched := make(chan struct{}), make(chan struct{})
	go s.cancelWith(ctx, answered, watched)
	defer func() { <-watched }() // so that no cancel follows the next request
	defer close(answered)
	for {
		data, err := s.conn.Receive()
		if f := frame(data); err == nil && f.kind() == doneFrame {
			return errorOf(f, text)
		} else if err == nil && take != nil {
			err = take(f)
		}
		if err != nil {
			s.conn.Close() // the rest of the answer would be taken for the next
			return err
		}
	}
}

func (s *Session) cancelWith(ctx context.Context, answered <-chan struct{}, watched chan<- struct{}) {
	defer close(watched)
	select {
	case <-answered:
		return
	case <-ctx.Done():
	}
	const patience = 10 * time.Second
	giveUp := time.AfterFunc(patience, func() { s.conn.Close() })
	defer giveUp.Stop()
	_ = send(s.conn, cancelFrame, nil) // the reading fails too
	<-answered
}

func errorOf(done frame, text parser.Text) error {
	var told *failure
	if err := done.decode(&told); err != nil || told == nil {
		return err
	}
	err := &diag.Error{Message: told.Message, Hint: told.Hint, Kind: told.Kind}
	if told.Offset >= 0 && told.Offset <= text.End-text.Start {
		err.Pos = diag.Pos{Source: text.Source, Offset: text.Start + told.Offset}
	}
	return err
}

// sendInput answers one wish for standard input, which may have to be waited for.
func (s *Session) sendInput() {
	buffer := make([]byte, 256<<10)
	n, err := io.ReadAtLeast(s.stdin, buffer, 1)
	piece := input{Data: buffer[:n]}
	if err != nil && !errors.Is(err, io.EOF) {
		piece.Failure = err.Error()
	}
	_ = send(s.conn, inputFrame, piece) // the reading fails too
}

// relay passes the frames of a statement on to its Output.
type relay struct {
	session *Session
	out     engine.Output
	rows    format.Writer
	batch   column.Batch
	// err is the first of the Output's. From then on rows are dropped.
	err error
}

// take returns an error only if the frame makes no sense.
func (r *relay) take(f frame) (err error) {
	var text string
	switch kind := f.kind(); {
	case kind == beginFrame:
		return r.begin(f)
	case kind == warningFrame:
		if err = f.decode(&text); r.err == nil || errors.Is(r.err, context.Canceled) {
			r.out.Warn(text)
		}
	case kind == textFrame:
		err = f.decode(&text)
		r.err = cmp.Or(r.err, r.out.Text(text))
	case kind == progressFrame:
		var progress *engine.Progress
		err = f.decode(&progress)
		r.session.progress.Store(progress)
	case kind == wantFrame && r.session.stdin != nil:
		go r.session.sendInput()
	case r.rows == nil:
		return lost(errors.New("it has sent rows of no result"))
	case r.err != nil:
	case kind == rowsFrame:
		if err = column.DecodeBatch(f[1:], &r.batch); err == nil {
			r.err = r.rows.Write(&r.batch)
		}
	case kind == pauseFrame:
		r.err = r.rows.Flush()
	case kind == endFrame:
		r.err = r.rows.Close()
	}
	return err
}

func (r *relay) begin(f frame) error {
	var h heading
	if err := f.decode(&h); err != nil {
		return err
	}
	zone, err := calendar.LoadZone(h.Zone)
	if err == nil {
		r.rows = r.out.Rows(engine.Result{Fields: h.Fields, Zone: zone, Continuous: h.Continuous, Updating: h.Updating, Order: h.Order})
	}
	return err
}
