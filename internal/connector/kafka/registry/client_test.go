package registry

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"stsql/internal/connector/kafka/config"
	"stsql/internal/diag"
)

func TestCertificateAndOutage(t *testing.T) {
	var down atomic.Bool
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if down.Load() {
			panic(http.ErrAbortHandler)
		}
		_, _ = io.WriteString(w, `{"id": 7}`)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	register := func(authority string) (uint32, error) {
		c, err := New(config.Registry{URL: server.URL, CA: authority, Username: "me", Password: "hush"})
		if err != nil {
			t.Fatal(err)
		}
		defer c.Close()
		return c.Register(t.Context(), "orders-value", `"int"`)
	}

	if id, err := register(authority); id != 7 || err != nil {
		t.Errorf("got %d and %v", id, err)
	}
	if _, err := register(""); err == nil || diag.IsPassing(err) || !strings.Contains(err.Error(), "schema_registry_ca") {
		t.Errorf("with an unknown authority: %v", err)
	}
	down.Store(true)
	if _, err := register(authority); !diag.IsPassing(err) || strings.Contains(err.Error(), "hush") {
		t.Errorf("with the connection dropped: %v", err)
	}
}
