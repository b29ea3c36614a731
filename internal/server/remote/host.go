package remote

import (
	"context"
	"errors"
	"io"
	"time"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/server/pgwire"
	"stsql/parser"
)

// Host is the server's side.
type Host struct {
	Attach func(engine.Client) *engine.Session
	// Stop begins to stop the server.
	Stop func()
}

// guest is one shell.
type guest struct {
	Host
	ctx     context.Context
	link    pgwire.Link
	client  engine.Client
	session *engine.Session // nil before the greeting
	// frames has all that the shell sends but its input.
	frames chan frame
	stdin  *stdin
}

// Serve answers a shell until it leaves or ctx ends.
func (h Host) Serve(ctx context.Context, link pgwire.Link, client engine.Client) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	g := &guest{Host: h, ctx: ctx, link: link, client: client, frames: make(chan frame)}
	g.stdin = &stdin{ctx: ctx, wanted: make(chan struct{}), arrived: make(chan input, 1)}
	go g.receive(cancel)
	for {
		select {
		case f := <-g.frames:
			if f.kind() != cancelFrame && send(link, doneFrame, g.answer(f)) != nil {
				return
			}
		case <-ctx.Done():
			return
		}
	}
}

func (g *guest) receive(leave func()) {
	defer leave()
	for {
		data, err := g.link.Receive()
		if err != nil {
			return
		}
		if f := frame(data); f.kind() == inputFrame {
			g.stdin.take(f)
			continue
		}
		select {
		case g.frames <- data:
		case <-g.ctx.Done():
			return
		}
	}
}

func (g *guest) answer(f frame) *failure {
	var err error
	var sent *diag.Source
	switch kind := f.kind(); {
	case kind == stopFrame && g.client.IsConfined: // any version can ask this
		err = diag.Errorf("only the owner of its data folder can stop a server").OfKind(diag.Forbidden)
	case kind == stopFrame:
		g.Stop()
	case kind == helloFrame:
		err = g.greet(f)
	case kind == objectsFrame && g.session != nil:
		err = send(g.link, objectsFrame, g.session.Objects())
	case kind == runFrame && g.session != nil:
		var r request
		if err = f.decode(&r); err == nil {
			sent = &diag.Source{Text: string(r.SQL)}
			err = g.run(sent, r.Dir)
		}
	default:
		err = diag.Errorf("the server does not know this request of the shell's")
	}
	if err == nil {
		return nil
	}
	e := diag.Masked(err)
	told := &failure{Message: e.Message, Hint: e.Hint, Kind: e.Kind, Offset: -1}
	if source := e.Pos.Source; source != nil && source == sent {
		told.Offset = e.Pos.Offset
	} else if source != nil && source.Name != "" { // its text may be another user's
		told.Message += " (at " + e.Pos.String() + ")"
	}
	return told
}

func (g *guest) greet(f frame) error {
	var hello greeting
	if err := f.decode(&hello); err != nil || hello.Version != version {
		return diag.Errorf("the server is another version of stsql than this shell").Hintf("use the server's own binary, or restart the server with this one")
	}
	if hello.HasStdin {
		g.client.Stdin = g.stdin
	}
	g.session = g.Attach(g.client)
	for name, value := range hello.Settings {
		if err := g.session.Set(name, value); err != nil {
			return err
		}
	}
	return nil
}

func (g *guest) run(sent *diag.Source, dir string) (err error) {
	if !g.client.IsConfined {
		g.session.SetDir(dir)
	}
	text := parser.Text{Source: sent, End: len(sent.Text)}
	cursor := engine.Start(g.ctx, func(ctx context.Context, out engine.Output) error { return g.session.Run(ctx, text, out) })
	defer cursor.Close()
	const progressInterval = 200 * time.Millisecond
	for ticks := time.Tick(progressInterval); err == nil; {
		select {
		case event, open := <-cursor.Events:
			if !open && g.ctx.Err() != nil {
				return context.Cause(g.ctx)
			} else if !open {
				return cursor.Close()
			}
			err = g.pass(event)
		case <-g.frames: // only a cancel can come now
			cursor.Stop(nil)
		case <-g.stdin.wanted:
			err = send(g.link, wantFrame, nil)
		case <-ticks:
			var known *engine.Progress
			if progress, ok := g.session.Progress(); ok {
				known = &progress
			}
			err = send(g.link, progressFrame, known)
		}
	}
	return err
}

func (g *guest) pass(event engine.Event) error {
	switch r := event.Result; event.Kind {
	case engine.ResultBegins:
		return send(g.link, beginFrame, heading{r.Fields, r.Zone.String(), r.Continuous, r.Updating, r.Order})
	case engine.RowsArrive:
		return g.link.Send(column.AppendBatch([]byte{rowsFrame}, event.Rows))
	case engine.RowsPause:
		return send(g.link, pauseFrame, nil)
	case engine.ResultEnds:
		return send(g.link, endFrame, nil)
	case engine.TextArrives:
		return send(g.link, textFrame, event.Text)
	}
	return send(g.link, warningFrame, diag.Mask(event.Text))
}

// stdin is the shell's standard input, which is asked for a piece at a time.
type stdin struct {
	ctx     context.Context
	wanted  chan struct{}
	arrived chan input
	rest    []byte
	err     error
}

func (s *stdin) take(f frame) {
	var piece input
	if err := f.decode(&piece); err != nil {
		piece.Failure = err.Error()
	}
	select {
	case s.arrived <- piece:
	default: // it was not asked for
	}
}

func (s *stdin) Read(into []byte) (int, error) {
	for wanted := s.wanted; len(s.rest) == 0 && s.err == nil; {
		select {
		case wanted <- struct{}{}:
			wanted = nil
		case piece := <-s.arrived:
			if s.rest = piece.Data; piece.Failure != "" {
				s.err = errors.New(piece.Failure)
			} else if len(piece.Data) == 0 {
				s.err = io.EOF
			}
		case <-s.ctx.Done():
			s.err = s.ctx.Err()
		}
	}
	n := copy(into, s.rest)
	if s.rest = s.rest[n:]; n > 0 {
		return n, nil
	}
	return 0, s.err
}
