package pgwire

import (
	"crypto/rand"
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
	parameters, err := c.startUp()
	if parameters == nil {
		return nil, err
	}
	if err := c.authenticate(parameters["user"]); err != nil {
		return nil, err
	}
	return parameters, nil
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
