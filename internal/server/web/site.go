// Package web serves a server's health check, its Prometheus metrics and its status page. None of it changes anything.
package web

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"embed"
	"encoding/json"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/net/netutil"

	"stsql/internal/engine"
)

//go:embed page
var page embed.FS

const maxConnections = 128

// Site is the routes. Its fields must not change once it serves.
type Site struct {
	Attach func(engine.Client) *engine.Session
	// Clients counts those of SQL.
	Clients        func() int
	User, Password string
	// TLS may be nil.
	TLS *tls.Config
	Log *slog.Logger

	// charting is a lock, since a chart reads a whole view.
	charting chan struct{}
}

// Serve answers requests until ctx ends, and then closes the listener.
func (s *Site) Serve(ctx context.Context, listener net.Listener) {
	s.charting = make(chan struct{}, 1)
	server := &http.Server{
		Handler: s.routes(), ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 16 << 10,
		BaseContext: func(net.Listener) context.Context { return ctx }, ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
	}
	if listener = netutil.LimitListener(listener, maxConnections); s.TLS != nil {
		listener = tls.NewListener(listener, s.TLS)
	}
	go server.Serve(listener) //nolint:errcheck // it ends only once the listener is closed
	<-ctx.Done()
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if server.Shutdown(patience) != nil {
		server.Close()
	}
}

func (s *Site) routes() http.Handler {
	files, _ := fs.Sub(page, "page") // it is embedded
	private := http.NewServeMux()
	private.HandleFunc("GET /metrics", s.metrics)
	private.HandleFunc("GET /page/status", s.status)
	private.HandleFunc("GET /page/view", s.view)
	private.Handle("GET /", http.FileServerFS(files))

	all := http.NewServeMux()
	all.HandleFunc("/healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	all.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); same(user, s.User)&same(password, s.Password) == 0 {
			w.Header().Set("WWW-Authenticate", `Basic realm="stsql", charset="UTF-8"`)
			http.Error(w, "log in as "+s.User+", with the server's password", http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		private.ServeHTTP(w, r)
	})
	return all
}

// same returns 1 for equal texts, in a time that tells nothing of them.
func same(a, b string) int {
	first, second := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(first[:], second[:])
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // the client has gone
}
