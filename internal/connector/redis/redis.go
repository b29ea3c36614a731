// Package redis reads and writes tables in Redis. Each row is a hash, whose name is made of the row's key.
package redis

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	driver "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"stsql/internal/connector/external"
	"stsql/internal/diag"
)

var kind = external.Kind{
	Schemes: []string{"redis", "rediss"}, Port: "6379", Place: "key",
	ExampleURL: "redis://localhost:6379/0", ExamplePlace: "user:{id}",
}

const (
	// progressPrefix starts the names of the hashes in which writers keep their progress.
	progressPrefix = "stsql:progress:"
	// protocol is the version that all servers speak.
	protocol = 2
)

// remote is the way to a table in a server.
type remote struct {
	server  external.Server
	options driver.Options
	layout  external.Layout
	pattern *pattern
}

// silence keeps the driver from printing what its errors say anyway.
var silence = sync.OnceFunc(logging.Disable)

func newRemote(options map[string]string, layout external.Layout) (*remote, error) {
	server, err := kind.Parse(options)
	if err != nil {
		return nil, err
	}
	o, err := driver.ParseURL(server.URL.String())
	if err != nil || server.URL.RawQuery != "" {
		return nil, diag.Errorf("the option url can only have the number of a database after its address").Hintf("write it like '%s'", kind.ExampleURL)
	}
	o.DialTimeout, o.ReadTimeout, o.WriteTimeout = external.DialTimeout, external.Patience, external.Patience
	// Trying again is up to the callers, who know what is safe to repeat.
	o.MaxRetries, o.DialerRetries = -1, 1
	o.Protocol, o.DisableIdentity, o.ContextTimeoutEnabled = protocol, true, true
	silence()
	pattern, err := parsePattern(server.Place, layout)
	if err != nil {
		return nil, err
	}
	return &remote{server: server, options: *o, layout: layout, pattern: pattern}, nil
}

// client makes no connection yet.
func (r *remote) client() *driver.Client {
	options := r.options
	return driver.NewClient(&options)
}

// attempt runs work with a client, and explains its error. The driver does not notice that a context
// is cancelled while it waits for an answer, so the client is closed then.
func (r *remote) attempt(ctx context.Context, client *driver.Client, work func() error) error {
	defer context.AfterFunc(ctx, func() { _ = client.Close() })()
	return r.server.Explain(ctx, work(), refusal)
}

func (r *remote) notAHash(name string) error {
	return diag.Errorf("%s: %s is not a hash", r.server.Describe(), diag.Quote(name)).
		Hintf("each row is a hash with a field for each column; delete that key, or change the option key")
}

var errCluster = errors.New("the server is a node of a cluster")

func refusal(err error) *diag.Error {
	if errors.Is(err, errCluster) {
		return diag.Errorf("Redis Cluster is not supported").Hintf("use a single server")
	}
	answer, ok := errors.AsType[driver.Error](err)
	if !ok {
		return nil
	}
	// A server that refuses EXEC itself, as when it has filled up since MULTI, puts this before the cause.
	cause := strings.TrimPrefix(answer.Error(), "EXECABORT Transaction discarded because of: ")
	explained := diag.Errorf("%s", cause)
	switch code, _, _ := strings.Cut(cause, " "); {
	case slices.Contains([]string{"LOADING", "BUSY", "READONLY", "MASTERDOWN", "NOREPLICAS", "MISCONF", "OOM"}, code),
		strings.Contains(cause, "max number of clients"):
		explained.Passing = true
	case code == "NOPERM":
		explained.Hint = "let the user read the table's keys and, to write, change them and " + progressPrefix + "* in transactions"
	case code == "NOAUTH" || code == "WRONGPASS" || strings.Contains(cause, "AUTH"):
		explained.Hint = external.CheckLogin
	case slices.Contains([]string{"MOVED", "ASK", "TRYAGAIN", "CROSSSLOT", "CLUSTERDOWN"}, code):
		return refusal(errCluster)
	default:
		explained.Hint = "check the option url, and the server's log"
	}
	return explained
}
