// Package server keeps the jobs of a data folder running, and lets clients reach them: the owner through a socket in
// that folder and, if asked for, others through PostgreSQL's protocol and HTTP.
package server

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"os"
	"sync"
	"time"

	"stsql/internal/engine"
	"stsql/internal/server/pgwire"
	"stsql/internal/server/remote"
	"stsql/internal/server/socket"
	"stsql/internal/server/web"
)

// Config is what a server is started with.
type Config struct {
	Data     string
	Settings map[string]string
	// Files are applied at the start, and at each Reload.
	Files []string

	// SQL and HTTP are the addresses to listen on, or empty. Either needs a Password.
	SQL, HTTP string
	Password  string
	// TLSCert and TLSKey are PEM files. An address off loopback needs them, or AllowsPlaintext.
	TLSCert, TLSKey string
	AllowsPlaintext bool

	// Confinement is that of network clients. The server's own files are added to what is private.
	Confinement    engine.Confinement
	MaxConnections int
	StallTimeout   time.Duration

	Log *slog.Logger
}

// Server is a running one.
type Server struct {
	config Config
	// first runs no statement, so that any goroutine may attach to it.
	first *engine.Session
	// The listeners of ports are nil unless they were asked for.
	owner, sql, http net.Listener
	tls              *tls.Config

	// ctx ends when the server begins to stop.
	ctx     context.Context
	stop    context.CancelCauseFunc
	serving sync.WaitGroup
}

// Start opens the data folder, applies the files and begins to serve. The server stops when ctx ends, or its owner asks.
func Start(ctx context.Context, config Config) (*Server, error) {
	s := &Server{config: config}
	s.ctx, s.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, s.Stop)
	if err := s.open(); err != nil {
		s.Stop()
		_ = s.close() // the first error says more
		return nil, err
	}
	s.config.Log.Info("serving", "data", config.Data, "pid", os.Getpid(), "listen", s.SQLAddress(), "http", s.HTTPAddress())
	notifySupervisor("READY=1")
	return s, nil
}

func (s *Server) open() error {
	// Whatever can be refused at no cost comes before the jobs start.
	scripts, err := readScripts(s.config.Files)
	if err != nil {
		return err
	}
	if err := s.listen(); err != nil {
		return err
	}
	confinement, err := s.confinement()
	if err != nil {
		return err
	}
	if s.first, err = engine.Open(engine.Config{Data: s.config.Data, Settings: s.config.Settings, Confinement: confinement}); err != nil {
		return err
	}
	if s.owner, err = socket.Listen(s.config.Data); err != nil {
		return err
	}
	if err := s.apply(scripts); err != nil {
		return err
	}
	return s.serve()
}

func (s *Server) serve() (err error) {
	c := s.config
	shell := remote.Host{Attach: s.first.Attach, Stop: s.Stop}.Serve
	// Each has its own limit, so that the network cannot lock the owner out.
	local := &pgwire.Server{Attach: s.first.Attach, MaxConnections: max(c.MaxConnections, 16), Shell: shell, Log: c.Log}
	network := &pgwire.Server{Attach: s.first.Attach, MaxConnections: c.MaxConnections, Shell: shell, Log: c.Log, TLS: s.tls, StallTimeout: c.StallTimeout}
	if s.sql != nil {
		if network.Password, err = pgwire.NewPassword(c.Password); err != nil {
			return err
		}
		s.serving.Go(func() { network.Serve(s.ctx, s.sql) })
	}
	s.serving.Go(func() { local.Serve(s.ctx, s.owner) })
	if s.http != nil {
		site := &web.Site{
			Attach: s.first.Attach, Clients: func() int { return local.Clients() + network.Clients() },
			User: pgwire.User, Password: c.Password, TLS: s.tls, Log: c.Log,
		}
		s.serving.Go(func() { site.Serve(s.ctx, s.http) })
	}
	s.serving.Go(s.logJobs)
	return nil
}

// SQLAddress returns the address that PostgreSQL's clients connect to, or "".
func (s *Server) SQLAddress() string { return addressOf(s.sql) }

// HTTPAddress returns that of the status page, or "".
func (s *Server) HTTPAddress() string { return addressOf(s.http) }

func addressOf(listener net.Listener) string {
	if listener == nil {
		return ""
	}
	return listener.Addr().String()
}

// Stop begins to stop the server.
func (s *Server) Stop() { s.stop(pgwire.ErrShutdown) }

// Wait applies the files again at each reload, until the server is stopped. It returns once the jobs have taken their last checkpoints.
func (s *Server) Wait(reloads <-chan os.Signal) error {
	for s.ctx.Err() == nil {
		select {
		case <-reloads:
			s.reload()
		case <-s.ctx.Done():
		}
	}
	s.config.Log.Info("stopping")
	notifySupervisor("STOPPING=1")
	err := s.close()
	s.config.Log.Info("stopped")
	return err
}

func (s *Server) close() error {
	for _, listener := range []net.Listener{s.owner, s.sql, s.http} {
		if listener != nil {
			listener.Close()
		}
	}
	ended := make(chan struct{})
	go func() {
		s.serving.Wait()
		close(ended)
	}()
	const patience = 5 * time.Second
	select {
	case <-ended:
	case <-time.After(patience):
		s.config.Log.Warn("a client's statement has not ended; stopping without it")
	}
	if s.first == nil {
		return nil
	}
	socket.Remove(s.config.Data)
	notices, err := s.first.Shut()
	for _, notice := range notices {
		s.config.Log.Warn("notice", "message", notice)
	}
	return err
}
