// Package registry speaks to a schema registry with Confluent's interface, and knows the frame in
// which a record names its schema: a zero byte, and the schema's id as a big-endian word.
package registry

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"time"

	"stsql/internal/connector/kafka/config"
	"stsql/internal/diag"
)

const (
	patience  = 5 * time.Second
	maxAnswer = 8 << 20
	frameSize = 5
)

// Unframe takes a key or a value apart, and reports whether it is framed.
func Unframe(data []byte) (id uint32, body []byte, ok bool) {
	if len(data) < frameSize || data[0] != 0 {
		return 0, nil, false
	}
	return binary.BigEndian.Uint32(data[1:]), data[frameSize:], true
}

// AppendFrame starts a key or a value.
func AppendFrame(dst []byte, id uint32) []byte {
	return binary.BigEndian.AppendUint32(append(dst, 0), id)
}

// Client is safe for concurrent use.
type Client struct {
	config config.Registry
	http   http.Client
}

// New returns a client, which has to be closed. It does not touch the network.
func New(c config.Registry) (*Client, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if c.CA != "" {
		pem, err := os.ReadFile(c.CA)
		roots := x509.NewCertPool()
		if err != nil || !roots.AppendCertsFromPEM(pem) {
			return nil, diag.Errorf("cannot read a certificate from '%s'", c.CA).Hintf("the option schema_registry_ca names a PEM file")
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	// A redirection is an answer like any other, so that credentials go only where they were meant to.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{config: c, http: http.Client{Transport: transport, Timeout: patience, CheckRedirect: stay}}, nil
}

// Close drops its connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Register returns the id of a schema under a subject, and adds it there if it is new.
func (c *Client) Register(ctx context.Context, subject, schema string) (uint32, error) {
	request, _ := json.Marshal(map[string]string{"schema": schema}) // it has nothing that can fail
	a, err := c.ask(ctx, http.MethodPost, "/subjects/"+url.PathEscape(subject)+"/versions", request)
	switch {
	case err != nil:
		return 0, err
	case a.status == http.StatusConflict:
		return 0, diag.Errorf("the schema registry finds these columns incompatible with the subject %s: %s", subject, diag.Shorten(a.Message, 300)).
			Hintf("write to a new topic, or change the subject's compatibility in the registry")
	case a.status != http.StatusOK || a.ID == nil:
		return 0, c.unexpected(a)
	}
	return *a.ID, nil
}

// answer has the fields of all answers.
type answer struct {
	status     int
	ID         *uint32
	Schema     string
	SchemaType string
	References []reference
	ErrorCode  int `json:"error_code"`
	Message    string
}

type reference struct {
	Subject string
	Version int
}

func (c *Client) ask(ctx context.Context, method, path string, body []byte) (a answer, _ error) {
	request, err := http.NewRequestWithContext(ctx, method, c.config.URL+path, bytes.NewReader(body))
	if err != nil {
		return a, err
	}
	request.Header.Set("Content-Type", "application/vnd.schemaregistry.v1+json")
	if c.config.Username != "" {
		request.SetBasicAuth(c.config.Username, string(c.config.Password))
	}
	response, err := c.http.Do(request)
	if err != nil {
		return a, c.unreachable(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if err != nil {
		return a, c.unreachable(err)
	}
	if json.Unmarshal(text, &a) != nil {
		a = answer{} // which no caller accepts
	}
	a.status = response.StatusCode
	return a, nil
}

func (c *Client) unreachable(cause error) error {
	if inner, ok := errors.AsType[*url.Error](cause); ok {
		cause = inner.Err
	}
	err := diag.Errorf("cannot reach the schema registry at %s: %v", c.config.URL, cause)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](cause); untrusted {
		return err.Hintf("give the authority that signed its certificate as schema_registry_ca")
	}
	return diag.Passing(err.Hintf("check that it is running, and the option schema_registry"))
}

func (c *Client) unexpected(a answer) error {
	err := diag.Errorf("the schema registry at %s answers %d %s", c.config.URL, a.status, http.StatusText(a.status))
	if a.Message != "" {
		err.Message += ": " + diag.Shorten(a.Message, 300)
	}
	switch {
	case a.status == http.StatusUnauthorized || a.status == http.StatusForbidden:
		return err.Hintf("check schema_registry_username and schema_registry_password, and that user's rights")
	case a.status >= http.StatusInternalServerError || a.status == http.StatusTooManyRequests || a.status == http.StatusRequestTimeout:
		return diag.Passing(err)
	case a.status == http.StatusOK:
		err.Message += ", but not as a registry would"
	}
	return err.Hintf("check the option schema_registry")
}
