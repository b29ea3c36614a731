package pgwire

import (
	"crypto/rand"
	"crypto/tls"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/xdg-go/scram"

	"stsql/internal/diag"
	"stsql/internal/engine"
)

const (
	mechanism     = "SCRAM-SHA-256"
	maxLoginBytes = 4 << 10
)

// Password checks that of User, by SCRAM-SHA-256.
type Password struct{ scram *scram.Server }

// NewPassword returns the checker of a password.
func NewPassword(password string) (*Password, error) {
	const iterations = 4096
	client, err := scram.SHA256.NewClient(User, password, "")
	if err != nil { // clients too take a password as it is if it cannot be normalised
		if client, err = scram.SHA256.NewClientUnprepped(User, password, ""); err != nil {
			return nil, err
		}
	}
	stored := client.GetStoredCredentials(scram.KeyFactors{Salt: rand.Text(), Iters: iterations})
	server, err := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) { return stored, nil })
	return &Password{server}, err
}

// logIn returns the start-up parameters of a client that may go on, and else nil.
func (c *conn) logIn() (map[string]string, error) {
	timer := time.AfterFunc(loginTimeout, func() { c.wire.end(nil) })
	defer timer.Stop()
	for isEncrypted := false; ; {
		message, err := c.backend.ReceiveStartupMessage()
		if err != nil {
			return nil, err
		}
		switch message := message.(type) {
		case *pgproto3.CancelRequest:
			c.server.cancel(message.ProcessID, message.SecretKey)
			return nil, nil
		case *pgproto3.StartupMessage:
			if c.server.TLS != nil && !isEncrypted {
				return nil, diag.Errorf("this server takes only TLS").Hintf("connect with sslmode=verify-full").OfKind(notAuthorised)
			}
			if err := c.authenticate(message.Parameters["user"]); err != nil {
				return nil, err
			}
			c.refuseExtensions(message)
			return message.Parameters, nil
		}
		_, wantsTLS := message.(*pgproto3.SSLRequest)
		if !wantsTLS || c.server.TLS == nil || isEncrypted {
			_, err = c.wire.Write([]byte{'N'})
		} else {
			isEncrypted, err = true, c.encrypt()
		}
		if err != nil {
			return nil, err
		}
	}
}

func (c *conn) encrypt() error {
	if _, err := c.wire.Write([]byte{'S'}); err != nil {
		return err
	}
	encrypted := tls.Server(c.wire.Conn, c.server.TLS)
	c.wire.Conn = encrypted
	c.resetBackend() // which drops whatever was sent ahead in the clear
	return encrypted.Handshake()
}

func (c *conn) authenticate(user string) error {
	if c.server.Password == nil {
		return nil
	}
	refusal := diag.Errorf("wrong user or password").Hintf("the user is %s", User).OfKind(wrongPassword)
	conversation := c.server.Password.scram.NewConversation()
	reply, err := c.ask(&pgproto3.AuthenticationSASL{AuthMechanisms: []string{mechanism}}, pgproto3.AuthTypeSASL)
	first, ok := reply.(*pgproto3.SASLInitialResponse)
	if err != nil {
		return err
	} else if !ok || first.AuthMechanism != mechanism {
		return violation("the server takes only %s", mechanism)
	}
	challenge, err := conversation.Step(string(first.Data))
	if err != nil {
		return refusal
	}
	if reply, err = c.ask(&pgproto3.AuthenticationSASLContinue{Data: []byte(challenge)}, pgproto3.AuthTypeSASLContinue); err != nil {
		return err
	}
	proof, ok := reply.(*pgproto3.SASLResponse)
	if !ok {
		return refusal
	}
	signature, err := conversation.Step(string(proof.Data))
	if err != nil || !conversation.Valid() || user != User {
		return refusal
	}
	c.backend.Send(&pgproto3.AuthenticationSASLFinal{Data: []byte(signature)})
	return nil
}

func (c *conn) ask(request pgproto3.BackendMessage, authType uint32) (pgproto3.FrontendMessage, error) {
	if err := c.backend.SetAuthType(authType); err != nil {
		return nil, err
	}
	c.backend.Send(request)
	if err := c.backend.Flush(); err != nil {
		return nil, err
	}
	return c.backend.Receive()
}

// refuseExtensions tells a client which extensions of the protocol it will not get: all that it has asked for.
func (c *conn) refuseExtensions(startup *pgproto3.StartupMessage) {
	var asked []string
	for name := range startup.Parameters {
		if strings.HasPrefix(name, "_pq_.") {
			asked = append(asked, name)
			delete(startup.Parameters, name)
		}
	}
	if asked != nil {
		c.backend.Send(&pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: startup.ProtocolVersion, UnrecognizedOptions: asked})
	}
}

// A backslash keeps a space from ending a word of the options.
var optionWord, escaped = regexp.MustCompile(`(?:\\.|\S)+`), regexp.MustCompile(`\\(.)`)

// welcome starts the session of a client that has logged in.
func (c *conn) welcome(parameters map[string]string) error {
	c.backend.SetMaxBodyLen(maxMessageBytes)
	c.backend.Send(&pgproto3.AuthenticationOk{})
	c.client = engine.Client{IsConfined: c.server.Password != nil}
	c.session, c.isShell = c.server.Attach(c.client), parameters[ShellParameter] != ""
	for _, option := range optionWord.FindAllString(parameters["options"], -1) { // -c name=value
		option = escaped.ReplaceAllString(option, "$1")
		if name, value, ok := strings.Cut(strings.TrimLeft(strings.TrimPrefix(option, "-c"), "-"), "="); ok {
			parameters[name] = value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		if slices.Contains([]string{"user", "database", "options", ShellParameter}, name) {
			continue
		}
		if err := c.set(name, parameters[name]); err != nil {
			return diag.From(err)
		}
	}
	c.atLogin, c.variablesAtLogin = c.session.Attach(c.client), maps.Clone(c.variables)
	c.backend.Send(&pgproto3.BackendKeyData{ProcessID: c.id, SecretKey: c.secret})
	c.wire.readAhead()
	return c.ready()
}
