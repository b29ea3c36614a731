// Package pgwire serves sessions over PostgreSQL's protocol, version 3.
//
// Each connection has one goroutine that reads messages and answers them, and runs each statement as an engine.Cursor.
// So a client that reads slowly slows only its own query.
package pgwire

import (
	"context"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"stsql/internal/diag"
	"stsql/internal/engine"
)

const (
	// User is the only one that can log in over the network.
	User = "stsql"
	// ShellParameter is the start-up parameter by which stsql's own shell announces itself.
	ShellParameter = "stsql_shell"

	maxMessageBytes = 64 << 20
	// maxStrangers is how many connections may be logging in, beyond the limit of those that have.
	maxStrangers = 256
	loginTimeout = 10 * time.Second
)

// Server serves one listener. Its fields must not change once it does.
type Server struct {
	// Attach makes the session of a client.
	Attach func(engine.Client) *engine.Session
	// Password is nil if whoever can connect is the owner. Otherwise sessions are confined.
	Password *Password
	// TLS, if set, is required.
	TLS            *tls.Config
	MaxConnections int
	// StallTimeout, unless it is 0, is how long a client may leave rows unread.
	StallTimeout time.Duration
	// Shell takes over the connection of stsql's own shell.
	Shell func(context.Context, Link, engine.Client)
	Log   *slog.Logger

	open, clients atomic.Int64
	lastID        atomic.Uint32
	byID          sync.Map
}

// ErrShutdown is the cause with which to end the context of Serve.
var ErrShutdown = diag.Errorf("the server is stopping").OfKind(adminShutdown)

// Clients returns how many are logged in.
func (s *Server) Clients() int { return int(s.clients.Load()) }

// Serve accepts connections until ctx ends. It then closes the listener, and returns once all have ended.
func (s *Server) Serve(ctx context.Context, listener net.Listener) {
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	var all sync.WaitGroup
	defer all.Wait()
	for {
		raw, err := listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // as when the process is out of files
			s.Log.Warn("cannot accept a connection", "error", err)
			time.Sleep(time.Second)
		case s.open.Load() >= int64(s.MaxConnections+maxStrangers):
			raw.Close()
		default:
			s.open.Add(1)
			all.Go(func() {
				defer s.open.Add(-1)
				s.handle(ctx, raw)
			})
		}
	}
}

func (s *Server) handle(ctx context.Context, raw net.Conn) {
	c := newConn(ctx, s, raw)
	defer c.close()
	var err error
	defer func() {
		if problem, isOurs := errors.AsType[*diag.Error](err); isOurs {
			c.report(problem, "FATAL", nil)
			_ = c.backend.Flush() // the client may be gone
			if problem != ErrShutdown {
				s.Log.Warn("connection ended", "client", raw.RemoteAddr().String(), "error", problem.Message)
			}
		} else if errors.Is(err, errStalled) {
			s.Log.Warn("connection ended", "client", raw.RemoteAddr().String(), "error", err)
		}
	}()
	defer diag.Recover(&err)
	parameters, err := c.logIn()
	if parameters == nil {
		return
	}
	defer s.clients.Add(-1)
	if s.clients.Add(1) > int64(s.MaxConnections) {
		err = diag.Errorf("the server has as many clients as it takes, which is %d", s.MaxConnections).
			Hintf("close some, or start it with a greater --max-connections").OfKind(tooManyConnections)
		return
	}
	s.byID.Store(c.id, c)
	defer s.byID.Delete(c.id)
	if err = c.welcome(parameters); err == nil {
		err = c.serve()
	}
	if ctx.Err() != nil {
		err = ErrShutdown
	}
}

// cancel stops the statement of a connection, if the secret is its own.
func (s *Server) cancel(id uint32, secret []byte) {
	if found, ok := s.byID.Load(id); ok && subtle.ConstantTimeCompare(found.(*conn).secret, secret) == 1 {
		if stop := found.(*conn).stopStatement.Load(); stop != nil {
			(*stop)(errCancelled)
		}
	}
}
