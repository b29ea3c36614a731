package pgwire

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/server/pgvalue"
	"stsql/parser"
)

// conn is one client.
type conn struct {
	server  *Server
	wire    *wire
	backend *pgproto3.Backend
	id      uint32
	secret  []byte
	isShell bool

	client  engine.Client
	session *engine.Session
	// atLogin has the settings that RESET goes back to.
	atLogin *engine.Session
	// variables has those that the client has set, and told what it has last been told of each.
	variables, variablesAtLogin, told map[string]string
	block                             block

	statements map[string]*prepared
	portals    map[string]*portal
	// skipping says that a message has failed, and those up to the next Sync are ignored.
	skipping      bool
	unflushed     int
	values        pgvalue.Reader
	stopStatement atomic.Pointer[context.CancelCauseFunc]
}

func newConn(ctx context.Context, s *Server, raw net.Conn) *conn {
	c := &conn{
		server: s, wire: newWire(ctx, raw, s.StallTimeout), id: s.lastID.Add(1), secret: make([]byte, 4),
		variables: map[string]string{}, told: map[string]string{}, statements: map[string]*prepared{}, portals: map[string]*portal{},
	}
	_, _ = rand.Read(c.secret) // it never fails
	c.backend = pgproto3.NewBackend(c.wire, c.wire)
	c.backend.SetMaxBodyLen(maxLoginBytes)
	return c
}

func (c *conn) close() {
	c.wire.Close()
	c.closePortals()
}

// serve answers messages until the connection ends. An error of the *diag.Error type is the last thing to tell the client.
func (c *conn) serve() error {
	for {
		message, err := c.receive()
		if err != nil {
			return err
		}
		switch message := message.(type) {
		case *pgproto3.Terminate:
			return nil
		case *pgproto3.Sync:
			c.skipping, err = false, c.ready()
		case *pgproto3.Flush:
			err = c.backend.Flush()
		case *pgproto3.CopyData:
			if c.isShell {
				c.server.Shell(c.wire.ctx, &link{c, slices.Clone(message.Data)}, c.client)
				return nil
			}
		case *pgproto3.CopyDone, *pgproto3.CopyFail: // the rest of a COPY that has failed
		case *pgproto3.Query:
			if !c.skipping {
				err = c.simpleQuery(message.String)
			}
		case *pgproto3.FunctionCall:
			if !c.skipping {
				c.report(errFunctionCall, "ERROR", nil)
				err = c.ready()
			}
		default:
			if !c.skipping {
				err = c.extended(message)
			}
		}
		if err != nil {
			return err
		}
	}
}

// receive returns the next message, which is valid until the next call. Any error ends the connection.
func (c *conn) receive() (pgproto3.FrontendMessage, error) {
	message, err := c.backend.Receive()
	switch {
	case err == nil:
		return message, nil
	case errors.As(err, new(*pgproto3.ExceededMaxBodyLenErr)):
		c.wire.end(diag.Errorf("a message is larger than %d MiB", maxMessageBytes>>20).Hintf("send the rows in several statements, or with COPY").OfKind(limitExceeded))
	default:
		c.wire.end(violation("cannot read a message: %v", err)) // unless the connection has ended, which is then the cause
	}
	return nil, context.Cause(c.wire.ctx)
}

// fail reports the error of a statement, unless the connection has ended, and then returns why.
func (c *conn) fail(err error, sent *diag.Source) error {
	if c.wire.ctx.Err() != nil {
		return context.Cause(c.wire.ctx)
	}
	c.report(err, "ERROR", sent)
	return c.backend.Flush()
}

// ready ends a round of messages.
func (c *conn) ready() error {
	c.tellVariables()
	status := byte('T')
	if !c.block.isOpen {
		status = 'I'
		c.closePortals()
	}
	c.backend.Send(&pgproto3.ReadyForQuery{TxStatus: status})
	return c.backend.Flush()
}

// simpleQuery takes the place of the unnamed statement and portal, as the protocol says.
func (c *conn) simpleQuery(sql string) error {
	delete(c.statements, "")
	c.closePortal("")
	source := &diag.Source{Text: sql}
	if err := c.runAll(parser.Split(source)); err != nil {
		if err := c.fail(err, source); err != nil {
			return err
		}
	}
	return c.ready()
}

// runAll runs statements up to the first error, and none if one has a syntax error.
func (c *conn) runAll(texts []parser.Text) error {
	if len(texts) == 0 {
		c.backend.Send(&pgproto3.EmptyQueryResponse{})
		return nil
	}
	for _, text := range texts[1:] { // their trees are not kept, since they would take far more memory than the message
		if _, err := c.newPortal(text, nil); err != nil {
			return err
		}
	}
	for _, text := range texts {
		p, err := c.newPortal(text, nil)
		if err != nil {
			return err
		}
		p.announces = true
		if err := c.execute(p, 0); err != nil {
			return err
		}
	}
	return nil
}

// interruptible lets a cancel request, or statement_timeout, call stop until done is called.
func (c *conn) interruptible(stop context.CancelCauseFunc) (done func()) {
	c.stopStatement.Store(&stop)
	timeout := c.timeout()
	if timeout == 0 {
		return func() { c.stopStatement.Store(nil) }
	}
	timer := time.AfterFunc(timeout, func() { stop(errTimedOut) })
	return func() {
		timer.Stop()
		c.stopStatement.Store(nil)
	}
}

// directly runs work in the connection's own goroutine, as a statement that can be interrupted.
func (c *conn) directly(work func(context.Context) error) error {
	ctx, stop := context.WithCancelCause(c.wire.ctx)
	defer stop(nil)
	defer c.interruptible(stop)()
	err := work(ctx)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
