package server

import (
	"net"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// greet opens a connection with a start-up message, and returns the first answer.
func (r *running) greet(major, minor uint32, options ...string) pgproto3.BackendMessage {
	r.t.Helper()
	raw, err := net.Dial("tcp", r.SQLAddress())
	must(r.t, err)
	defer raw.Close()
	startup := &pgproto3.StartupMessage{ProtocolVersion: major<<16 | minor, Parameters: map[string]string{"user": "stsql"}}
	for _, option := range options {
		startup.Parameters[option] = ""
	}
	frontend := pgproto3.NewFrontend(raw, raw)
	for _, request := range []pgproto3.FrontendMessage{&pgproto3.GSSEncRequest{}, &pgproto3.SSLRequest{}} {
		frontend.Send(request)
		must(r.t, frontend.Flush())
		answer := make([]byte, 1)
		if _, err := raw.Read(answer); answer[0] != 'N' {
			r.t.Fatalf("%T: got %q, %v", request, answer, err)
		}
	}
	frontend.Send(startup)
	must(r.t, frontend.Flush())
	answer, err := frontend.Receive()
	if err != nil {
		r.t.Errorf("version %d.%d: %v", major, minor, err)
	}
	return answer
}

func TestVersionsAndExtensionsAreNegotiatedBeforeTheLogin(t *testing.T) {
	r := start(t, "")
	for _, minor := range []uint32{0, 2} {
		if answer, ok := r.greet(3, minor).(*pgproto3.AuthenticationSASL); !ok {
			t.Errorf("version 3.%d: got %v", minor, answer)
		}
	}
	for _, c := range []struct {
		asked, given uint32
		options      []string
	}{{1, 0, nil}, {3, 2, nil}, {0, 0, []string{"_pq_.a", "_pq_.b"}}, {9999, 2, []string{"_pq_.test_protocol_negotiation"}}} {
		answer, ok := r.greet(3, c.asked, c.options...).(*pgproto3.NegotiateProtocolVersion)
		if !ok || answer.NewestMinorProtocol != 3<<16|c.given || !slices.Equal(answer.UnrecognizedOptions, c.options) {
			t.Errorf("version 3.%d with %v: got %+v", c.asked, c.options, answer)
		}
	}
	if answer, ok := r.greet(4, 0).(*pgproto3.ErrorResponse); !ok || answer.Code != "0A000" {
		t.Errorf("version 4.0: got %+v", answer)
	}
	r.connect(func(c *pgx.ConnConfig) { c.MaxProtocolVersion, c.RuntimeParams["_pq_.a"] = "3.2", "1" }).expect("1", "SELECT 1")
}

func TestTheEncodingMayBeSpelledWithPunctuation(t *testing.T) {
	c := start(t, "").connect(func(c *pgx.ConnConfig) { c.RuntimeParams["client_encoding"] = "'utf-8'" }) // as asyncpg does
	c.expect("UTF8", "SHOW client_encoding")
}

func TestClientsCanTellThatTheServerTakesWrites(t *testing.T) {
	c := start(t, "").connect(func(c *pgx.ConnConfig) { c.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite })
	for name, want := range map[string]string{"default_transaction_read_only": "off", "in_hot_standby": "off", "is_superuser": "off", "session_authorization": "stsql"} {
		if got := c.PgConn().ParameterStatus(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	c.exec("BEGIN READ ONLY")
	c.expect("on", "SHOW transaction_read_only")
}
